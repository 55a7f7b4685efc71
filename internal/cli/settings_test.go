package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/api"
)

func TestEmptyListingsAreEmptyArrays(t *testing.T) {
	o := newOwner(t)
	o.serve()
	for _, name := range []string{"conversations", "approvals", "grants", "changes", "proposals", "alerts", "secret", "usage"} {
		if out := o.run(name, "--json"); out != "[]\n" {
			t.Errorf("%s gave %q", name, out)
		}
	}
}

func TestConfigSet(t *testing.T) {
	o := newOwner(t)
	o.run("config", "set", "daily_tokens", "123456")
	o.run("config", "set", "hidden_patterns", "*.kdbx", "diary/**")
	o.failed(o.pipe(nil, "config", "set", "daily_tokens", "many"), "whole number")
	o.failed(o.pipe(nil, "config", "set", "secret_store", "none"), "daily_tokens", "albert seal")
	o.failed(o.pipe(nil, "config", "set", "sandbox", "none"), "albert sandbox use")
	o.holds(o.run("config"), "123456", "*.kdbx diary/**")
}

func TestFoldersMatchInAnySpelling(t *testing.T) {
	o := newOwner(t)
	folder, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(folder, link); err != nil {
		t.Fatal(err)
	}
	o.run("folders", "add", folder)
	o.run("folders", "add", "--reference", link)
	if settings := decoded[api.Settings](o, o.run("config", "--json")); len(settings.Workspaces) != 1 || len(settings.References) != 1 {
		t.Errorf("got %+v", settings)
	}
	o.failed(o.pipe(nil, "folders", "add", "/"))
	o.failed(o.pipe(nil, "folders", "remove", o.workspace), "only workspace")
	o.run("folders", "remove", link+"/")
	o.failed(o.pipe(nil, "folders", "remove", folder), "albert folders list")
}

func TestABrokenConstitutionDraftIsKeptAndNotInForce(t *testing.T) {
	o := newOwner(t)
	edit := func(script, answer string) outcome {
		o.env = []string{"EDITOR=sh " + o.write(filepath.Join(t.TempDir(), "editor"), script)}
		return o.pipe(strings.NewReader(answer), "constitution", "edit")
	}
	before := o.run("constitution", "show")
	o.failed(edit("printf 'Never touch the piano.\\n```toml\\nnonsense = 1\\n```\\n' >> \"$1\"", "y\n"), "line ", "draft is kept")
	o.failed(edit(`grep -v nonsense "$1" > "$0.new"; cat "$0.new" > "$1"`, "n\n"), "nothing was changed")
	if o.run("constitution", "show") != before {
		t.Error("a draft came into force")
	}
	o.holds(o.succeeded(edit("", "y\n")), "+Never touch the piano.")
	o.holds(o.run("constitution", "show"), "Never touch the piano.")
}
