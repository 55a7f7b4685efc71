package bench

import (
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "albert/internal/alberttest"
)

var (
	compare  = flag.Bool("compare", false, "run TestCompare")
	picoclaw = flag.String("picoclaw", "", "PicoClaw's installed program")
	openclaw = flag.String("openclaw", "", "OpenClaw's installed program; the Node.js that it needs must be on PATH")
	rounds   = flag.Int("rounds", 20, "how often each time is measured; OpenClaw, being slow, gets a tenth")
	rest     = flag.Duration("rest", 25*time.Second, "how long the servers idle before their memory is read")
)

const (
	// realThink is how long each model takes in the task.
	realThink = 300 * time.Millisecond
	// briefThink, which is the agent's model's alone, leaves time to prepare as any real model does.
	briefThink = 30 * time.Millisecond
)

// TestCompare prints the table. It fails if an agent does not do its work, and never over a figure.
func TestCompare(t *testing.T) {
	if !*compare {
		t.Skip("this is a benchmark; bench/compare runs it")
	}
	if interfaces, _ := net.Interfaces(); len(interfaces) != 1 {
		t.Fatal("peers run only in a network namespace with loopback alone; use bench/compare")
	}
	agents := []*agent{albert(t, "Albert", withKeyFile)}
	if _, err := exec.LookPath("gnome-keyring-daemon"); err == nil {
		agents = append(agents, albert(t, "with the keychain", withKeychain))
	} else {
		fmt.Println("The keychain is left out: it needs gnome-keyring and dbus.")
	}
	if *picoclaw != "" {
		agents = append(agents, picoClaw(t, *picoclaw))
	}
	measureAll(t, *rounds, agents...)
	// It runs alone, since its server's background work would slow the others.
	if *openclaw != "" {
		agents = append(agents, openClaw(t, *openclaw))
		measureAll(t, max(*rounds/10, 1), agents[len(agents)-1])
	}
	printTable(os.Stdout, agents)
}

// measureAll has the agents take turns, so that a drift in the machine's speed falls on all alike.
func measureAll(t *testing.T, rounds int, agents ...*agent) {
	each := func(times int, do func(*agent, *testing.T)) {
		for range times {
			for _, a := range agents {
				if do(a, t); t.Failed() {
					t.Fatal(a.name, "did not do its work")
				}
			}
		}
	}
	each(1, (*agent).setUp)
	each(rounds, func(a *agent, t *testing.T) {
		a.note(serverReady, milliseconds(a.start(t)))
		a.stop(t)
	})
	each(1, func(a *agent, t *testing.T) { a.start(t) })
	each(1, (*agent).timeTask)
	each(rounds, func(a *agent, t *testing.T) { a.timeHello(t, hello) })
	each(rounds, (*agent).timeReads)
	each(rounds, (*agent).timeWrites)
	each(rounds, func(a *agent, t *testing.T) { a.timeCommands(t, shellStep, latency{}) })
	each(max(rounds/4, 1), func(a *agent, t *testing.T) { a.timeCommands(t, pacedShellStep, latency{agent: briefThink}) })
	time.Sleep(*rest)
	each(1, (*agent).weigh)
	each(1, func(a *agent, t *testing.T) { a.timeHello(t, helloAfterRest) })
	each(1, (*agent).stop)
	each(rounds, func(a *agent, t *testing.T) {
		if a.answersAlone {
			a.timeHello(t, helloAlone)
		}
	})
}

func (a *agent) note(m metric, value float64) { a.figures[m] = append(a.figures[m], value) }

