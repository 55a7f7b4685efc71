// Package e2e drives the real binary, as its owner and as a scripted model.
package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/model/modeltest"
)

func TestMain(m *testing.M) { Main(m) }

func start(t *testing.T, flags ...string) *Albert {
	t.Helper()
	t.Parallel()
	return New(t, flags...)
}

func git(a *Albert, arguments ...string) string {
	a.T.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Owner", "-c", "user.email=owner@example.com"}, arguments...)...)
	cmd.Dir, cmd.Env = a.Work, []string{"HOME=" + a.User}
	output, err := cmd.CombinedOutput()
	if err != nil {
		a.T.Fatalf("git %q: %v\n%s", arguments, err, output)
	}
	return string(output)
}

func commitAll(a *Albert) {
	a.T.Helper()
	git(a, "init", "-q")
	git(a, "add", "-A")
	git(a, "commit", "-qm", "First commit")
}

// everythingIn joins the content of all readable files under a folder.
func everythingIn(dir string) string {
	var all strings.Builder
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			all.Write(content)
		}
		return nil
	})
	return all.String()
}

func lastRequest(a *Albert) modeltest.Request {
	requests := a.Model.Requests(modeltest.Agent)
	return requests[len(requests)-1]
}

// lastHeard gives the last message that the agent was sent.
func lastHeard(a *Albert) string {
	messages := lastRequest(a).Messages
	return messages[len(messages)-1].Content
}

func judgeSays(a *Albert, verdict, confidence string) {
	a.Model.Handle(modeltest.Judge, func(r modeltest.Request) modeltest.Reply { return modeltest.Verdicts(r, verdict, confidence) })
}

func judgeReplies(a *Albert, reply modeltest.Reply) {
	a.Model.Handle(modeltest.Judge, func(modeltest.Request) modeltest.Reply { return reply })
}

func write(path, content string) modeltest.Reply {
	return Use("write_file", "path", path, "content", content)
}

func read(path string) modeltest.Reply { return Use("read_file", "path", path) }

func configure(a *Albert, line string) {
	a.T.Helper()
	path := filepath.Join(a.Home, "config.toml")
	key, _, _ := strings.Cut(line, " ")
	kept := []string{line}
	for old := range strings.SplitSeq(a.Read(path), "\n") {
		if !strings.HasPrefix(old, key+" ") {
			kept = append(kept, old)
		}
	}
	a.Write(path, strings.Join(kept, "\n"))
	a.Run("seal", "--yes")
}
