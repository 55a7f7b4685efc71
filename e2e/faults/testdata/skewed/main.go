// Command skewed is albert with a wall clock that a test can set. It is ahead by
// the seconds in the file that SKEW_FILE names, and its monotonic clock is true.
package main

import (
	"os"
	"syscall"

	"albert/internal/cli"
	"albert/internal/sandbox/parser"
)

// skew has the runtime add the eight bytes at seconds to each reading of the wall clock.
func skew(seconds *byte)

func main() {
	parser.Main()
	if file, err := os.Open(os.Getenv("SKEW_FILE")); err == nil {
		shared, err := syscall.Mmap(int(file.Fd()), 0, 8, syscall.PROT_READ, syscall.MAP_SHARED)
		if err != nil {
			panic(err)
		}
		skew(&shared[0])
	}
	os.Exit(cli.Main(os.Args[1:]))
}
