package home

import "syscall"

// BootID changes whenever the machine starts. It is empty if the system does not tell.
func BootID() string {
	id, _ := syscall.Sysctl("kern.bootsessionuuid")
	return id
}
