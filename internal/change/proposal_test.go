package change

import (
	"os"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

func TestProposalIsFrozen(t *testing.T) {
	f := newFixture(t, "../ref/doc", "draft")
	c := f.write("../ref/doc", "old draft\n")
	c.Open = fileSource(f.at("draft"))
	id := f.apply(c).Proposal.ID
	f.put("draft", "swapped later")
	f.reopen(1 << 20)
	f.equal(hometest.Value(f.History()), "[]")
	f.equal(hometest.Value(f.Proposals())[0].ID, id)
	f.contains(hometest.Value(f.ProposalDiff(id)), "-old ../ref/doc\n+old draft\n")
	f.equal(hometest.Value(f.ApplyProposal(f.view, id)).ID, id)
	f.equal(f.get("../ref/doc"), "old draft\n")
	f.equal(hometest.Value(f.Proposals()), "[]")
	f.fails(ErrNotFound, errorOf(f.ApplyProposal(f.view, id)))
	f.reopen(1 << 20)
	f.equal(hometest.Value(f.Proposals()), "[]")
	f.equal(f.undo("").ID, id)
	f.equal(f.get("../ref/doc"), "old ../ref/doc\n")
}

func TestProposalChecksItsTargetAgain(t *testing.T) {
	f := newFixture(t, "../ref/doc", "../out/d/x")
	stale := f.apply(f.write("../ref/doc", "x")).Proposal.ID
	f.put("../ref/doc", "edited")
	f.fails(ErrConflict, errorOf(f.ApplyProposal(f.view, stale)))
	f.check(f.Discard(stale))
	f.fails(ErrNotFound, f.Discard(stale))

	ids := []string{f.apply(f.write("../out/d/x", "x")).Proposal.ID, f.apply(f.move("../out/d", "d")).Proposal.ID}
	f.layers.Hidden = append(f.layers.Hidden, f.at("../out/d/x"))
	f.declare()
	for _, id := range ids {
		f.fails(ErrRefused, errorOf(f.ApplyProposal(f.view, id)))
	}
}

func TestHiddenProposalIsReadOnlyAndShowsNoSecret(t *testing.T) {
	f := newFixture(t)
	f.put("private/diary", "dear diary\n")
	proposal := f.apply(proposed(f.mkdir("private")), proposed(f.write("private/diary", "suggested\n"))).Proposal
	f.equal(proposal.Appliable, false)
	text := hometest.Value(f.ProposalDiff(proposal.ID))
	f.contains(text, "+suggested\n")
	stored := hometest.Value(os.ReadFile(f.path(f.proposals[0].name())))
	f.equal(strings.Contains(text+string(stored), "dear diary"), false)

	f.check(os.Remove(f.at("private/diary")))
	f.layers.Hidden = nil
	f.declare()
	f.fails(ErrRefused, errorOf(f.ApplyProposal(f.view, proposal.ID)))
}

func TestProposalsCannotFillTheDisk(t *testing.T) {
	f := newFixture(t)
	f.reopen(150_000)
	large := f.write("../out/x", strings.Repeat("\x00", 100_000))
	f.apply(large)
	f.fails(ErrRefused, f.planError(large))
}
