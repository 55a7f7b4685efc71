package image

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

func TestHashCoversEveryFile(t *testing.T) {
	i := Image{Dir: t.TempDir()}
	hometest.WantError(t, i.Verify(), "is missing", "albert sandbox build-image")
	for _, name := range i.Files() {
		hometest.Must(t, os.WriteFile(name, []byte("a"), 0o644))
	}
	if err := i.Verify(); !errors.Is(err, ErrChanged) {
		t.Errorf("with no hash pinned: %v", err)
	}
	i.Hash = hometest.Value(Sum(i.Dir))
	for _, name := range i.Files() {
		hometest.Must(t, i.Verify())
		hometest.Must(t, os.WriteFile(name, []byte("b"), 0o644))
		if err := i.Verify(); !errors.Is(err, ErrChanged) {
			t.Errorf("with %s changed: %v", name, err)
		}
		hometest.Must(t, os.WriteFile(name, []byte("a"), 0o644))
	}
}

func TestOnlyPackageNamesAreTaken(t *testing.T) {
	hometest.Must(t, checkPackages([]string{"g++", "python3.13", "libc6-dev", "7zip"}))
	for _, name := range []string{"", "a,b", "a b", "./own.deb", "?essential", "--help", "git-", "Git", "git\n"} {
		_, err := Build(t.Context(), t.TempDir(), Options{Packages: []string{name}})
		hometest.WantError(t, err, "is not the name of a Debian package")
	}
}

func TestMirrorsAreTheMachinesOrDebians(t *testing.T) {
	for targets, want := range map[string][2]string{
		"":                                  {"http://deb.debian.org/debian", "http://deb.debian.org/debian-security"},
		"Ubuntu http://example.com/ubuntu/": {"http://deb.debian.org/debian", "http://deb.debian.org/debian-security"},
		"Debian Backports http://b.test/\nDebian http://a.test/\nDebian http://c.test/\nDebian-Security http://s.test/\n": {"http://a.test/", "http://s.test/"},
	} {
		got := strings.ReplaceAll(sourcesFrom(targets), "deb [signed-by="+keyring+"] ", "")
		if got != want[0]+" trixie main\n"+want[1]+" trixie-security main\n" {
			t.Errorf("%q gave %q", targets, got)
		}
	}
}

func TestAptKeepsItsProxyButNotItsLeniency(t *testing.T) {
	const proxy = "Acquire::HTTP::Proxy \"http://proxy.test:3128\";\n"
	if got := transportFrom("Acquire::AllowInsecureRepositories \"1\";\n" + proxy); got != proxy {
		t.Errorf("got %q", got)
	}
}

func TestABuildShowsItsStagesAndNamesMissingRanges(t *testing.T) {
	var shown strings.Builder
	script := `printf 'I: using a tempdir\nI: extracting arch' >&2; printf 'ives...\nPerl warns\n' >&2
		printf 'I: running --customize-hook in shell: sh -c\nset -eu\nE: failed to parse /etc/subuid and /etc/subgid\n' >&2; exit 25`
	hometest.WantError(t, run(t.Context(), exec.Command("sh", "-c", script), &shown), "usermod --add-subuids")
	if want := "extracting archives...\nunpacking the kernel...\n"; shown.String() != want {
		t.Errorf("it showed %q, want %q", shown.String(), want)
	}
}
