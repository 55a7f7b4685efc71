// Package bench measures Albert's own overhead, with every guard on, against a
// scripted model. docs/performance.md has the method and the figures.
package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "albert/internal/alberttest"
)

var (
	program = flag.String("albert", "", "a built program named albert, to measure in place of the checkout's")
	think   = flag.Duration("think", 0, "how long the agent's model takes in BenchmarkStep; it is not counted")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *program == "" {
		Main(m)
	}
	Bin = filepath.Dir(absolute(*program))
	os.Exit(m.Run())
}

func absolute(path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		panic(err)
	}
	return path
}

// BenchmarkStep times each of Albert's everyday tools, in a small workspace and a large one.
func BenchmarkStep(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			m := newModel(b)
			a := New(b, "--base-url", m.url)
			for n := range files {
				a.Write(fileName(n, files), fileContent)
			}
			moved := a.Write("moved", "x")
			syscall.Sync()
			a.Serve()
			made := 0
			for _, tool := range []struct {
				name string
				with func(n int) arguments
			}{
				{"read_file", func(n int) arguments { return arguments{"path": fileName(n, files)} }},
				{"list_dir", func(n int) arguments { return arguments{"path": "d0" + strings.Repeat("/.", n%stepsPerTurn)} }},
				{"search_files", func(n int) arguments { return arguments{"pattern": fmt.Sprint("absent", n)} }},
				{"shell", func(n int) arguments { return arguments{"command": fmt.Sprint("echo ", n)} }},
				{"compute", func(n int) arguments { return arguments{"code": fmt.Sprint(n, " * 7")} }},
				{"edit_file", func(n int) arguments {
					return arguments{"path": fileName(n, files), "old": "counter", "new": fmt.Sprint("counter ", n)}
				}},
				{"write_file", func(n int) arguments {
					return arguments{"path": fileName(n, files), "content": fmt.Sprint(fileContent, n)}
				}},
				{"move_files", func(n int) arguments {
					from := moved
					moved = fmt.Sprint("moved", n)
					return arguments{"moves": []arguments{{"from": from, "to": moved}}}
				}},
			} {
				b.Run(tool.name, func(b *testing.B) {
					a.T = b
					var all traffic
					for b.Loop() {
						m.script(latency{agent: *think}, turnOf(&made, func(n int) call { return call{tool: tool.name, arguments: tool.with(n)} }))
						WantOutcomes(b, a.Ask(), strings.Repeat("done ", stepsPerTurn))
						all.steps = append(all.steps, m.heard().steps...)
					}
					reportMedian(b, all.steps, "ms/step")
				})
			}
		})
	}
}
