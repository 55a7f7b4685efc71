//go:build !linux

package seal

import "os"

var executable = os.Executable
