// Albert listens on loopback, where multipath TCP only costs time.
//go:debug multipathtcp=0

// Command albert is a personal agent that you can hand your files to.
package main

import (
	"os"

	"albert/internal/cli"
	"albert/internal/sandbox/parser"
)

func main() {
	parser.Main()
	os.Exit(cli.Main(os.Args[1:]))
}
