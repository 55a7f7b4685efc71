package vm

import (
	"context"
	"errors"
	"sync"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/javascript"
)

var (
	errDied = errors.New("the virtual machine died")
	errHung = errors.New("the virtual machine did not finish in time")
)

// New returns the back end, which closes monitor when it is closed. It does no
// work until the first sandbox is made; from then on it keeps one machine ready.
// albertHome is absent from every sandbox, whatever the mounts say.
func New(albertHome string, monitor Monitor) sandbox.Backend {
	b := newBackend(albertHome, monitor)
	if runner, ok := monitor.(javascript.Runner); ok {
		return withScripts{b, runner}
	}
	return b
}

// withScripts is a back end whose monitor also has machines for scripts.
type withScripts struct {
	*backend
	javascript.Runner
}

func newBackend(albertHome string, monitor Monitor) *backend {
	b := &backend{albertHome: albertHome, monitor: monitor, patience: patience{silence: time.Minute, step: 10 * time.Minute}}
	b.life, b.end = context.WithCancelCause(context.Background())
	return b
}

// patience is how long a machine may say nothing, and may take over anything but a command.
type patience struct{ silence, step time.Duration }

type backend struct {
	albertHome string
	monitor    Monitor
	patience   patience
	life       context.Context // every machine ends with it
	end        context.CancelCauseFunc
	machines   sync.WaitGroup

	mu    sync.Mutex // guards spare, and orders machines.Go before machines.Wait
	spare *machine
}

// machine is one guest, from before its start until nothing is left of it.
type machine struct {
	memoryMB int
	// life ends, with the reason, when the machine is to be killed or has died.
	life context.Context
	end  context.CancelCauseFunc
	// started is closed once conn is set; gone, once the machine is.
	started, gone chan struct{}
	conn          Machine
}

func (b *backend) Name() string { return b.monitor.Name() }

func (b *backend) Create(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	plan, err := newPlan(spec, b.albertHome)
	if err != nil {
		return nil, err
	}
	memoryMB := plan.memoryMB()
	for again := false; ; again = true {
		m, wasSpare := b.take(memoryMB)
		if m == nil {
			return nil, sandbox.ErrClosed
		}
		box, err := claim(ctx, m, plan, b.patience)
		if err == nil {
			b.refill(memoryMB)
			return box, nil
		}
		// No command has run yet, so a machine that was lost can be replaced, once.
		lost := errors.Is(err, errDied) || wasSpare && !m.hasStarted()
		if again || !lost || ctx.Err() != nil {
			return nil, err
		}
	}
}

// take returns a machine that no one has used, or nil once the back end is closed.
func (b *backend) take(memoryMB int) (m *machine, wasSpare bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.life.Err() != nil {
		return nil, false
	}
	if m = b.spare; m != nil && m.life.Err() == nil && m.memoryMB == memoryMB {
		b.spare = nil
		return m, true
	}
	return b.start(memoryMB), false
}

func (b *backend) refill(memoryMB int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare != nil && (b.spare.life.Err() != nil || b.spare.memoryMB != memoryMB) {
		b.spare.end(sandbox.ErrDestroyed)
		b.spare = nil
	}
	if b.spare == nil && b.life.Err() == nil {
		b.spare = b.start(memoryMB)
	}
}

// start needs b.mu.
func (b *backend) start(memoryMB int) *machine {
	m := &machine{memoryMB: memoryMB, started: make(chan struct{}), gone: make(chan struct{})}
	m.life, m.end = context.WithCancelCause(b.life)
	b.machines.Go(func() {
		defer close(m.gone)
		var err error
		if m.conn, err = b.monitor.Start(m.life, memoryMB); err != nil {
			m.end(err)
			return
		}
		close(m.started)
		<-m.life.Done()
		_ = m.conn.Close() // whoever waits is told why it had to end
	})
	return m
}

func (m *machine) hasStarted() bool {
	select {
	case <-m.started:
		return true
	default:
		return false
	}
}

// kill returns once the machine is gone, with the first reason that there was.
func (m *machine) kill(reason error) error {
	m.end(reason)
	<-m.gone
	return context.Cause(m.life)
}

func (b *backend) Close() error {
	b.mu.Lock()
	b.end(sandbox.ErrClosed)
	b.mu.Unlock()
	b.machines.Wait()
	return b.monitor.Close()
}
