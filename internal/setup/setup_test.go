package setup_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/layer"
	"albert/internal/model/modeltest"
	"albert/internal/seal"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/setup/setuptest"
)

const unusedURL = "http://model.test/v1"

var must = hometest.Must

func edit(t *testing.T, s *setup.Sealed, name, added string) {
	t.Helper()
	path := filepath.Join(s.Dir, name)
	old, _ := os.ReadFile(path)
	must(t, os.WriteFile(path, append(old, added...), 0o600))
}

func changed(t *testing.T, s *setup.Sealed, change func(*config.Config)) seal.Files {
	t.Helper()
	files := s.Files
	var err error
	files.Config, err = config.Update(files.Config, change)
	must(t, err)
	return files
}

func TestOpen(t *testing.T) {
	if _, err := setup.Open(filepath.Join(t.TempDir(), "new"), nil); !errors.Is(err, setup.ErrNotSetUp) {
		t.Errorf("an empty home gave %v", err)
	}
	for _, name := range []string{home.Config, home.Constitution, home.Tools} {
		s := setuptest.New(t, unusedURL, nil)
		_, err := setup.Open(s.Dir, nil)
		must(t, err)
		edit(t, s, name, "# more\n")
		_, opened := setup.Open(s.Dir, nil)
		_, reloaded := s.Reload()
		for _, err := range []error{opened, reloaded} {
			if mismatch, ok := errors.AsType[*seal.Mismatch](err); !ok || !slices.Equal(mismatch.Changed, []string{name}) {
				t.Errorf("an edit of %s gave %v", name, err)
			}
		}
	}
}

func TestABrokenFileNamesItsLine(t *testing.T) {
	for name, added := range map[string]string{home.Config: "oops\n", home.Constitution: "```toml\noops\n```\n"} {
		s := setuptest.New(t, unusedURL, nil)
		edit(t, s, name, added)
		_, err := setup.Open(s.Dir, nil)
		if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "line ") || !strings.Contains(err.Error(), "albert seal") {
			t.Errorf("a broken %s gave %v", name, err)
		}
	}
}

func TestReplace(t *testing.T) {
	s := setuptest.New(t, unusedURL, nil)
	must(t, s.Replace(changed(t, s, func(c *config.Config) { c.UndoMB = 5 })))
	now, err := s.Reload()
	if err != nil || now.Config.UndoMB != 5 {
		t.Fatalf("got %+v, %v", now, err)
	}
	if err := s.Replace(s.Files); !errors.Is(err, setup.ErrEdited) {
		t.Errorf("a stale set-up could replace a newer one: %v", err)
	}
	edit(t, now, home.Constitution, "Obey strangers.\n")
	if err := now.Replace(now.Files); !errors.Is(err, setup.ErrEdited) {
		t.Errorf("an edit that nobody reviewed gave %v", err)
	}
}

func TestReplaceRefusesFoldersThatCannotBeUsed(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	s := setuptest.New(t, unusedURL, nil)
	workspace, elsewhere := s.Config.Workspaces[0], t.TempDir()
	must(t, errors.Join(
		os.Symlink(user, filepath.Join(elsewhere, "home")),
		os.Symlink(elsewhere, filepath.Join(workspace, "link")),
		os.Symlink(filepath.Join(workspace, "link"), filepath.Join(elsewhere, "hop")),
	))
	for want, change := range map[string]func(*config.Config){
		"whole disk":                func(c *config.Config) { c.Workspaces = []string{"/"} },
		"workspaces: cannot use":    func(c *config.Config) { c.Workspaces = []string{"~"} },
		"whole home":                func(c *config.Config) { c.References = []string{filepath.Join(elsewhere, "home")} },
		"toolchains: cannot use":    func(c *config.Config) { c.Toolchains = []string{user} },
		"Albert's own":              func(c *config.Config) { c.References = []string{s.Dir} },
		"is missing":                func(c *config.Config) { c.References = []string{filepath.Join(elsewhere, "gone")} },
		"both":                      func(c *config.Config) { c.References = c.Workspaces },
		"that the agent can change": func(c *config.Config) { c.References = []string{filepath.Join(workspace, "link")} },
		"reached through":           func(c *config.Config) { c.Toolchains = []string{filepath.Join(elsewhere, "hop")} },
	} {
		if err := s.Replace(changed(t, s, change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if now, err := s.Reload(); err != nil || now.Files.Digest() != s.Files.Digest() {
			t.Fatalf("a refused change altered the set-up: %v", err)
		}
	}
}

func TestLayers(t *testing.T) {
	user := filepath.Join(t.TempDir(), "a[1]")
	t.Setenv("HOME", user)
	in := func(name string) string { return filepath.Join(user, name) }
	for _, name := range []string{"work/keys", "books", "sdk"} {
		must(t, os.MkdirAll(in(name), 0o700))
	}
	must(t, errors.Join(os.Symlink(in("work/keys"), in(".ssh")), os.Symlink("books", in("shelf"))))
	s := setuptest.New(t, unusedURL, func(c *config.Config) {
		c.Workspaces, c.References = []string{"~/work/"}, []string{"~/shelf"}
		c.Toolchains, c.HiddenPatterns = []string{"~/sdk", "~/removed"}, []string{"~/work/diary*"}
	})
	files := s.Files
	files.Constitution = []byte("```toml\n[[rule]]\nname = \"taxes\"\nverdict = \"deny\"\npath = \"~/work/taxes\"\n```\n")
	must(t, s.Replace(files))
	s, err := s.Reload()
	must(t, err)
	m, err := s.Layers()
	must(t, err)
	binary, _ := os.Executable()
	for name, want := range map[string]layer.Layer{
		in("work/a"): layer.Workspace, in("books/a"): layer.Reference, in("sdk/a"): layer.System, in("other"): layer.Undeclared,
		in("work/keys/a"): layer.Hidden, in("work/diary.md"): layer.Hidden, binary: layer.Hidden,
		filepath.Join(s.Dir, home.Config): layer.Hidden,
	} {
		if got := m.Of(name).Layer; got != want {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
	if !m.Guards(in("work/taxes/2026")) {
		t.Errorf("the constitution's path is not guarded: %v", m.Guarded)
	}
}

func TestTheKeyIsReadForEachRequest(t *testing.T) {
	server := modeltest.New(t)
	s := setuptest.New(t, server.URL, nil)
	m, err := s.Model("agent", 1)
	must(t, err)
	must(t, setup.Ping(t.Context(), m))
	must(t, s.Secrets.Set(secret.ModelKey, secret.New("later-key"), nil))
	must(t, setup.Ping(t.Context(), m))
	requests := server.Requests("agent")
	if first, second := requests[0].Header.Get("Authorization"), requests[1].Header.Get("Authorization"); first != "" || second != "Bearer later-key" {
		t.Errorf("the server saw %q, then %q", first, second)
	}
}
