package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "albert/internal/alberttest"
)

// BenchmarkPicoClaw gives the fastest peer the same work, with its defaults.
func BenchmarkPicoClaw(b *testing.B) {
	binary := os.Getenv("PICOCLAW")
	if binary == "" {
		b.Skip("set PICOCLAW to the path of its binary")
	}
	if interfaces, _ := net.Interfaces(); len(interfaces) != 1 {
		b.Skip("a peer runs only in a network namespace with loopback alone; see docs/performance.md")
	}
	m, user := newInstantModel(b), b.TempDir()
	files := &Albert{T: b, Work: filepath.Join(user, "work")}
	for n := range 10 {
		files.Write(fileName(n, 10), fileContent)
	}
	config, _ := json.Marshal(arguments{
		"agents":     arguments{"defaults": arguments{"workspace": files.Work, "model_name": "agent", "max_tool_iterations": 50}},
		"model_list": []arguments{{"model_name": "agent", "model": "openai/agent", "api_base": m.url, "api_key": Key}},
	})
	files.Write(filepath.Join(user, ".picoclaw", "config.json"), string(config))
	turns := 0
	ask := func(b *testing.B) {
		turns++
		cmd := exec.Command(binary, "agent", "-s", fmt.Sprint("agent:main:bench", turns), "-m", "hello")
		cmd.Env = []string{"HOME=" + user, "PATH=" + os.Getenv("PATH")}
		output, _ := cmd.CombinedOutput()
		WantIn(b, string(output), "Hello.")
	}
	b.Run("hello", func(b *testing.B) {
		timeEach(b, func() {
			m.script(nil, 0)
			ask(b)
		})
		b.ReportMetric(float64(m.firstBytes), "request-bytes")
	})
	for _, tool := range []struct {
		name string
		with func(n int) arguments
	}{
		{"read_file", func(n int) arguments { return arguments{"path": fileName(n, 10)} }},
		{"list_dir", func(int) arguments { return arguments{"path": "d0"} }},
		{"exec", func(n int) arguments { return arguments{"action": "run", "command": fmt.Sprint("echo ", n)} }},
		{"write_file", func(n int) arguments {
			return arguments{"path": fileName(n, 10), "content": fmt.Sprint(fileContent, n), "overwrite": true}
		}},
	} {
		b.Run(tool.name, func(b *testing.B) {
			for b.Loop() {
				m.script(func(n int) (string, arguments) { return tool.name, tool.with(n) }, stepsPerTurn)
				ask(b)
			}
			m.report(b)
		})
	}
}
