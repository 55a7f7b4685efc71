package change

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"albert/internal/home/hometest"
)

func (j *Journal) Proposals() ([]Proposal, error) {
	return ListProposals(j, func(p Proposal) Proposal { return p }).List()
}

func TestAListingReadsOnlyWhatChanged(t *testing.T) {
	f := newFixture(t)
	read := 0
	listing := ListChanges(f.Journal, func(e Entry) string {
		read++
		return fmt.Sprint(e.ID, ":", len(e.Files), ":", e.Undone)
	})
	lists := func(want string, reads int) {
		t.Helper()
		read = 0
		f.equal(hometest.Value(listing.List()), want)
		f.equal(read, reads)
	}
	f.apply(f.write("a", "a"))
	f.origin.Turn = "turn2"
	f.apply(f.write("b", "b"))
	lists("[turn2:1:false turn1:1:false]", 2)
	lists("[turn2:1:false turn1:1:false]", 0)
	f.origin.Turn = "turn1"
	f.apply(f.write("c", "c"))
	lists("[turn1:2:false turn2:1:false]", 1)
	f.undo("turn2")
	lists("[turn1:2:false turn2:1:true]", 1)
}

func TestWaitingLeavesOutWhatCannotBeListed(t *testing.T) {
	f := newFixture(t)
	f.apply(proposed(f.write("a", "a")))
	id := f.apply(proposed(f.write("b", "b"))).Proposal.ID
	f.equal(hometest.Value(f.Waiting()), 2)
	f.check(os.Truncate(f.path(f.proposals[0].name()), 3))
	f.equal(len(hometest.Value(f.Proposals())), 1)
	f.equal(hometest.Value(f.Waiting()), 1)
	f.check(f.Discard(id))
	f.equal(hometest.Value(f.Waiting()), 0)
}

func TestALandingShowsProgressAndHoldsUpNoCount(t *testing.T) {
	f := newFixture(t, "a", "b")
	f.apply(proposed(f.write("c", "c")))
	f.equal(hometest.Value(f.Waiting()), 1)
	var seen []int
	f.try = func(write func() error) error {
		f.equal(hometest.Value(f.Waiting()), 1)
		seen = append(seen, f.Progress())
		return write()
	}
	f.apply(f.write("a", "new"), f.write("b", "new"))
	f.equal(slices.Compact(seen), "[0 16 33 50 66 83 100]")
	f.equal(f.Progress(), 0)
}
