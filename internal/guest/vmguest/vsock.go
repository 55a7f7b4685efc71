package vmguest

// VsockPort is where a guest on Firecracker listens for the host.
const VsockPort = 1024
