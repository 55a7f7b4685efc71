package vm

import (
	"context"

	"albert/internal/sandbox"
)

// CreateAs is Create for an owner who is not this process's user.
func CreateAs(ctx context.Context, of sandbox.Backend, spec sandbox.Spec, id int) (sandbox.Sandbox, error) {
	b, _ := of.(*backend)
	p, err := newPlan(spec, b.albertHome)
	if err != nil {
		return nil, err
	}
	p.claim.Owner.UID, p.claim.Owner.GID, p.claim.Owner.Umask = id, id+1, 0o027
	m, _ := b.take(p.memoryMB())
	return claim(ctx, m, p, b.patience)
}
