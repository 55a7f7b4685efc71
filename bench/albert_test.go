// Package bench measures Albert's own overhead, with every guard on, against a
// model that answers at once. docs/performance.md has the method and the figures.
package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	. "albert/internal/alberttest"
)

func TestMain(m *testing.M) { Main(m) }

type arguments = map[string]any

func setUp(b *testing.B, files int) (*Albert, *instantModel) {
	m := newInstantModel(b)
	a := New(b, "--base-url", m.url)
	for n := range files {
		a.Write(fileName(n, files), fileContent)
	}
	syscall.Sync()
	return a, m
}

func BenchmarkStep(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		b.Run(fmt.Sprint(files, "-files"), func(b *testing.B) {
			a, m := setUp(b, files)
			a.Serve()
			moved := a.Write("moved", "x")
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
					for b.Loop() {
						m.script(func(n int) (string, arguments) { return tool.name, tool.with(n) }, stepsPerTurn)
						WantOutcomes(b, a.Ask(), strings.Repeat("done ", stepsPerTurn))
					}
					m.report(b)
				})
			}
		})
	}
}

func BenchmarkHello(b *testing.B) {
	a, m := setUp(b, 10)
	hello := func(b *testing.B) {
		a.T = b
		timeEach(b, func() {
			m.script(nil, 0)
			WantIn(b, a.Run("ask", "hello"), "Hello.")
		})
		b.ReportMetric(float64(m.firstBytes), "request-bytes")
	}
	b.Run("alone", hello)
	a.T = b
	a.Serve()
	b.Run("served", hello)
}

func BenchmarkServe(b *testing.B) {
	a, _ := setUp(b, 10)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		serve := a.Start("albert", "", "serve")
		for a.Read(a.Home+"/admin.token") == Absent {
			time.Sleep(100 * time.Microsecond)
		}
		Call(a, api.GetStatus, api.None{})
		times = append(times, time.Since(began))
		reportMemory(b, serve.Process.Pid)
		serve.Stop(syscall.SIGTERM)
	}
	reportMedian(b, times, "ms/start")
}

func timeEach(b *testing.B, run func()) {
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		run()
		times = append(times, time.Since(began))
	}
	reportMedian(b, times, "ms/run")
}

func reportMemory(b *testing.B, pid int) {
	time.Sleep(200 * time.Millisecond)
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	Must(b, err)
	pages, err := strconv.Atoi(strings.Fields(string(status))[1])
	Must(b, err)
	b.ReportMetric(float64(pages*os.Getpagesize())/(1<<20), "MiB-idle")
}
