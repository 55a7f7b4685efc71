package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/sandbox/inside"
)

// SystemPath is where commands are looked for after the owner's toolchains.
const SystemPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Environment is all that a command finds in its environment. Nothing in it is
// inherited. The extra NAME=value pairs override the rest.
func Environment(home string, system, extra []string) []string {
	env := []string{
		"HOME=" + home,
		"PATH=" + SystemPath,
		"ALBERT_EXCHANGE=" + inside.ExchangeDir,
		"LC_CTYPE=C.UTF-8",
		"TERM=dumb",
		"GIT_OPTIONAL_LOCKS=0",        // .git is read-only
		"PYTHONDONTWRITEBYTECODE=1",   // keeps __pycache__ out of change sets
		"TAR_OPTIONS=--no-same-owner", // root cannot give files away here
		"GOPROXY=off",                 // a missing module fails at once
	}
	// These two are often kept away from their default place under the home folder.
	for _, root := range system {
		switch {
		case strings.HasSuffix(root, "/pkg/mod"), isModuleCache(root):
			env = setVariable(env, "GOMODCACHE="+root)
		case strings.HasSuffix(root, "rustup"):
			env = setVariable(env, "RUSTUP_HOME="+root)
		}
	}
	for _, pair := range extra {
		env = setVariable(env, pair)
	}
	return env
}

func isModuleCache(root string) bool {
	_, err := os.Stat(filepath.Join(root, "cache", "download"))
	return err == nil
}

func setVariable(env []string, pair string) []string {
	name, _, _ := strings.Cut(pair, "=")
	env = slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") })
	return append(env, pair)
}
