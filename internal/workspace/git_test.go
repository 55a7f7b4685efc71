package workspace_test

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"albert/internal/layer"
	"albert/internal/workspace"
	"albert/internal/workspace/workspacetest"
)

func TestGitIsHiddenWhileItTracksASecret(t *testing.T) {
	for name, setUp := range map[string][][]string{
		"plain":     {{"init"}},
		"version 4": {{"init"}, {"config", "index.version", "4"}},
		"split":     {{"init"}, {"config", "core.splitIndex", "true"}, {"config", "splitIndex.maxPercentChange", "0"}},
		"sha256":    {{"init", "--object-format=sha256"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := workspacetest.New(t)
			for _, arguments := range setUp {
				d.Git("work", arguments...)
			}
			for _, file := range []string{"app/" + strings.Repeat("long", 50), "b/.env", "b/.env.example", "later"} {
				d.Write("work/"+file, "decoy")
			}
			d.Git("work", "add", "app", "b/.env.example")
			d.Git("work", "add", "--intent-to-add", "later")
			tree := d.Open()
			check := func(wantMasks string, want error) {
				t.Helper()
				equal(t, "masks", masks(d, tree.View()), wantMasks)
				if _, err := read(tree.View(), ".git/HEAD"); !errors.Is(err, want) {
					t.Errorf("reading .git/HEAD: %v, want %v", err, want)
				}
				if warned := strings.Contains(strings.Join(tree.Warnings(), ""), `tracks "b/.env"`); warned != (want != nil) {
					t.Errorf("warnings: %q", tree.Warnings())
				}
			}
			check("work/b/.env", nil)
			d.Git("work", "add", "b/.env")
			check("work/.git/ work/b/.env", workspace.ErrHidden)
			d.Must(os.Remove(d.Path("work/b/.env")))
			check("work/.git/", workspace.ErrHidden)
			d.Git("work", "rm", "--cached", "b/.env")
			d.Git("work", "update-index", "--no-split-index")
			check("", nil)
		})
	}
}

func TestSubmoduleHistoryIsHiddenWhereItLies(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("outside/taxes/2026", "decoy")
	d.Git("outside", "init")
	d.Git("outside", "add", ".")
	d.Git("outside", "commit", "-m", "first")
	d.Git("work", "init")
	d.Git("work", "-c", "protocol.file.allow=always", "submodule", "add", d.Path("outside"), "sub")
	view := d.Open().View()
	equal(t, "masks", masks(d, view), "work/.git/modules/sub/ work/sub/.git work/sub/taxes/")
	if !view.Masked(d.Path("work/.git/modules/sub/HEAD")) || view.Masked(d.Path("work/.git/HEAD")) {
		t.Error("only the submodule's history should be hidden")
	}
}

func TestDamagedGitIndexHidesGit(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/file", "")
	d.Git("work", "init")
	d.Git("work", "add", ".")
	index, err := os.ReadFile(d.Path("work/.git/index"))
	d.Must(err)
	tree := d.Open()
	for size := range len(index) {
		d.Write("work/.git/index", string(index[:size]))
		if got := masks(d, tree.View()); got != "work/.git/" || len(tree.Warnings()) != 1 {
			t.Fatalf("cut to %d bytes: masks %q, warnings %q", size, got, tree.Warnings())
		}
	}
}

func TestIgnoredAndWalkAgreeWithGit(t *testing.T) {
	d := workspacetest.New(t)
	d.Git("work", "init")
	d.Write("work/.git/info/exclude", "local\n")
	d.Write("work/.gitignore", "\ufeff*.log\r\n!keep.log\r\n# comment\n\n/top\nbuild/\n!build/back\ndoc/*.html\n**/cache/tmp\n"+
		"gen/**\n!gen/kept\n\\#hash\n\\!bang\nspace\\ \ntrailing  \n{a,b}\n[0-9]?.tmp\nx/**/y\n[\n")
	d.Write("work/sub/.gitignore", "!again.log\n/only\n")
	files := append(strings.Fields(`a.log keep.log sub/b.log sub/again.log again.log top sub/top build/out build/back build/tracked
		sub/build doc/a.html doc/deep/a.html sub/doc/a.html cache/tmp/f sub/cache/tmp gen/a gen/kept gen/deep/b #hash !bang space
		trailing {a,b} a 1x.tmp xx.tmp x/y x/p/q/y sub/only sub/deep/only only local tracked.log [`), "space ")
	for _, name := range files {
		d.Write("work/"+name, "")
	}
	d.Git("work", "add", "-f", "tracked.log", "build/tracked")
	shown := strings.Split(strings.Trim(d.Git("work", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00"), "\x00")
	view := d.Open().View()
	for _, name := range files {
		if got := view.Ignores(nil).Has(d.Path("work/"+name), false); got == slices.Contains(shown, name) {
			t.Errorf("Ignored(%q) = %v, unlike git", name, got)
		}
	}
	if view.Ignores(nil).Has(d.Path("work/build"), true) || !view.Ignores(nil).Has(d.Path("work/cache/tmp"), true) {
		t.Error("a folder is ignored only if git tracks nothing in it")
	}
	walk, err := view.Walk(view.Of(view.Dir()))
	d.Must(err)
	var walked []string
	for file := range walk {
		walked = append(walked, strings.TrimPrefix(d.Name(file.Name()), "work/"))
	}
	slices.Sort(walked)
	slices.Sort(shown)
	equal(t, "walked", strings.Join(walked, "|"), strings.Join(shown, "|"))

	d.Write("work/sub/.gitignore", "!again.log\n/deep\n")
	if view.Ignores(nil).Has(d.Path("work/sub/only"), false) {
		t.Error("an old rule is still in force")
	}
	d.Write("reference/.gitignore", "*\n")
	if view.Ignores(nil).Has(d.Path("reference/file"), false) {
		t.Error("a file outside any repository is ignored")
	}
}

func TestVersioned(t *testing.T) {
	d := workspacetest.New(t)
	d.Write("work/app/a", "first shared")
	d.Write("work/app/b", "second shared")
	d.Write("work/app/.env", "hidden")
	d.Git("work/app", "init")
	d.Git("work/app", "add", ".")
	d.Write("work/app/untracked", "third")
	view := d.Open().View()
	for _, tc := range []struct{ text, read, want string }{
		{"second", "work/app/a", "work/app/b"},
		{"shared", "work/app/b", "work/app/b"},
		{"shared", "work", "work/app/a"},
		{"third", "work/app/untracked", ""},
		{"hidden", "work", ""},
		{"", "work", ""},
	} {
		file, found := view.Versioned([]string{tc.text}, []layer.Path{view.Of(d.Path(tc.read))})[tc.text]
		if d.Name(file) != tc.want || found != (tc.want != "") {
			t.Errorf("Versioned(%q) = %q, %v; want %q", tc.text, file, found, tc.want)
		}
	}
	want := map[string]string{"second": d.Path("work/app/b"), "shared": d.Path("work/app/a"), "first": d.Path("work/app/a")}
	if got := view.Versioned([]string{"second", "third", "shared", "hidden", "first"}, nil); !maps.Equal(got, want) {
		t.Errorf("together they give %v", got)
	}
}