// setUp includes a first start, whose one-off work is not timed.
func (a *agent) setUp(t *testing.T) {
	a.figures = map[metric][]float64{}
	writeProject(a.files)
	for n := range 10 {
		a.files.Write(fileName(n, 10), fileContent)
	}
	a.start(t)
	a.stop(t)
	var size int64
	Must(t, filepath.Walk(a.installed, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	a.note(installedSize, float64(size)/1e6)
	syscall.Sync()
}

func (a *agent) start(t *testing.T) time.Duration {
	a.server = a.serve()
	began := time.Now()
	Must(t, a.server.Start())
	for !a.ready() {
		if time.Since(began) > 3*time.Minute {
			t.Fatalf("%q did not get ready", a.server.Args)
		}
		// time.Sleep would round up to a millisecond.
		pause := syscall.NsecToTimespec(int64(max(time.Since(began)/50, 200*time.Microsecond)))
		_ = syscall.Nanosleep(&pause, nil) // a shorter pause does no harm
	}
	return time.Since(began)
}

func (a *agent) stop(t *testing.T) {
	Must(t, a.server.Process.Signal(syscall.SIGTERM))
	_ = a.server.Wait() // a server that was only just ready may die of the signal
}

// turn times one whole process that asks for a turn of those calls.
func (a *agent) turn(t *testing.T, think latency, calls []call) (time.Duration, traffic) {
	a.model.script(think, calls)
	cmd := a.ask()
	began := time.Now()
	output, err := cmd.CombinedOutput()
	took, heard := time.Since(began), a.model.heard()
	if err != nil || !strings.Contains(string(output), "Hello.") || len(heard.steps) != len(calls) {
		t.Fatalf("%s took %d steps of %d (%v):\n%s", a.name, len(heard.steps), len(calls), err, output)
	}
	return took, heard
}

// timeTask comes first, while the judge's cache is empty.
func (a *agent) timeTask(t *testing.T) {
	took, heard := a.turn(t, latency{realThink, realThink}, task(a.tools))
	a.note(firstRequest, float64(heard.firstBytes))
	a.note(taskTime, took.Seconds())
	a.note(taskBytes, float64(heard.bytes)/1e3)
	a.note(taskJudged, float64(heard.judged))
	a.note(taskOthers, float64(heard.others))
	trips := len(heard.steps) + 1 + heard.judged + heard.others
	a.note(taskOverhead, milliseconds(took-time.Duration(trips)*realThink))
}

func (a *agent) timeHello(t *testing.T, m metric) {
	took, _ := a.turn(t, latency{}, nil)
	a.note(m, milliseconds(took))
}

func (a *agent) timeSteps(t *testing.T, m metric, think latency, nth func(n int) call) {
	_, heard := a.turn(t, think, turnOf(&a.made, nth))
	for _, step := range heard.steps {
		a.note(m, milliseconds(step))
	}
}

func (a *agent) timeReads(t *testing.T) {
	a.timeSteps(t, readStep, latency{}, func(n int) call { return showing("counter", a.tools.read(fileName(n, 10))) })
}

func (a *agent) timeWrites(t *testing.T) {
	a.timeSteps(t, writeStep, latency{}, func(n int) call { return a.tools.write(fileName(n, 10), fmt.Sprint(fileContent, n)) })
	WantIn(t, a.files.Read(fileName(a.made, 10)), fmt.Sprint(a.made))
}

func (a *agent) timeCommands(t *testing.T, m metric, think latency) {
	a.timeSteps(t, m, think, func(n int) call { return showing(fmt.Sprint("said ", n), a.tools.shell(fmt.Sprint("echo 'said' ", n))) })
}

// weigh adds up the memory of the server and all its descendants.
func (a *agent) weigh(t *testing.T) {
	for m, field := range map[metric]string{idleRSS: "Rss", idleAnonymous: "Anonymous"} {
		a.note(m, float64(kilobytes(t, strconv.Itoa(a.server.Process.Pid), field))/1024)
	}
}

func kilobytes(t *testing.T, pid, field string) (total int) {
	rollup, err := os.ReadFile("/proc/" + pid + "/smaps_rollup")
	Must(t, err)
	_, line, _ := strings.Cut(string(rollup), "\n"+field+":")
	_, err = fmt.Sscan(line, &total)
	Must(t, err)
	lists, err := filepath.Glob("/proc/" + pid + "/task/*/children")
	Must(t, err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread that has ended has none
		for child := range strings.FieldsSeq(string(children)) {
			total += kilobytes(t, child, field)
		}
	}
	return total
}
