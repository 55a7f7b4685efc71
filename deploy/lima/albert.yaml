# A Linux machine for Albert on a Mac. docs/deploy.md gives the commands.
minimumLimaVersion: 2.0.0

# The image alone. A whole template would also mount your home folder.
base: template:_images/debian-13

cpus: 2
memory: 6GiB
disk: 30GiB

# All that the machine sees of the Mac. Make the folder first.
mounts:
  - location: ~/Albert
    mountPoint: "{{.Home}}/Albert"
    writable: true

containerd: {system: false, user: false}
ssh: {loadDotSSHPubKeys: false, forwardAgent: false, forwardX11: false}
propagateProxyEnv: false

# The web UI reaches the Mac's loopback. No other port does.
portForwards:
  - guestPort: 25237
    hostIP: 127.0.0.1
  - guestIP: 0.0.0.0
    guestIPMustBeZero: false
    proto: any
    ignore: true

provision:
  - mode: system
    script: |
      #!/bin/sh
      set -e
      command -v git && exit
      apt-get update
      DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends git jq python3
