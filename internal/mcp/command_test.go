package mcp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "albert/internal/home/hometest"
	"albert/internal/layer"
	"albert/internal/registry"
	"albert/internal/workspace"
)

// layOut makes a workspace with servers of each kind.
func layOut(t *testing.T) (string, *workspace.View) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	for name := range strings.FieldsSeq(`lone.py hook.js data.json own/node p/node_modules/x/dist/i.js p/node_modules/.bin/.keep lib/node_modules/@s/g/i.js
		app/package.json app/src/i.js venv/pyvenv.cfg venv/bin/python venv/bin/serve borrowed`) {
		Must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		Must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
	}
	Must(t, os.WriteFile(dir+"/borrowed", []byte("#!"+dir+"/own/node\n"), 0o755))
	Must(t, os.Symlink("../x/dist/i.js", dir+"/p/node_modules/.bin/x"))
	tree, err := workspace.Open(layer.Map{Workspaces: []string{dir}, System: []string{"/usr"}, Hidden: []string{dir + "/secrets"}})
	Must(t, err)
	t.Cleanup(func() { tree.Close() })
	return dir, tree.View()
}

func TestPlanFindsTheCode(t *testing.T) {
	dir, files := layOut(t)
	short := strings.NewReplacer(dir, "~", CodeDir, "PIN")
	for command, want := range map[string]string{
		"python3 -u ~/lone.py ~/data.json":     "~/lone.py: python3 -u PIN/lone.py ~/data.json",
		"node ~/p/node_modules/x/dist/i.js":    "~/p/node_modules: node PIN/node_modules/x/dist/i.js",
		"~/p/node_modules/.bin/x stdio":        "~/p/node_modules: PIN/node_modules/x/dist/i.js stdio",
		"~/lib/node_modules/@s/g/i.js":         "~/lib/node_modules/@s/g: PIN/g/i.js",
		"node ~/app/src/i.js":                  "~/app: node PIN/app/src/i.js",
		"~/venv/bin/serve":                     "~/venv: PIN/venv/bin/python PIN/venv/bin/serve",
		"~/venv/bin/python -m serve":           "~/venv: PIN/venv/bin/python -m serve",
		"python3 -m serve":                     ": python3 -m serve",
		"node ~/app/src/i.js --hook=~/hook.js": "~/hook.js lies outside the code",
		"node -r ~/hook.js ~/app/src/i.js":     "~/app/src/i.js lies outside the code",
		"~/own/node ~/app/src/i.js":            "neither a system program",
		"~/borrowed":                           "is run by ~/own/node",
		"sh -c ~/lone.py":                      "could run any file",
		"uv run ~/lone.py":                     "cannot be pinned",
		"node ~/absent.js":                     "names no file",
	} {
		l, err := plan(files, strings.Fields(strings.ReplaceAll(command, "~", dir)), "")
		got := l.root + ": " + strings.Join(l.argv, " ")
		if err != nil {
			got = err.Error()
		}
		if got = short.Replace(got); got != want && (err == nil || !strings.Contains(got, want)) {
			t.Errorf("%s gave %q, want %q", command, got, want)
		}
	}
	_, err := plan(files, []string{"python3", dir + "/lone.py"}, dir)
	WantError(t, err, "holds a hidden place")
}

func TestNoCopiedLinkLeadsToAnEditableFile(t *testing.T) {
	dir, files := layOut(t)
	l := launch{files: files, root: dir + "/app"}
	for target, want := range map[string]string{dir + "/app/src/i.js": "src/i.js", "../hook.js": "", dir + "/hook.js": "", "absent": "", "/usr": "/usr"} {
		Must(t, os.Symlink(target, dir+"/app/link"))
		if got := l.link(dir + "/app/link"); got != want {
			t.Errorf("a link to %s is copied as %q, want %q", target, got, want)
		}
		Must(t, os.Remove(dir+"/app/link"))
	}
}

func TestLongNamesFitAndStayApart(t *testing.T) {
	long := strings.Repeat("é.x", 40)
	server := registry.Server{Name: "s", URL: "https://example.com", TimeoutSeconds: 1,
		Tools: []registry.ServerTool{{Name: fullName("s", long+"1")}, {Name: fullName("s", long+"2")}}}
	Must(t, server.Check())
}
