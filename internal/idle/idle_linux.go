package idle

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// resident gives bytes, or 0 if the system does not tell. It does without os.File
// and fmt, whose use would map much of what was just unmapped.
func resident() int {
	fd, err := unix.Open("/proc/self/statm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	var statm [64]byte
	_, _ = unix.Read(fd, statm[:])
	_ = unix.Close(fd)
	_, rest, _ := strings.Cut(string(statm[:]), " ")
	second, _, _ := strings.Cut(rest, " ")
	pages, _ := strconv.Atoi(second)
	return pages * os.Getpagesize()
}

// unmapProgram lets go of the program's code and constants, most of which
// start-up touched once. They stay in the kernel's file cache, from which the
// next use maps them again.
func unmapProgram() {
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it, nothing is released
	program, _ := os.Readlink("/proc/self/exe")
	for _, r := range unchanged(string(smaps), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, r.start, r.end-r.start, unix.MADV_DONTNEED)
	}
}

type region struct{ start, end uintptr }

// unchanged finds the read-only mappings of a file that equal the file. One
// that the loader or a debugger has written to would lose that change.
func unchanged(smaps, file string) (regions []region) {
	var last region
	var readOnly bool
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &last.start, &last.end)
			_, path, isFile := strings.Cut(line, " /")
			readOnly = err == nil && !strings.Contains(fields[1], "w") && isFile && "/"+path == file+"\n"
		case fields[0] == "Anonymous:":
			readOnly = readOnly && fields[1] == "0"
		case fields[0] == "Swap:" && fields[1] == "0" && readOnly:
			regions = append(regions, last)
		}
	}
	return regions
}
