package libsystem

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// functions is the part of libSystem that Albert uses.
//
// A variadic argument goes in the next register on amd64 and on the stack on
// arm64. So the two variadic functions get theirs twice: in its place, and as
// the ninth argument, which is the first on arm64's stack.
type functions struct {
	fcntl         func(fd, command int32, path *byte, _, _, _, _, _ uintptr, again *byte) int32
	sandboxCheck  func(pid int32, operation string, filter int32, path *byte, _, _, _, _ uintptr, again *byte) int32
	sandboxInit   func(profile string, flags uint64, reason **byte) int32
	getattrlistat func(dir int32, name string, wanted *unix.Attrlist, into unsafe.Pointer, size, options uintptr) int32
	pidInfo       func(pid, flavor int32, argument uint64, into unsafe.Pointer, size int32) int32
	pidFDInfo     func(pid, fd, flavor int32, into unsafe.Pointer, size int32) int32
	pidRusage     func(pid, flavor int32, into unsafe.Pointer) int32
}

// system panics if macOS has dropped a function, since no guard can do without its own.
var system = sync.OnceValue(func() *functions {
	f := new(functions)
	for name, function := range map[string]any{
		"fcntl": &f.fcntl, "sandbox_check": &f.sandboxCheck, "sandbox_init": &f.sandboxInit, "getattrlistat": &f.getattrlistat,
		"proc_pidinfo": &f.pidInfo, "proc_pidfdinfo": &f.pidFDInfo, "proc_pid_rusage": &f.pidRusage,
	} {
		purego.RegisterLibFunc(function, purego.RTLD_DEFAULT, name)
	}
	return f
})
