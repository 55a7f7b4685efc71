package faults

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "albert/internal/alberttest"
)

// killer takes one installation through crash after crash.
type killer struct {
	*Albert
	*orders
	t      *testing.T
	random *rand.Rand
	serve  *traced
	round  int
	// span is how many effects the work had when it last ran to its end.
	span int
	// landed counts the kills that fell inside the work, by what they left.
	landed map[string]int
}

func newKiller(t *testing.T) *killer {
	t.Parallel()
	a := New(t)
	return &killer{Albert: a, orders: takeOrders(a), t: t, random: random(t), landed: map[string]int{}}
}

// repeat plays rounds until enough kills have landed, one of them leaving the
// state named worst. A round names the state that it found, or gives "" if the
// kill fell outside the work. The first round only measures the work.
func (k *killer) repeat(worst string, round func() (state string)) {
	wanted, inside := size(5, 84), 0
	k.serve = trace(k.Albert, nil)
	for ; (inside < wanted || k.landed[worst] == 0) && !k.t.Failed(); k.round++ {
		if k.round > 100+5*wanted {
			k.t.Fatalf("too few of %d kills landed inside the work: %v", k.round, k.landed)
		}
		if state := round(); state != "" {
			inside++
			k.landed[state]++
		}
		k.Run("audit", "verify")
	}
	k.t.Logf("%d of %d kills landed inside: %s", inside, k.round, strings.TrimPrefix(fmt.Sprintf("%#v", k.landed), "map[string]int"))
}

// countdown is fatal at one of the effects that count.
type countdown struct {
	counts      func(effect) bool
	point, seen int
}

func (c *countdown) fatal(e effect) bool {
	if !c.counts(e) {
		return false
	}
	c.seen++
	return c.seen == c.point
}

func anyEffect(effect) bool { return true }

// crash does the work and kills the orchestrator at a random one of the effects
// that count, or else afterwards. It reports whether the work was cut.
func (k *killer) crash(counts func(effect) bool, work func()) bool {
	return k.killDuring(counts, func(fatal func(effect) bool) {
		k.serve.watch(fatal)
		work()
	})
}

func (k *killer) killDuring(counts func(effect) bool, work func(fatal func(effect) bool)) bool {
	c := &countdown{counts: counts, point: -1}
	if k.span > 0 {
		c.point = 1 + k.random.IntN(k.span)
	}
	work(c.fatal)
	k.serve.kill()
	if c.seen != c.point {
		k.span = c.seen
	}
	return c.seen == c.point
}

func (k *killer) revive() { k.serve = trace(k.Albert, nil) }

func (k *killer) name(kind string) string { return fmt.Sprintf("%s-%04d", kind, k.round) }
