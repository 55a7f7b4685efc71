package approval

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"albert/api"
	"albert/internal/audit/audittest"
	"albert/internal/gate"
	"albert/internal/store/storetest"
)

func TestAQuestionExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		desk := NewDesk()
		card := Issue(api.Approval{Call: "call"})
		question := desk.Post(card)
		time.Sleep(Lifetime)
		if desk.Answer(api.Answer{ID: card.ID, Approve: true}) == nil {
			t.Error("a late yes was taken")
		}
		if answer, err := question.Wait(t.Context()); answer.Approve || !errors.Is(err, ErrExpired) || len(desk.List()) > 0 {
			t.Errorf("got %+v, %v", answer, err)
		}
	})
}

func TestACardIsBoundToTheContentBehindIt(t *testing.T) {
	first := Issue(api.Approval{Call: "call", Content: "one change set"})
	if Same(first, Issue(api.Approval{Call: "call", Content: "another"})) {
		t.Error("two change sets share an approval")
	}
	if Same(first, Issue(api.Approval{Call: "another", Content: first.Content})) {
		t.Error("two calls share an approval")
	}
	if again := Numbered(Issue(first), 2, 3); !Same(first, again) || again.ID == first.ID {
		t.Error("want the same card under a new id")
	}
}

func TestAGrantLastsAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, log := storetest.Open(t), audittest.Open(t)
		open := func() *Grants {
			grants, err := OpenGrants(db, log, func(string) error { return nil })
			if err != nil {
				t.Fatal(err)
			}
			return grants
		}
		grants := open()
		if _, err := grants.AddFolder(api.FolderGrant{Conversation: "talk", Folder: "/decoy"}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Hour - time.Second)
		if len(grants.Folders("talk")) != 1 || len(open().Folders("talk")) != 1 || len(grants.Folders("other")) != 0 {
			t.Error("the grant should hold for its own conversation alone")
		}
		time.Sleep(time.Second)
		if len(grants.Folders("talk"))+len(open().List()) != 0 {
			t.Error("the grant outlived its hour")
		}
	})
}

func TestAGrantForReadingASiteCoversNoSubmission(t *testing.T) {
	grants, _ := OpenGrants(storetest.Open(t), audittest.Open(t), nil)
	call := gate.Call{Tool: "browser", Effects: gate.Effects{Destinations: []gate.Destination{{Kind: gate.Site, Name: "example.com"}}}}
	if err := grants.AddDestination("talk", "example.com", call); err != nil || len(grants.Destinations("talk", call)) != 1 {
		t.Fatalf("the read is not granted: %v", err)
	}
	if call.Effects.Irreversible = true; len(grants.Destinations("talk", call)) != 0 {
		t.Error("the submission is granted")
	}
}
