package workspace_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"albert/internal/layer"
	"albert/internal/workspace"
	"albert/internal/workspace/workspacetest"
)

func read(view *workspace.View, name string) (string, error) {
	p, err := view.Resolve(name)
	if err != nil {
		return "", err
	}
	return readPath(view, p)
}

func readPath(view *workspace.View, p layer.Path) (string, error) {
	file, err := view.Open(p)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return string(content), err
}

func TestResolve(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/a/b/file", "")
	d.Link("work/deep", "a/b")
	d.Link("work/up", "deep/../other")
	d.Link("work/out", "../outside")
	d.Link("work/dangling", d.Path("outside/not/yet"))
	d.Link("work/key", "../vault/key")
	d.Link("work/.env", "a/b/file")
	d.Link("work/loop", "loop")
	d.Link("work/process", "/proc/self/cwd")
	d.Link("vault/back", "../work/a")
	d.Link("outside/in", "../work")
	view := d.Open().View()
	for _, tc := range []struct {
		name, want string
		layer      layer.Layer
	}{
		{"", "work", layer.Workspace},
		{"./a//b/../new", "work/a/new", layer.Workspace},
		{"a/b/file/below", "work/a/b/file/below", layer.Workspace},
		{"~/reference/x", "reference/x", layer.Reference},
		{"~other", "work/~other", layer.Workspace},
		{"../outside/x", "outside/x", layer.Undeclared},
		{"../outside/in/a", "work/a", layer.Workspace},
		{"deep/file", "work/a/b/file", layer.Workspace},
		{"up", "work/a/other", layer.Workspace},
		{"out/x", "outside/x", layer.Undeclared},
		{"dangling", "outside/not/yet", layer.Undeclared},
		{"key", "vault/key", layer.Hidden},
		{".env", "work/.env", layer.Hidden},
		{"../vault/back", "vault/back", layer.Hidden},
		{"process/x", "/proc/self/cwd/x", layer.Hidden},
		{"loop", "work/loop", layer.Workspace},
	} {
		if got, err := view.Resolve(tc.name); err != nil || d.Name(got.Name) != tc.want || got.Layer != tc.layer {
			t.Errorf("Resolve(%q) = %+v, %v; want %s, %v", tc.name, got, err, tc.want, tc.layer)
		}
	}
	for name, want := range map[string]string{"out": "work/out", "deep/file": "work/a/b/file", "/": "/"} {
		if got, err := view.ResolveEntry(name); err != nil || d.Name(got.Name) != want {
			t.Errorf("ResolveEntry(%q) = %+v, %v; want %s", name, got, err, want)
		}
	}
	for _, name := range []string{"a\x00b", strings.Repeat("a/", 3000)} {
		if _, err := view.Resolve(name); err == nil {
			t.Errorf("Resolve(%.20q) gave no error", name)
		}
	}
}

func TestOpenRefuses(t *testing.T) {
	d := workspacetest.New(t)
	for _, name := range []string{"work/.env", "vault/key", "vault/other", "work/taxes/2026", "work/plain"} {
		d.Write(name, "decoy")
	}
	view := d.Open().View()
	for from, to := range map[string]string{
		"work/.env": "work/env-copy", "vault/key": "work/key-copy", "work/taxes/2026": "work/tax-copy", "work/plain": "work/plain-copy",
	} {
		d.Must(os.Link(d.Path(from), d.Path(to)))
	}
	d.Must(syscall.Mkfifo(d.Path("work/pipe"), 0o600))
	d.Link("work/loop", "loop")
	for name, want := range map[string]error{
		".env": workspace.ErrHidden, ".env.missing": workspace.ErrHidden, "../vault": workspace.ErrHidden,
		"env-copy": workspace.ErrHidden, "key-copy": workspace.ErrHidden, "tax-copy": workspace.ErrHidden,
		"pipe": workspace.ErrSpecial, "loop": workspace.ErrLink, "missing": fs.ErrNotExist,
		"plain-copy": nil, "taxes/2026": nil,
	} {
		if _, err := read(view, name); !errors.Is(err, want) {
			t.Errorf("reading %s: %v, want %v", name, err, want)
		}
	}
	d.Must(os.Link(d.Path("vault/other"), d.Path("outside/late-copy")))
	if _, err := read(view, "../outside/late-copy"); !errors.Is(err, workspace.ErrHidden) {
		t.Errorf("a hard link made where nothing watches: %v", err)
	}
	for _, name := range []string{d.Path("work/.env"), d.Path("work") + "/../vault/key", "plain"} {
		if _, err := view.Open(layer.Path{Name: name, Layer: layer.Workspace}); !errors.Is(err, workspace.ErrHidden) {
			t.Errorf("a forged path to %s: %v", name, err)
		}
	}
}

func TestOpenFollowsNoLinkSwappedIn(t *testing.T) {
	for swapped, target := range map[string]string{"work/dir": "../vault", "work/dir/file": "../../vault/file", "work": "outside"} {
		d := workspacetest.New(t)
		for _, name := range []string{"work/dir/file", "vault/file", "outside/dir/file"} {
			d.Write(name, name)
		}
		view := d.Open().View()
		p, err := view.Resolve("dir/file")
		d.Must(err)
		d.Must(os.RemoveAll(d.Path(swapped)))
		d.Link(swapped, target)
		if content, err := readPath(view, p); !errors.Is(err, workspace.ErrLink) {
			t.Errorf("with %s swapped, read %q, %v", swapped, content, err)
		}
	}
}

func TestOpenWhileLinksAreBeingSwapped(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/real/file", "public")
	d.Write("vault/file", "decoy")
	d.Link("work/link", "../vault")
	view := d.Open().View()
	var stop atomic.Bool
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for !stop.Load() {
			for _, name := range []string{"work/real", "work/link"} {
				_ = os.Rename(d.Path(name), d.Path("work/dir"))
				_ = os.Rename(d.Path("work/dir"), d.Path(name))
			}
		}
	})
	defer swapper.Wait()
	defer stop.Store(true)
	for range 5000 {
		if content, _ := read(view, "dir/file"); content == "decoy" {
			t.Fatal("read the hidden file")
		}
	}
}

func TestGrantWidensOneViewOnly(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("outside/.env", "decoy")
	tree := d.Open()
	granted := tree.View(layer.Folder{Path: d.Path("outside"), Layer: layer.Workspace}, layer.Folder{Path: d.Path("vault"), Layer: layer.Workspace})
	if got := granted.Of(d.Path("outside/x")).Layer; got != layer.Workspace {
		t.Errorf("the granted folder is %v", got)
	}
	mounts, err := granted.Mounts()
	d.Must(err)
	equal(t, "granted workspaces", names(d, mounts.Workspaces), "outside work")
	equal(t, "granted masks", masks(d, granted), "outside/.env vault/")
	if got := tree.View().Of(d.Path("outside/x")).Layer; got != layer.Undeclared {
		t.Errorf("in another view the folder is %v", got)
	}
	equal(t, "other masks", masks(d, tree.View()), "")
}

func TestOpenRejectsBadLayers(t *testing.T) {
	for _, layers := range []layer.Map{{}, {Workspaces: []string{"work"}}, {Workspaces: []string{"/w"}, Hidden: []string{"/w/secret/"}}} {
		if _, err := workspace.Open(layers); err == nil {
			t.Errorf("Open(%+v) gave no error", layers)
		}
	}
}
