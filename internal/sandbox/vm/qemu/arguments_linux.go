package qemu

import (
	"fmt"
	"strings"

	"albert/internal/sandbox/vm/vmm"
)

// QEMU inherits its two sockets, so no other process can connect to either.
const controlDescriptor, channelDescriptor = "3", "4"

// hardware lists all that a machine has: one processor, memory, a console, the
// read-only root and the channel. Its memory is a file, which a boot writes and
// a restored machine only borrows pages from.
func (o Options) hardware(memory string, memoryMB int, share string) []string {
	processor := []string{"-accel", "kvm", "-cpu", "host,-vmx,-svm"}
	if o.Emulate {
		processor = []string{"-accel", "tcg,tb-size=128", "-cpu", "qemu64,+rdrand,+ssse3,+sse4.1,+sse4.2,+popcnt"}
	}
	return append(processor,
		"-nodefaults", "-no-user-config", "-display", "none", "-nic", "none", "-no-reboot",
		"-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny",
		"-machine", "microvm,acpi=on,pcie=off,usb=off,rtc=on,x-option-roms=off,memory-backend=memory,mem-merge=off,dump-guest-core=off",
		"-bios", "qboot.rom",
		"-m", fmt.Sprint(memoryMB),
		"-object", fmt.Sprintf("memory-backend-file,id=memory,size=%dM,share=%s,mem-path=%s", memoryMB, share, escape(memory)),
		"-serial", "stdio",
		"-drive", "id=root,if=none,format=raw,readonly=on,file.driver=file,file.locking=off,file.filename="+escape(o.Image.Root()),
		"-device", "virtio-blk-device,drive=root",
		"-chardev", "socket,id=control,fd="+controlDescriptor, "-mon", "control,mode=control",
		"-chardev", "socket,id=channel,fd="+channelDescriptor,
		"-device", "virtio-serial-device,max_ports=2", "-device", "virtserialport,chardev=channel",
	)
}

func (o Options) bootArguments(memory string, memoryMB int, initramfs string) []string {
	extra := []string{"reboot=t"}
	if o.Emulate {
		// The kernel cannot time an emulated processor, and can hang when it tries.
		extra = append(extra, fmt.Sprint("tsc_early_khz=", counterKHz()), "tsc=reliable", "no_timer_check")
	}
	return append(o.hardware(memory, memoryMB, "on"),
		"-kernel", o.Image.Kernel(), "-initrd", initramfs, "-append", vmm.KernelArguments("serial", extra...))
}

func (o Options) restoreArguments(memory string, memoryMB int) []string {
	return append(o.hardware(memory, memoryMB, "off"), "-incoming", "defer")
}

// escape keeps a comma in a path from starting another option.
func escape(path string) string { return strings.ReplaceAll(path, ",", ",,") }
