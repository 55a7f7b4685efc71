package faults

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
	"albert/internal/channel/channeltest"
	"albert/internal/home"
	"albert/internal/model/modeltest"
)

const diskFull = "the disk is full"

// fill leaves that many pages of a small disk free, until free is called.
func fill(t *testing.T, dir string, pages int) (free func()) {
	ballast, err := os.Create(filepath.Join(dir, "ballast"))
	Must(t, err)
	defer ballast.Close()
	for chunk := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(chunk)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("filling the disk gave %v", err)
	}
	info, err := ballast.Stat()
	Must(t, err)
	Must(t, ballast.Truncate(info.Size()-int64(pages*os.Getpagesize())))
	return func() { Must(t, os.Remove(ballast.Name())) }
}

// pinnedBytes is what a disk still spends on deleted files, since something has them open.
func pinnedBytes(t *testing.T, disk string) int64 {
	var usage syscall.Statfs_t
	Must(t, syscall.Statfs(disk, &usage))
	pinned := int64(usage.Blocks-usage.Bfree) * usage.Bsize
	Must(t, filepath.Walk(disk, func(_ string, info os.FileInfo, err error) error {
		if err == nil {
			pinned -= info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	return pinned
}

func onSmallHome(t *testing.T) (a *Albert, disk string) {
	a = At(t, t.TempDir())
	disk = filepath.Join(a.User, "disk")
	mountMemory(t, disk, 16)
	a.Home = filepath.Join(disk, "albert")
	return a.Init(), disk
}

func wantFullOrFine(t *testing.T, what string, err error) {
	t.Helper()
	if err != nil && !strings.Contains(err.Error(), diskFull+";") && !strings.Contains(err.Error(), "free some space") {
		t.Errorf("%s does not say that the disk is full, and what to do: %v", what, err)
	}
}

func TestAFullDiskUnderTheHome(t *testing.T) {
	withOwnMounts(t, func() {
		a, disk := onSmallHome(t)
		box, orders, points := addMailbox(t, a), takeOrders(a), random(t)
		serve := a.Serve()
		dir, call := untidy(a, "sample")
		WantOutcomes(t, run(a, orders.add(call)), "done")
		tidied, states := tree(t, dir), map[string]int{}
		for round := range size(8, 120) {
			restart(a) // empties the write-ahead log, so that the store has to grow
			name := fmt.Sprintf("item-%04d", round)
			dir, call := untidy(a, name)
			before := tree(t, dir)
			text := orders.add(call, Use("remember", "text", "The "+name+" is blue."), Use("remind", "text", name, "minutes", 600), mail(name))
			free := fill(t, disk, size(points.IntN(12)+12*round, round))
			turn, refusal := try(a, api.StartTurn, api.TurnRequest{Text: text, Wait: true})
			if wantFullOrFine(t, "the refusal", refusal); refusal == nil {
				turn = finish(a, turn)
			}
			if turn.Error != "" {
				wantFullOrFine(t, "the turn", errors.New(turn.Error))
			}
			for _, line := range turn.Calls {
				if line.Outcome != api.Done && line.Rule != "turn-ended" {
					wantFullOrFine(t, line.Tool, errors.New(line.Reason))
				}
			}
			free()

			states[fmt.Sprintf("%s with %d done", turn.State, times(turn.Calls, "Outcome:done"))]++
			landed := strings.Count(tree(t, dir), tidied)
			if landed == 0 {
				Want(t, "a folder whose change did not land", tree(t, dir), before)
			}
			for i, found := range []int{
				landed, times(Call(a, api.ListMemories, api.MemoryFilter{}), name),
				times(Call(a, api.ListReminders, api.None{}), name), times(box.Outgoing(), name),
			} {
				wantTrue(t, turn, i, found)
			}
			if refusal == nil {
				stored := Call(a, api.GetConversation, api.Ref{ID: turn.Conversation}).Turns[0]
				Want(t, "the turn when it is read again", fmt.Sprint(stored.State, stored.Error, len(stored.Calls)), fmt.Sprint(turn.State, turn.Error, len(turn.Calls)))
			}
			Want(t, "the next turn", finish(a, Call(a, api.StartTurn, api.TurnRequest{Conversation: turn.Conversation, Text: orders.add()})).State, api.TurnReplied)
			if requests := a.Model.Requests(modeltest.Agent); landed == 1 {
				WantIn(t, string(requests[len(requests)-1].Body), "cd "+name) // or the agent could do it again
			}
		}
		t.Logf("%#v", states)
		Want(t, "whether the disk filled at several points", len(states) > 2, true)
		serve.Stop(syscall.SIGTERM)
		a.Run("audit", "verify")
	})
}

func TestTheOwnersCommandsOnAFullDisk(t *testing.T) {
	withOwnMounts(t, func() {
		a, disk := onSmallHome(t)
		turn := a.Ask(write("plan.md", "x"))
		commands := [][]string{
			{"secret", "set", "TOKEN"}, {"memory", "add", "The door is blue."}, {"contacts", "add", "Bob"},
			{"jobs", "add", "--name", "job", "--cron", "0 0 29 2 *", "Go."}, {"grants", "add", t.TempDir(), "--conversation", turn.Conversation},
			{"config", "set", "steps_per_turn", "40"}, {"undo"}, {"ask", "Hello."},
		}
		refuseAll := func() {
			defer fill(t, disk, 0)()
			for _, command := range commands {
				stdout, stderr, code := a.Start("albert", "decoy-token-1234", command...).End()
				if code == 0 && command[0] == "undo" {
					t.Errorf("%q worked on a full disk", command)
				} else {
					wantFullOrFine(t, command[0], errors.New(stdout+stderr))
				}
			}
		}
		refuseAll()
		a.Serve()
		refuseAll()
		for _, command := range commands {
			a.Feed("decoy-token-1234", command...)
		}
		Want(t, "the contacts", len(List[api.Contact](a, "contacts", "list")), 1)
		a.Run("audit", "verify")
	})
}

func TestTheOwnerCanMakeRoomOnAFullDisk(t *testing.T) {
	withOwnMounts(t, func() {
		a, disk := onSmallHome(t)
		letter := strings.Repeat("Dear Bob\n", 20_000)
		proposal := a.Ask(write(filepath.Join(a.User, "letter"), letter)).Calls[0].Proposal
		built := a.Write(filepath.Join(a.Home, home.Cache, "build", "abandoned", "output"), letter)
		a.Serve()
		onAFullDisk := func(command ...string) {
			defer fill(t, disk, 0)()
			a.Until("the log's last page is full too", func() bool {
				_, err := try(a, api.Undo, api.Ref{})
				return strings.Contains(err.Error(), diskFull)
			})
			a.Start("albert", "", command...).End() // what it freed tells how it went
		}
		onAFullDisk("proposals", "discard", proposal)
		Want(t, "the proposals", len(Call(a, api.ListProposals, api.None{})), 0)
		WantIn(t, a.Run("audit", "list", "--kind", "proposal"), "discarded "+proposal)
		onAFullDisk("jobs", "run", "cache-cleanup")
		Want(t, "whether the old cache is gone", a.Read(built) == Absent, true)
		a.Run("audit", "verify")
	})
}

func TestAPhoneAndAJobAreAnsweredOnceWhenAFullDiskHasRoomAgain(t *testing.T) {
	withOwnMounts(t, func() {
		a, disk := onSmallHome(t)
		phone := channeltest.NewTelegram(a).Add()
		a.Serve()
		phone.Pair()
		Call(a, api.AddJob, api.NewJob{Name: "briefing", Cron: "0 0 29 2 *", Prompt: "Brief me."})
		filled := make(chan func(), 1)
		// A send that is not yet ticked off would be stuck too, and pass for the step that is meant.
		settle := func() {
			a.Until("the channel is idle", func() bool {
				state := Call(a, api.ListChannels, api.None{})[0]
				return state.Unsent == 0 && state.Problem == ""
			})
		}
		fillInTheNextTurn := func() {
			settle()
			a.Model.Handle(modeltest.Agent, func(modeltest.Request) modeltest.Reply {
				a.Model.Handle(modeltest.Agent, nil)
				filled <- fill(t, disk, 0)
				return modeltest.Reply{Text: "Noted."}
			})
		}
		freeOnceNoticed := func(free func()) {
			a.Until("the channel says why it is stuck", func() bool { return times(Call(a, api.ListChannels, api.None{}), diskFull) == 1 })
			free()
		}

		settle()
		free := fill(t, disk, 0)
		phone.Say("Before it is stored.")
		freeOnceNoticed(free)
		phone.Expect("Receipt")

		fillInTheNextTurn()
		phone.Say("In the middle of the turn.")
		freeOnceNoticed(<-filled)
		phone.Expect(diskFull)

		fillInTheNextTurn()
		_, _ = try(a, api.RunJob, api.Ref{ID: "briefing"}) // the phone tells
		(<-filled)()
		phone.Expect("The job briefing failed")

		settle()
		once := sync.OnceFunc(func() { filled <- fill(t, disk, 0) })
		phone.Fail("sendMessage", func(_ http.ResponseWriter, _ *http.Request, body string) bool {
			if strings.Contains(body, "Sent as the disk fills.") {
				once()
			}
			return false
		})
		a.Model.Script(modeltest.Reply{Text: "Sent as the disk fills."})
		phone.Say("As the answer goes out.")
		freeOnceNoticed(<-filled)
		phone.Expect("Sent as the disk fills.")
		phone.Expect("Receipt")
		Want(t, "the copies of that answer", strings.Count(channeltest.Texts(phone.Messages()), "Sent as the disk fills."), 1)
		a.Run("audit", "verify")
	})
}

func TestAFullDiskUnderTheWorkspace(t *testing.T) {
	withOwnMounts(t, func() {
		a := At(t, t.TempDir())
		mountMemory(t, a.Work, 4)
		orders := takeOrders(a.Init())
		a.Serve()
		dir, call := untidy(a, "folder")
		before := tree(t, dir)
		// tryWithMoreRoom gives the work one more page each time, until it is done.
		tryWithMoreRoom := func(work func() error) {
			was := tree(t, a.Work)
			for pages := 0; pages < 20; pages++ {
				a.Until("the last sandbox has let go of its files", func() bool { return pinnedBytes(t, a.Work) == 0 })
				free := fill(t, a.Work, pages)
				err := work()
				if free(); err == nil {
					Want(t, "whether it failed at several points first", pages > 1, true)
					return
				}
				wantFullOrFine(t, "the failure", err)
				Want(t, "the workspace", tree(t, a.Work), was)
			}
			t.Fatal("it never worked")
		}
		tryWithMoreRoom(func() error {
			if line := run(a, orders.add(call)).Calls[0]; line.Outcome != api.Done {
				return errors.New(line.Reason)
			}
			return nil
		})
		tryWithMoreRoom(func() error {
			_, err := try(a, api.Undo, api.Ref{})
			return err
		})
		Want(t, "the folder after the undo", tree(t, dir), before)
		a.Run("audit", "verify")
	})
}
