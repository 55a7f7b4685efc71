// Command albert-forensics reads the evidence in Albert's quarantine.
package main

import (
	"os"

	"albert/internal/forensics"
)

func main() { os.Exit(forensics.Main(os.Args[1:], os.Stdout, os.Stderr)) }
