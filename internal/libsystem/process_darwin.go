package libsystem

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Flavors and structures of <sys/proc_info.h> and <sys/resource.h>.
const (
	listDescriptors = 1 // PROC_PIDLISTFDS
	aboutTask       = 4 // PROC_PIDTASKINFO
	aboutSocket     = 3 // PROC_PIDFDSOCKETINFO
	socketType      = 2 // PROX_FDTYPE_SOCKET
)

type taskInfo struct { // proc_taskinfo
	_       [84]byte
	threads int32
	_       [8]byte
}

type rusageInfo struct { // rusage_info_v0
	_         [72]byte
	footprint int64
	_         [16]byte
}

type socketInfo struct { // socket_fdinfo
	_             [180]byte
	protocol      int32
	_             [80]byte
	remote, local [4]byte // ports, in network order
	_             [520]byte
}

// Usage measures a process as Activity Monitor does. One that is gone uses nothing.
func Usage(pid int) (threads int, bytes int64) {
	var task taskInfo
	var usage rusageInfo
	system().pidInfo(int32(pid), aboutTask, 0, unsafe.Pointer(&task), int32(unsafe.Sizeof(task)))
	system().pidRusage(int32(pid), 0, unsafe.Pointer(&usage))
	return int(task.threads), usage.footprint
}

// Connected reports whether a process holds a TCP connection between two ports.
func Connected(pid, from, to int) bool {
	type descriptor struct{ fd, kind int32 } // proc_fdinfo
	const each = int32(unsafe.Sizeof(descriptor{}))
	size := system().pidInfo(int32(pid), listDescriptors, 0, nil, 0)
	if size < each {
		return false
	}
	open := make([]descriptor, size/each)
	size = system().pidInfo(int32(pid), listDescriptors, 0, unsafe.Pointer(&open[0]), size/each*each)
	port := func(field [4]byte) int { return int(field[0])<<8 | int(field[1]) }
	for _, d := range open[:max(size, 0)/each] {
		var info socketInfo
		if d.kind == socketType && system().pidFDInfo(int32(pid), d.fd, aboutSocket, unsafe.Pointer(&info), int32(unsafe.Sizeof(info))) > 0 &&
			info.protocol == unix.IPPROTO_TCP && port(info.local) == from && port(info.remote) == to {
			return true
		}
	}
	return false
}
