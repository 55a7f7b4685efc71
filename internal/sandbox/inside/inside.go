// Package inside names what every sandbox has. It imports nothing, so that a
// guest can use it before the rest of the program is initialised.
package inside

const (
	// ExchangeDir mirrors the owner's paths: what is written there comes back
	// as a proposal. Commands find it in $ALBERT_EXCHANGE.
	ExchangeDir = "/sandbox/exchange"
	// InputDir holds what CopyIn was given.
	InputDir = "/sandbox/input"
	// CacheDir shows Spec.Cache, if there is one.
	CacheDir = "/sandbox/cache"
	// StateDir shows Lasting.State. It is not at the path of the owner's home
	// folder, so that nothing is ever mounted below what a program left there.
	StateDir = "/sandbox/state"
)

// FilesPerMB sets how many files fit within the disk limit.
const FilesPerMB = 128

// ScratchDirs lists where a command can write outside the workspaces.
func ScratchDirs(home string) []string {
	return []string{ExchangeDir, InputDir, "/tmp", "/var/tmp", "/dev/shm", home}
}

// Devices lists the only devices of the host that a sandbox has.
func Devices() []string {
	return []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
}
