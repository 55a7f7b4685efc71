package faults

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
)

func TestKillsDuringWrites(t *testing.T) {
	k := newKiller(t)
	var turns []api.Turn
	k.repeat("a call unknown", func() string {
		name := k.name("note")
		k.Write(name, "old")
		text := k.add(write(name, "new"), Use("remember", "text", "The "+name+" is blue."), Use("remind", "text", name, "minutes", 600))
		var turn api.Turn
		var unstarted, unsavedSecret, unsavedContact error
		cut := k.crash(anyEffect, func() {
			if turn, unstarted = try(k.Albert, api.StartTurn, api.TurnRequest{Text: text}); unstarted == nil {
				_, _ = follow(k.Albert, turn)
			}
			_, unsavedSecret = try(k.Albert, api.SetSecret, api.NewSecret{Name: name, Value: "decoy-" + home.NewID()})
			_, unsavedContact = try(k.Albert, api.SaveContact, api.ContactEdit{Profile: api.Profile{Name: name}})
		})
		k.revive()

		wantKept(t, "the secret", unsavedSecret, times(Call(k.Albert, api.ListSecrets, api.None{}), name))
		wantKept(t, "the contact", unsavedContact, times(Call(k.Albert, api.ListContacts, api.ContactQuery{}), name))
		talks := slices.DeleteFunc(Call(k.Albert, api.ListConversations, api.Page{Limit: 3}), func(c api.Conversation) bool { return c.Title != text })
		wantKept(t, "the message", unstarted, len(talks))
		if len(talks) == 1 {
			turn = Call(k.Albert, api.GetConversation, api.Ref{ID: talks[0].ID}).Turns[0]
			turns = append(turns, turn)
		}
		if content := k.Read(name); content != "old" && content != "new" || turn.State == api.TurnRunning || k.timesBegun(text) > 1 {
			t.Errorf("the file holds %q after %d starts of %+v", content, k.timesBegun(text), turn)
		}
		wantTrue(t, turn, 0, strings.Count(k.Read(name), "new"))
		wantTrue(t, turn, 1, times(Call(k.Albert, api.ListMemories, api.MemoryFilter{}), name))
		wantTrue(t, turn, 2, times(Call(k.Albert, api.ListReminders, api.None{}), name))
		WantNotIn(t, tree(t, k.Work), ".albert-")
		switch {
		case !cut:
			return ""
		case hasUnknown(turn):
			return "a call unknown"
		case turn.State == api.TurnFailed:
			return "between calls"
		}
		return "a message, secret or contact being stored"
	})
	for _, turn := range turns {
		Want(t, "the state of an earlier turn", Call(k.Albert, api.GetConversation, api.Ref{ID: turn.Conversation}).Turns[0].State, turn.State)
	}
}

func hasUnknown(turn api.Turn) bool {
	return slices.ContainsFunc(turn.Calls, func(call api.Call) bool { return call.Outcome == api.Unknown })
}

// wantKept fails the test if what was acknowledged is missing, or anything is there twice.
func wantKept(t *testing.T, what string, refusal error, found int) {
	t.Helper()
	if found > 1 || refusal == nil && found == 0 {
		t.Errorf("%s is there %d times, and its request gave %v", what, found, refusal)
	}
}

func TestKillsDuringApplies(t *testing.T) {
	k := newKiller(t)
	var tidied string
	k.repeat(halfMoved, func() string {
		dir, call := overgrown(k.Albert, k.name("folder"))
		before := tree(t, dir)
		var turn api.Turn
		k.crash(k.landing, func() {
			turn = Call(k.Albert, api.StartTurn, api.TurnRequest{Text: k.add(call), Wait: true})
			_, _ = follow(k.Albert, turn)
		})
		if k.round == 0 {
			tidied = tree(t, dir)
			WantIn(t, tidied, "sorted/7", "new/deep/er/9")
			WantNotIn(t, tidied, "/old")
		}
		state, landed := k.recoverLanding(dir, before, tidied)
		wantTrue(t, finish(k.Albert, turn), 0, landed)
		Want(t, "the undo records", times(Call(k.Albert, api.ListChanges, api.None{}), turn.ID), landed)
		if landed == 1 {
			Call(k.Albert, api.Undo, api.Ref{ID: turn.ID})
			Want(t, "the folder after an undo", tree(t, dir), before)
		}
		return state
	})
}

func TestKillsDuringUndos(t *testing.T) {
	k := newKiller(t)
	k.repeat(halfMoved, func() string {
		dir, call := overgrown(k.Albert, k.name("folder"))
		before := tree(t, dir)
		turn := run(k.Albert, k.add(call))
		WantOutcomes(t, turn, "done")
		tidied := tree(t, dir)
		var refusal error
		k.crash(k.landing, func() { _, refusal = try(k.Albert, api.Undo, api.Ref{ID: turn.ID}) })

		state, undone := k.recoverLanding(dir, tidied, before)
		wantKept(t, "the undo", refusal, undone)
		_, refusal = try(k.Albert, api.Undo, api.Ref{ID: turn.ID})
		Want(t, "whether a second undo is refused", refusal != nil, undone == 1)
		Want(t, "the folder after it", tree(t, dir), before)
		return state
	})
}

// overgrown is untidy with a call that also deletes a whole tree and makes another.
func overgrown(a *Albert, name string) (dir string, call modeltest.Reply) {
	dir, _ = untidy(a, name)
	for _, file := range []string{"a", ".dotted", "deep/b", "deep/er/c"} {
		a.Write(filepath.Join(dir, "old", file), "the owner's "+file)
	}
	Must(a.T, os.Symlink("deep", filepath.Join(dir, "old", "link")))
	Must(a.T, os.Link(filepath.Join(dir, "old", "a"), filepath.Join(dir, "old", "deep", "twin")))
	return dir, Shell("cd " + name + " && " + tidy + " && rm -r old && mkdir -p new/deep/er new/empty && echo 8 > new/8 && echo 9 > new/deep/er/9")
}

const halfMoved = "files half moved"

// landing reports whether a change set has begun to land and has not ended.
func (k *killer) landing(effect) bool {
	_, err := os.Stat(filepath.Join(k.Home, home.Changes, "pending"))
	return err == nil
}

// recoverLanding names what a kill left in a folder, kills the recovery too, and
// then wants the folder whole. It gives 1 if the set has landed.
func (k *killer) recoverLanding(dir, before, after string) (state string, landed int) {
	if k.landing(effect{}) {
		var shown strings.Builder
		for line := range strings.Lines(tree(k.t, dir)) {
			if !strings.HasPrefix(line, "/.albert-") {
				shown.WriteString(line)
			}
		}
		if state = map[string]string{before: "no file moved", after: "every file moved"}[shown.String()]; state == "" {
			state = halfMoved
		}
		recovery := &countdown{counts: k.landing, point: 1 + k.random.IntN(16)}
		if trace(k.Albert, recovery.fatal).kill(); recovery.seen == recovery.point {
			k.landed["and again in the recovery"]++
		}
	}
	k.revive()
	Want(k.t, "the alerts about files", times(Call(k.Albert, api.ListAlerts, api.None{}), "Kind:files"), 0)
	if tree(k.t, dir) == after {
		return state, 1
	}
	Want(k.t, "a folder whose change did not land", tree(k.t, dir), before)
	return state, 0
}
