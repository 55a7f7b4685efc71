// Package hostfs answers a virtual machine's questions about the owner's files.
//
// It is the whole of what a guest can learn of the host's disk, and it holds
// even if the guest's kernel is hostile: it only reads, only within the shares,
// follows no link, opens no pipe or device, and denies that masked paths exist.
package hostfs
