package e2e

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	. "albert/internal/alberttest"
)

// serveRegistry has one package, a test runner. It also ships a test key and editor settings.
func serveRegistry(w http.ResponseWriter, r *http.Request) {
	const manifest = `"name":"tinytest","version":"1.0.0","bin":{"tinytest":"run.js"}`
	switch r.URL.Path {
	case "/tinytest":
		fmt.Fprintf(w, `{"name":"tinytest","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{%s,"dist":{"tarball":"http://%s/tinytest.tgz"}}}}`, manifest, r.Host)
	case "/tinytest.tgz":
		packed := gzip.NewWriter(w)
		defer packed.Close()
		archive := tar.NewWriter(packed)
		defer archive.Close()
		for name, content := range map[string]string{
			"package.json": "{" + manifest + "}", "test/key.pem": "a decoy", ".vscode/settings.json": "{}",
			"run.js": "#!/usr/bin/env node\nglobal.expect = (got, want, what) => {\n" +
				"  if (got === want) return console.log('passed')\n" +
				"  console.log(`${what} gave ${got}, want ${want}`); process.exit(1)\n}\nrequire(process.cwd() + '/test.js')\n",
		} {
			_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o755, Size: int64(len(content))})
			_, _ = io.WriteString(archive, content)
		}
	default:
		http.NotFound(w, r)
	}
}

// fixTheTest first tries npm with no network, as a model that knows no better would.
func fixTheTest(m *mind) string {
	find(`(not found)`, m.one(Shell("npm test")))
	registry := find(`request to http://([^/]+)/`, m.one(Use("shell", "command", "npm install", "timeout_seconds", 60)))
	failure := m.one(Use("shell", "command", "npm install && npm test", "hosts", []string{registry}))
	source := find(`(\S+\.js) gave`, failure)
	line := find(`(.*`+find(`gave (\w+),`, failure)+`.*)`, m.one(read(source)))
	m.one(Use("edit_file", "path", source, "old", line, "new", strings.Replace(line, find(`gave (\w+),`, failure), find(`want (\w+)`, failure), 1)))
	return m.one(Shell("npm test"))
}

func TestEverydayFixingATestThatNeedsNpmInstallAsksOnce(t *testing.T) {
	if _, err := exec.LookPath("npm"); err != nil {
		t.Skip("npm is not installed")
	}
	a, registry := start(t), serveWebsite(t, serveRegistry)
	a.Write("package.json", `{"name":"greeter","scripts":{"test":"tinytest"},"devDependencies":{"tinytest":"^1.0.0"}}`)
	a.Write(".npmrc", "registry="+registry.URL+"\n")
	a.Write(".gitignore", "node_modules\n")
	a.Write("greet.js", "module.exports = () => 'helo'\n")
	a.Write("test.js", "expect(require('./greet')(), 'hello', 'greet.js')\n")
	commitAll(a)

	job := delegate(a, "The test fails. Fix it.", fixTheTest)
	Want(t, "the questions", job.questions(), 1)
	Want(t, "the card's hosts", strings.Join(job.cards[0].Destinations, " "), registry.Host)
	WantIn(t, job.Reply, "passed")
	Want(t, "git's status", git(a, "status", "--short"), " M greet.js\n?? package-lock.json\n")
}
