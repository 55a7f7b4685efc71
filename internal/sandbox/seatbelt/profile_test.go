package seatbelt

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

func exampleProfile(t *testing.T, work string, ports ...int) *profile {
	t.Setenv("HOME", "")
	l, err := newLayout(sandbox.Spec{
		Mounts: workspace.Mounts{
			System: []string{"/usr"}, References: []string{"/u/docs"}, Workspaces: []string{work, work + "/ref/inner"},
			ReadOnly: []string{work + "/a/.git", work + "/ref"},
			Masks:    []workspace.Mask{{Path: "/u/docs/key"}, {Path: "/u/docs/albert"}, {Path: "/usr/token"}, {Path: work + "/.env"}},
		},
		Pinned: map[string]string{"/sandbox/server": "/u/docs/albert/pinned"},
	}, "")
	if err != nil {
		t.Fatal(err)
	}
	return newProfile(l, "/call", ports)
}

// allows reads the rules that have parameters as Seatbelt is said to: the last match decides.
func (p *profile) allows(operation, path string) (allowed bool) {
	filter := regexp.MustCompile(`\((subpath|literal) \(param "P(\d+)"\)\)`)
	for line := range strings.Lines(p.text.String()) {
		head, _, _ := strings.Cut(line, " (")
		names := func(name string) bool {
			return name == operation || strings.HasSuffix(name, "*") && strings.HasPrefix(operation, name[:len(name)-1])
		}
		for _, match := range filter.FindAllStringSubmatch(line, -1) {
			n, _ := strconv.Atoi(match[2])
			if slices.ContainsFunc(strings.Fields(head), names) && (path == p.paths[n] || match[1] == "subpath" && layer.Within(path, p.paths[n])) {
				allowed = strings.HasPrefix(head, "(allow")
			}
		}
	}
	return allowed
}

func TestProfileGivesEachPlaceItsLayer(t *testing.T) {
	const copied = "/call/r/u/docs/work"
	p := exampleProfile(t, "/u/docs/work")
	for path, want := range map[string]string{
		"/usr/bin/ls": "r-x-", "/usr/token": "----", "/u/other": "----",
		"/u/docs/note": "r---", "/u/docs/key": "----", "/u/docs/work/.env": "----", "/u/docs/work/file": "----",
		"/u/docs/albert/store": "----", "/u/docs/albert/pinned/server": "r-x-",
		"/call/open": "r---", "/call/closed": "----", "/call/port0": "----", "/call/r/new": "r---",
		"/call/r/tmp/x": "rwxd", "/call/r/sandbox/exchange": "rwx-", "/call/r/sandbox/server": "r---",
		copied: "rwx-", copied + "/file": "rwxd", copied + "/a": "rwx-", copied + "/a/file": "rwxd", copied + "/a/.git/config": "r---",
		copied + "/ref/file": "r---", copied + "/ref/inner/file": "rwxd",
	} {
		got := []byte("rwxd")
		for i, operation := range []string{"file-read-data", "file-write-data", "process-exec", "file-write-unlink"} {
			if !p.allows(operation, path) {
				got[i] = '-'
			}
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestNoPathEntersTheProfileText(t *testing.T) {
	const hostile = "/u/w\")) (allow default) ;\n\\ =-D é"
	p := exampleProfile(t, hostile)
	if plain := exampleProfile(t, "/u/work"); p.text.String() != plain.text.String() {
		t.Errorf("a path changed the text:\n%s", &p.text)
	}
	arguments := p.arguments()
	if want := "-DP" + strconv.Itoa(slices.Index(p.paths, hostile)) + "=" + hostile; !slices.Contains(arguments, want) || arguments[len(arguments)-1] != "--" {
		t.Errorf("%q is not among %q", want, arguments[2:])
	}
}

func TestProfileOpensNoOtherDoor(t *testing.T) {
	for want, ports := range map[string][]int{"": nil, `(remote tcp4 "localhost:4321")`: {4321}} {
		text := regexp.MustCompile(`(?m)^;.*\n`).ReplaceAllString(exampleProfile(t, "/u/work", ports...).text.String(), "")
		if !strings.HasPrefix(text, "(version 1)\n(deny default)\n(deny process-info* ") || strings.Count(text, "(") != strings.Count(text, ")") {
			t.Errorf("the profile is malformed:\n%s", text)
		}
		for pattern, want := range map[string]string{
			`\((remote|local) [^)]*\)`:                           want,
			`\(allow [^()]*\)`:                                   "(allow process-fork)", // a rule with no filter
			`\(allow[^(]* mach.*`:                                `(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))`,
			`"/System(/Volumes)?"|"kern\.(proc[^"]*)?"|\(import`: "",
		} {
			if got := strings.Join(regexp.MustCompile(pattern).FindAllString(text, -1), " "); got != want {
				t.Errorf("%s: got %q, want %q", pattern, got, want)
			}
		}
	}
}

func TestPathsAreTranslatedAtTheStartOfAWord(t *testing.T) {
	m := mirror{"/R", []string{"/tmp", "/u/my work"}}
	for _, want := range []string{
		"/R/tmp", `cd "/R/u/my work" && ls /R/u/my\ work/a >/R/tmp/x`, "PATH=/bin:/R/tmp/bin", `python -c "open(\"/R/tmp/x\")"`,
		`/tmpfile a/tmp ./tmp "$dir"/tmp ${X}/tmp $ALBERT_EXCHANGE/tmp https://example.com/tmp "/u/my works"`,
	} {
		if got := m.inward(strings.ReplaceAll(want, "/R/", "/")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOutputIsTranslatedHoweverItIsCut(t *testing.T) {
	const text, want = "/var/c/r/a /var/var/c/r/b\n/var/c/x /var/c/r/var/c/r /var/c", "/a /var/b\n/var/c/x  /var/c"
	m, random := mirror{root: "/var/c/r"}, rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var got, ready, held []byte
		for part := range slices.Chunk([]byte(text), 1+random.IntN(len(text))) {
			ready, held = m.outwardSoFar(append(held, part...))
			got = append(got, ready...)
		}
		if string(got)+string(held) != want {
			t.Fatalf("got %q and %q", got, held)
		}
	}
}
