package image

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

const (
	suite   = "trixie"
	keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
)

// aptSettings asks this machine's apt how it reaches Debian.
func aptSettings(ctx context.Context) (sources, config string, err error) {
	targets, err := exec.CommandContext(ctx, "apt-get", "indextargets", "--format", "$(LABEL) $(REPO_URI)").Output()
	if err != nil {
		return "", "", fmt.Errorf("ask apt for its mirrors: %w", err)
	}
	dump, err := exec.CommandContext(ctx, "apt-config", "dump", "Acquire").Output()
	if err != nil {
		return "", "", fmt.Errorf("ask apt for its settings: %w", err)
	}
	return sourcesFrom(string(targets)), transportFrom(string(dump)), nil
}

// sourcesFrom takes the first mirror of each of Debian's two archives. Whichever
// it is, only Debian's own signature makes its packages count.
func sourcesFrom(targets string) string {
	mirrors := map[string]string{}
	for line := range strings.Lines(targets) {
		if words := strings.Fields(line); len(words) == 2 && mirrors[words[0]] == "" {
			mirrors[words[0]] = words[1]
		}
	}
	const source = "deb [signed-by=" + keyring + "] %s %s main\n"
	return fmt.Sprintf(source, cmp.Or(mirrors["Debian"], "http://deb.debian.org/debian"), suite) +
		fmt.Sprintf(source, cmp.Or(mirrors["Debian-Security"], "http://deb.debian.org/debian-security"), suite+"-security")
}

// transportFrom keeps the settings that a proxy or a dated mirror needs, and
// none that would let in an unsigned package.
func transportFrom(dump string) string {
	kept := []string{"acquire::http::", "acquire::https::", "acquire::check-valid-until ", "acquire::check-date "}
	var config strings.Builder
	for line := range strings.Lines(dump) {
		if slices.ContainsFunc(kept, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(line), prefix) }) {
			config.WriteString(line)
		}
	}
	return config.String()
}
