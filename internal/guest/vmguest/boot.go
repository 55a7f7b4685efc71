package vmguest

// What a monitor and its guest must agree on.
const (
	// InitPath is where the initramfs holds Albert's binary.
	InitPath = "/albert-vm"
	// ChannelArgument is the kernel argument that says how the guest reaches the host.
	ChannelArgument = "albert.channel="
	// Ready is what the guest writes to its console when its snapshot can be taken.
	Ready = "albert-vm: ready"
)
