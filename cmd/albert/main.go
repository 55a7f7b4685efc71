// Command albert is a personal agent that you can hand your files to.
package main

import (
	"os"

	"albert/internal/cli"
	"albert/internal/guest"
)

func main() {
	guest.Main()
	os.Exit(cli.Main(os.Args[1:]))
}
