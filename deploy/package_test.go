//go:build linux

package deploy

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "albert/internal/alberttest"
)

func TestAlbertDoesItsJobFromThePackage(t *testing.T) {
	t.Parallel()
	u := newUser(t, ownerID)
	WantIn(t, u.run("albert version"), "albert "+version+" (go")
	u.doMainJob(u.setUp())
}

func TestTheReleaseIsWhole(t *testing.T) {
	t.Parallel()
	u := newUser(t, ownerID)
	WantIn(t, u.run(`cd "$DIST"; sha256sum -c SHA256SUMS`), ".deb: OK", ".tar.gz: OK")
	u.run(`cd "$ROOT"; md5sum --quiet -c DEBIAN/md5sums`)
	WantIn(t, u.run(`tar -tf "$DIST"/*.tar.gz`), "/albert\n", "/albert-forensics\n", "/man/albert.1\n", "/NOTICES\n")
	WantIn(t, u.run(`cat "$ROOT"/usr/share/doc/albert/NOTICES`), "==== filippo.io/age\n", "\n## react - ")
	WantIn(t, u.run(`cat "$ROOT"/usr/share/albert/apparmor/albert`), `"/usr/bin/albert"`, "userns,")
	for _, name := range []string{"albert", "albert-forensics"} {
		program, err := elf.Open(filepath.Join(installed, "usr/bin", name))
		Must(t, err)
		for _, section := range []string{".interp", ".dynamic", ".symtab", ".debug_info"} {
			if program.Section(section) != nil {
				t.Errorf("%s has the section %s, so it is not static and stripped", name, section)
			}
		}
		Must(t, program.Close())
	}
}

func TestReleaseRefusesMistakes(t *testing.T) {
	for line, want := range map[string]string{"windows/amd64": "linux/arm64", "--version v1/2": "such as 1.2.0", "--out": "needs a folder"} {
		output, err := exec.Command("../scripts/release", strings.Fields(line)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: %v, %s", line, err, output)
		}
	}
}

func TestTheManualPagesSayWhatTheHelpSays(t *testing.T) {
	t.Parallel()
	need(t, "groff")
	u := newUser(t, ownerID)
	render := func(name string) string {
		page := u.run(`zcat "$ROOT"/usr/share/man/man1/` + name + `.1.gz | groff -man -ww -Tutf8 -P-cbou -rLL=300n`)
		WantNotIn(t, page, "warning:", "albert packaging")
		return page
	}
	WantIn(t, render("albert"), "albert approvals approve ID", "--workspace DIR", `sudo "$(command -v albert)" doctor --fix-sandbox`)
	WantIn(t, render("albert-forensics"), "albert-forensics show ID", "--key FILE")
}

func TestShellsComplete(t *testing.T) {
	for shell, line := range map[string]string{
		"bash": `bash -c '. /usr/share/bash-completion/bash_completion; . "$ROOT"/usr/share/bash-completion/completions/albert
			COMP_WORDS=(albert init --provider oll) COMP_CWORD=3 COMP_LINE="albert init --provider oll" COMP_POINT=26
			__start_albert; echo "${COMPREPLY[@]}"'`,
		"fish": `fish --no-config -c 'source $ROOT/usr/share/fish/vendor_completions.d/albert.fish; complete -C "albert init --provider oll"'`,
		// Outside a line editor, _describe only has to show what it was given.
		"zsh": `zsh -fc 'compdef() {}; _describe() { print $completions }; . $ROOT/usr/share/zsh/vendor-completions/_albert
			words=(albert init --provider oll) CURRENT=4; _albert'`,
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			need(t, shell)
			if _, err := os.Stat("/usr/share/bash-completion/bash_completion"); err != nil && shell == "bash" {
				t.Skip("bash-completion is not installed")
			}
			WantIn(t, newUser(t, ownerID).run(line), "ollama")
		})
	}
}

func TestSystemdAcceptsThePackagedUnits(t *testing.T) {
	t.Parallel()
	need(t, "systemd-analyze")
	u := newUser(t, ownerID)
	// systemd checks that the program exists, so the copies name the unpacked one.
	said := u.run(`for unit in "$ROOT"/usr/lib/systemd/user/* "$ROOT"/lib/systemd/system/*; do
			sed "s|=/usr/bin/|=$ROOT/usr/bin/|" "$unit" >"${unit##*/}"
		done
		XDG_RUNTIME_DIR=$HOME systemd-analyze --user verify ./albert.service
		systemd-analyze verify --man=no ./albert-quarantine.service`)
	WantNotIn(t, said, "albert.service", "albert-quarantine.service")
}
