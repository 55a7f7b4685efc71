# docs/deploy.md gives the commands, and the reason for each privilege.
name: albert

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-image: &image
  context: ../..
  dockerfile: deploy/docker/Dockerfile
  target: albert
  args:
    UID: ${ALBERT_UID:-1000}
    GID: ${ALBERT_GID:-1000}

services:
  albert:
    <<: *confined
    build: *image
    user: ${ALBERT_UID:-1000}:${ALBERT_GID:-1000}
    environment:
      HOME: /home/albert
    security_opt:
      - no-new-privileges:true
      - seccomp=./seccomp.json
      - apparmor=albert-container
      # The kernel mounts no /proc for a sandbox while Docker covers parts of the container's.
      - systempaths=unconfined
    # The web UI listens on the container's loopback alone. socat offers it on one network.
    command:
      - sh
      - -c
      - socat TCP4-LISTEN:25238,bind=albert-web,fork,reuseaddr TCP4:127.0.0.1:25237 & exec albert serve
    ports: ["127.0.0.1:25237:25238"]
    networks:
      outside:
        aliases: [albert-web]
      webhooks:
    volumes:
      - home:/home/albert/.config/albert
      - quarantine-socket:/run/albert-quarantine:ro
      - type: bind
        source: ${ALBERT_WORKSPACE:?name the folder that the agent may change}
        target: /home/albert/Albert
        bind: {create_host_path: false}
    tmpfs: [/tmp]
    pids_limit: 4096
    stop_grace_period: 10m
    healthcheck:
      test: [CMD, albert, status]
    depends_on:
      quarantine: {condition: service_healthy}

  quarantine:
    <<: *confined
    build: *image
    user: "10001:10001"
    environment:
      HOME: /var/lib/albert-forensics
    command: [albert-forensics, keep]
    network_mode: none
    volumes:
      - evidence:/var/lib/albert-forensics
      - quarantine-socket:/run/albert-quarantine
    healthcheck:
      test: [CMD, test, -S, /run/albert-quarantine/add.sock]
      interval: 5s

  # TLS for a messenger's webhooks. Only `--profile webhooks` starts it.
  proxy:
    <<: *confined
    profiles: [webhooks]
    build:
      context: ../..
      dockerfile: deploy/docker/Dockerfile
      target: proxy
    user: "10002:10002"
    environment:
      HOME: /data
    command: [caddy, reverse-proxy, --from, "${ALBERT_DOMAIN:-localhost}", --to, "albert:8787"]
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 80
    ports: ["80:80", "443:443"]
    networks: [public, webhooks]
    volumes: [certificates:/data]

networks:
  outside: # Albert's way out, and the web UI's way in
  public: # the proxy's way in
  webhooks: # from the proxy to Albert
    internal: true

volumes:
  home:
  evidence:
  quarantine-socket:
  certificates:
