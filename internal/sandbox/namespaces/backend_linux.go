package namespaces

import (
	"context"
	"os"
	"sync"
	"time"

	"albert/internal/change"
	"albert/internal/guest"
	"albert/internal/sandbox"
)

const (
	// spareDelay lets a short command's step finish before the next guest's start competes with it.
	spareDelay = 7 * time.Millisecond
	// haste is a pace of calls at which a delayed guest would come too late.
	haste = 3 * spareDelay
	// spareLife is how long a guest waits. Beside a longer pause, starting one costs little.
	spareLife = 10 * time.Second
)

// New returns the back end. It does no work until the first sandbox is made;
// after each it keeps one guest ready for a while. albertHome is absent from
// every sandbox, whatever the mounts say.
func New(albertHome string) sandbox.Backend { return newBackend(albertHome) }

// NewWithoutSpare is New for a caller who makes one sandbox only.
func NewWithoutSpare(albertHome string) sandbox.Backend {
	b := newBackend(albertHome)
	b.noSpare = true
	return b
}

func newBackend(albertHome string) *backend {
	b := &backend{albertHome: albertHome, spareLife: spareLife}
	b.expiry = time.AfterFunc(spareLife, b.dropSpare)
	b.life, b.end = context.WithCancelCause(context.Background())
	return b
}

type backend struct {
	albertHome string
	noSpare    bool
	findRunsc  func() (string, error) // nil on the host's kernel
	life       context.Context        // every guest ends with it
	end        context.CancelCauseFunc
	guests     sync.WaitGroup
	spareLife  time.Duration
	expiry     *time.Timer // drops the spare

	mu       sync.Mutex // guards the fields below, and orders guests.Go before guests.Wait
	spare    *process
	refilled time.Time
}

func (*backend) Name() string { return name }

func (b *backend) Create(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	base, claim, err := plan(spec, b.albertHome)
	if err == nil && b.findRunsc != nil {
		base.Runsc, err = b.findRunsc()
		base.versions = append(base.versions, versionOf(base.Runsc))
	}
	if err != nil {
		return nil, err
	}
	p, err := b.take(ctx, base)
	if err != nil {
		return nil, err
	}
	box := &box{process: p, workspaces: claim.Workspaces, since: change.Now()}
	defer sandbox.EndWith(ctx, 0, p.end)()
	if _, err := p.ask(guest.Request{Claim: &claim}); err != nil {
		p.end(err)
		return nil, err
	}
	if base.Runsc != "" {
		return gVisorBox{box}, nil
	}
	return box, nil
}

// take returns a prepared guest that no one has used: the spare one if it fits.
func (b *backend) take(ctx context.Context, base base) (*process, error) {
	b.mu.Lock()
	p := b.spare
	b.spare = nil
	if p != nil && (p.life.Err() != nil || !p.base.equal(base)) {
		p.end(sandbox.ErrDestroyed)
		p = nil
	}
	if p == nil && b.life.Err() == nil {
		p = b.start(base, 0)
	}
	b.mu.Unlock()
	if p == nil {
		return nil, sandbox.ErrClosed
	}
	b.refill(base) // before the wait, so that for a hasty caller two guests start side by side
	select {
	case <-p.prepared:
		return p, nil
	case <-ctx.Done():
		p.end(sandbox.ErrDestroyed)
		return nil, context.Cause(ctx)
	case <-p.life.Done():
		if b.life.Err() != nil {
			return nil, sandbox.ErrClosed
		}
		return nil, unavailable(os.DirFS("/"), context.Cause(p.life))
	}
}

func (b *backend) refill(base base) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.noSpare || b.spare != nil || b.life.Err() != nil {
		return
	}
	delay := spareDelay
	if time.Since(b.refilled) < haste {
		delay = 0
	}
	b.spare, b.refilled = b.start(base, delay), time.Now()
	b.expiry.Reset(b.spareLife)
}

func (b *backend) dropSpare() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare != nil {
		b.spare.end(sandbox.ErrDestroyed)
	}
}

// start needs b.mu.
func (b *backend) start(base base, delay time.Duration) *process {
	p := newProcess(b.life, base)
	b.guests.Go(func() {
		time.Sleep(delay)
		p.live()
	})
	return p
}

func (b *backend) Close() error {
	b.mu.Lock()
	b.end(sandbox.ErrClosed)
	b.expiry.Stop()
	b.mu.Unlock()
	b.guests.Wait()
	return nil
}
