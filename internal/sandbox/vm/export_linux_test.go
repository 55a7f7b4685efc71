package vm

import (
	"context"
	"time"

	"albert/internal/sandbox"
	"albert/internal/sandbox/vm/wire"
)

// CreateAt is Create at another time, and with an altered claim.
func CreateAt(ctx context.Context, of sandbox.Backend, spec sandbox.Spec, now time.Time, alter func(*wire.Claim)) (sandbox.Sandbox, error) {
	b, _ := of.(*backend)
	p, err := newPlan(spec, b.albertHome)
	if err != nil {
		return nil, err
	}
	p.now = func() time.Time { return now }
	alter(&p.claim)
	m, _ := b.take(p.memoryMB())
	return claim(ctx, m, p, b.patience)
}
