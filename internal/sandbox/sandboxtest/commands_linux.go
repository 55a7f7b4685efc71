package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
)

func commandCases() []testCase {
	return []testCase{
		{"probe passes", func(f *fixture) { f.Must(sandbox.Probe(f.Context(), f.backend)) }},
		{"streams, environment and exit status", streams},
		{"a fatal signal is an exit status", fatalSignal},
		{"a missing program is an error", missingProgram},
		{"copy in", copyIn},
		{"every sandbox is fresh", fresh},
		{"sandboxes run side by side", sideBySide},
		{"background processes end with the command", background},
		{"cancelling kills the tree", func(f *fixture) { killsTree(f, func(_ sandbox.Sandbox, cancel func()) { cancel() }) }},
		{"destroying kills the tree", func(f *fixture) { killsTree(f, func(box sandbox.Sandbox, _ func()) { f.Must(box.Destroy()) }) }},
		{"closing kills the tree", func(f *fixture) { killsTree(f, func(sandbox.Sandbox, func()) { f.Must(f.backend.Close()) }) }},
		{"a missing workspace is named", missingWorkspace},
	}
}

func streams(f *fixture) {
	var stdout, stderr strings.Builder
	command := f.script(`cat; echo "$GREETING $TERM" >/dev/stderr; pwd -P; exit 7`, nil)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader("input\n"), &stdout, &stderr
	command.Env = []string{"GREETING=hello", "TERM=mine"}
	exit, err := f.create().Execute(f.Context(), command)
	f.Must(err)
	f.Equal(fmt.Sprint(exit.Code, "|", &stdout, "|", &stderr), "7|input\n"+f.work+"\n|hello mine\n")
	f.Equal(f.sh("cat; echo 1; echo 2 >&2; echo 3; yes | head -1"), "1\n2\n3\ny")
}

func fatalSignal(f *fixture) {
	exit, err := f.create().Execute(f.Context(), f.script("kill -TERM $$; sleep 60", nil))
	f.Must(err)
	f.Equal(fmt.Sprint(exit.Code), "143")
}

func missingProgram(f *fixture) {
	box := f.create()
	for _, argv := range [][]string{nil, {"/no/such/program"}} {
		if _, err := box.Execute(f.Context(), sandbox.Command{Argv: argv}); err == nil {
			f.Errorf("%q ran", argv)
		}
	}
	f.Equal(f.in(box, "echo still usable"), "still usable")
}

func copyIn(f *fixture) {
	box := f.create()
	f.Must(box.CopyIn("mail/one.txt", strings.NewReader("hello")))
	f.Equal(f.in(box, "cat "+inside.InputDir+"/mail/one.txt"), "hello")
	f.in(box, `ln -s "$1" `+inside.InputDir+"/link", f.docs)
	for _, name := range []string{"../out", f.docs + "/out", "link/out"} {
		if box.CopyIn(name, strings.NewReader("x")) == nil {
			f.Errorf("CopyIn took %q", name)
		}
	}
	set, err := box.CopyOut()
	if err != nil || len(set.Changes) > 0 {
		f.Errorf("input came back as changes: %v, %v", set.Changes, err)
	}
	if _, err := box.Execute(f.Context(), f.script("true", nil)); err == nil {
		f.Error("a command ran after CopyOut, and could have altered the set")
	}
}

func fresh(f *fixture) {
	f.sh("touch left /tmp/left /var/tmp/left /dev/shm/left ~/left $ALBERT_EXCHANGE/left")
	f.refuses("ls left", "ls /tmp/left", "ls /var/tmp/left", "ls /dev/shm/left", "ls ~/left", "ls $ALBERT_EXCHANGE/left")
}

func sideBySide(f *fixture) {
	spec := sandbox.Spec{Mounts: f.mounts()}
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			var output strings.Builder
			box, err := f.backend.Create(f.Context(), spec)
			if err == nil {
				_, err = box.Execute(f.Context(), f.script(`echo $1 >>shared; cat shared`, &output, fmt.Sprint(i)))
			}
			f.Equal(fmt.Sprint(&output, err), fmt.Sprint(i, "\n <nil>"))
		})
	}
	group.Wait()
}

// Marker is a time for `sleep` by which Running can find it.
func Marker() string { return fmt.Sprintf("600.%d", rand.Uint32()) }

// sleepers counts, from inside, the processes that sleep for $1. The host sees
// none of a sandbox that has a kernel of its own.
const sleepers = `sleepers() { grep -las "^sleep.$1" /proc/[0-9]*/cmdline | wc -l; }
two_asleep() { until [ $(sleepers $1) = 2 ]; do :; done; }
`

func background(f *fixture) {
	box, marker := f.create(), Marker()
	f.in(box, sleepers+`setsid sleep $1 & (sleep $1 &); two_asleep $1`, marker)
	f.Equal(fmt.Sprint(Running(marker)), "0")
	f.Equal(f.in(box, sleepers+"sleepers $1", marker), "0")
}

func sharesKernel(box sandbox.Sandbox) bool {
	_, nested := box.(sandbox.Nested)
	_, imaged := box.(sandbox.Imaged)
	return !nested && !imaged
}

// spoke notes that a command has printed something.
type spoke struct{ atomic.Bool }

func (s *spoke) Write(data []byte) (int, error) {
	s.Store(true)
	return len(data), nil
}

func killsTree(f *fixture, stop func(box sandbox.Sandbox, cancel func())) {
	box, marker := f.create(), Marker()
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	var ready spoke
	command := f.script(sleepers+"echo half >done; trap '' TERM HUP; setsid sleep $1 & sleep $1 & two_asleep $1; echo ready; wait", &ready, marker)
	command.Stderr = nil
	result := make(chan error, 1)
	go func() {
		_, err := box.Execute(ctx, command)
		result <- err
	}()
	Eventually(f, "the command runs", ready.Load)
	if sharesKernel(box) {
		f.Equal(fmt.Sprint(Running(marker)), "3") // with the shell; or finding none afterwards would prove nothing
	}
	stop(box, cancel)
	err := <-result
	if _, timedOut := errors.AsType[*sandbox.LimitError](err); err == nil || timedOut || ctx.Err() != nil && !errors.Is(err, context.Canceled) {
		f.Errorf("Execute returned %v", err)
	}
	f.Equal(fmt.Sprint(Running(marker)), "0")
	if _, err := box.CopyOut(); err == nil {
		f.Error("a stopped command's changes came back")
	}
}

func missingWorkspace(f *fixture) {
	mounts := f.mounts()
	f.Must(os.Remove(f.work))
	for _, swapped := range []bool{false, true} {
		if swapped {
			f.Must(os.Symlink(f.albert, f.work))
		}
		_, err := f.backend.Create(f.Context(), sandbox.Spec{Mounts: mounts})
		if err == nil || !strings.Contains(err.Error(), f.home) {
			f.Errorf("swapped for a link: %v; error: %v", swapped, err)
		}
	}
}
