package jobs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/home/hometest"
)

const day = 24 * time.Hour

func TestEachSlotRunsOnceAcrossDaylightSaving(t *testing.T) {
	for start, want := range map[time.Duration][]string{
		84 * day:  {"25 02:30 run", "26 03:00 run", "27 02:30 run"},
		301 * day: {"28 02:30 run", "29 02:30 run", "30 02:30 run"},
	} {
		inRig(t, func(r *rig) {
			r.jump(start)
			_, err := r.Add(api.NewJob{Name: "job", Cron: "30 2 * * *", Zone: "Europe/Berlin", Prompt: "Go."}, Author{})
			hometest.Must(r.t, err)
			r.pass(3 * day)
			r.wantRecord("job", want...)
			r.wantTurns(3)
		})
	}
}

func TestAfterSleepOnlyTheLatestSlotRunsAndOnlyIfFresh(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 7 * * *")
		r.jump(3*day + 9*time.Hour)
		r.wantRecord("job", "1 07:00 missed x3", "4 07:00 run")
		r.wantTold("job (Tue 2000-01-04 07:00 UTC)", "missed 3 runs, from Sat 2000-01-01 07:00 UTC to Mon 2000-01-03 07:00 UTC")
		r.jump(day + 5*time.Hour)
		r.wantRecord("job", "1 07:00 missed x3", "4 07:00 run", "5 07:00 missed")
		r.wantTold("missed its run of Wed 2000-01-05 07:00 UTC")
		r.wantTurns(1)
	})
}

func TestListingChangesNothing(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 * * * *")
		r.Close()
		r.pass(150 * time.Minute)
		listed, err := r.List()
		if err != nil || listed[0].Next.Hour() != 3 {
			r.t.Fatalf("got %v, %v", listed, err)
		}
		r.wantRecord("job")
		r.start()
		r.wantRecord("job", "1 01:00 missed", "1 02:00 run")
	})
}

func TestAClockThatIsSetBackRepeatsNoSlot(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 * * * *")
		r.pass(5 * time.Hour)
		r.jump(-10 * time.Minute)
		r.pass(20 * time.Minute)
		r.jump(-5 * time.Hour)
		r.pass(5 * time.Hour)
		r.wantTurns(5)
		r.pass(time.Hour)
		r.wantTurns(6)
	})
}

func TestAClockThatWasYearsAheadDoesNotStallAJob(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 7 * * *")
		r.jump(3650 * day)
		r.jump(-3650 * day)
		r.pass(2 * day)
		r.wantRecord("job", "1 07:00 missed x3650", "1 07:00 run", "2 07:00 run")
	})
}

func TestRunsNeverOverlapAndAreStoppedAtTheLimit(t *testing.T) {
	inRig(t, func(r *rig) {
		r.takes = time.Hour
		r.add("*/12 * * * *")
		r.pass(41 * time.Minute)
		r.wantTurns(1)
		_, err := r.RunNow(r.t.Context(), "job")
		hometest.WantError(r.t, err, "under way")
		r.pass(time.Minute)
		r.wantRecord("job", "1 00:12 failed", "1 00:24 missed", "1 00:36 running")
		hometest.Must(r.t, r.Remove("job"))
		r.pass(time.Second)
		if turn, _ := r.Turn(r.origins[1].Turn); turn.State != api.TurnStopped {
			r.t.Errorf("the removed job's turn is %s", turn.State)
		}
		r.wantTold("failed", "missed")
	})
}

func TestManyJobsAtOnceTakeTurns(t *testing.T) {
	inRig(t, func(r *rig) {
		r.takes = time.Minute
		for i := range 30 {
			_, err := r.Add(api.NewJob{Name: fmt.Sprint("job", i), Cron: "0 1 * * *", Zone: "UTC", Prompt: "Go."}, Author{})
			hometest.Must(r.t, err)
		}
		r.pass(time.Hour)
		r.wantTurns(maxRunning)
		r.pass(time.Hour)
		r.wantTurns(30)
	})
}

func TestARunIsRetriedOnlyIfNothingCanBeDoubled(t *testing.T) {
	for name, tc := range map[string]struct {
		state api.TurnState
		call  api.Call
		want  string
	}{
		"only read":       {api.TurnFailed, api.Call{Tier: 1, Outcome: api.Done}, "failed x3"},
		"judge away":      {api.TurnStopped, api.Call{Tier: 3, Outcome: api.Denied, Rule: "judge-unreachable"}, "failed x3"},
		"wrote":           {api.TurnFailed, api.Call{Tier: 2, Outcome: api.Done}, "failed"},
		"may have sent":   {api.TurnFailed, api.Call{Tier: 3, Outcome: api.Unknown}, "failed"},
		"ran, not kept":   {api.TurnFailed, api.Call{Tier: 3, Outcome: api.Denied, Rule: "protected-path"}, "failed"},
		"stopped by hand": {api.TurnStopped, api.Call{Tier: 1, Outcome: api.Done}, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.outcome = api.Turn{State: tc.state, Calls: []api.Call{tc.call}}
				r.add("0 1 * * *")
				r.pass(2 * time.Hour)
				r.wantRecord("job", "1 01:00 "+tc.want)
				r.wantTold("The job job failed")
			})
		})
	}
}

func TestARetryOutlivesARestartButNotALongSleep(t *testing.T) {
	inRig(t, func(r *rig) {
		r.outcome.State = api.TurnFailed
		r.add("0 1 * * *")
		r.pass(time.Hour)
		r.Close()
		r.outcome.State = api.TurnReplied
		r.start()
		r.pass(time.Minute)
		r.outcome.State = api.TurnFailed
		r.pass(day - time.Minute)
		r.jump(7 * time.Hour)
		r.wantRecord("job", "1 01:00 run x2", "2 01:00 failed")
	})
}

func TestTheBreakerPausesAJobUntilItIsResumed(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 * * * *")
		for _, state := range []api.TurnState{api.TurnStopped, api.TurnStopped, api.TurnReplied, api.TurnStopped, api.TurnStopped} {
			r.outcome.State = state
			r.pass(time.Hour)
		}
		_, err := r.RunNow(r.t.Context(), "job")
		hometest.Must(r.t, err)
		r.told = nil
		r.pass(day)
		r.wantTold("failed 3 times in a row and is paused")
		r.wantTurns(7)
		hometest.Must(r.t, r.Resume("job"))
		r.pass(2 * time.Hour)
		r.wantTold("failed (Sun 2000-01-02 06:00", "failed (Sun 2000-01-02 07:00")
	})
}

func TestAJobSetsItsOwnAttemptsAndBreaker(t *testing.T) {
	for attempts, want := range map[int]string{1: "failed", 5: "failed x5"} {
		inRig(t, func(r *rig) {
			r.outcome.State = api.TurnFailed
			_, err := r.Add(api.NewJob{Name: "job", Cron: "0 * * * *", Zone: "UTC", Prompt: "Go.", Attempts: attempts, PauseAfter: 1}, Author{})
			hometest.Must(r.t, err)
			r.pass(day)
			r.wantRecord("job", "1 01:00 "+want)
			r.wantTold("failed 1 time in a row and is paused")
		})
	}
	for _, job := range []api.NewJob{{Attempts: -1}, {Attempts: maxAttempts + 1}, {PauseAfter: -1}, {PauseAfter: maxPauseAfter + 1}} {
		if job.Name, job.Cron, job.Prompt = "job", "@daily", "Go."; Check(job) == nil {
			t.Errorf("%+v was accepted", job)
		}
	}
}

func TestNoRestartRunsASlotTwiceOrLosesItsNotice(t *testing.T) {
	for name, tc := range map[string]struct {
		meanwhile func(*rig)
		want      string
	}{
		"its turn went on":  {func(*rig) {}, "run"},
		"its turn was cut":  {func(r *rig) { r.turn(r.origins[0].Turn).State = api.TurnFailed }, "failed"},
		"its turn was lost": {func(r *rig) { clear(r.turns) }, "failed"},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(r *rig) {
				r.takes = time.Minute
				r.add("0 1 * * *")
				r.pass(time.Hour)
				r.Close()
				tc.meanwhile(r)
				r.deaf = errors.New("the disk is full")
				r.start()
				r.pass(time.Hour)
				r.Close()
				r.deaf = nil
				r.start()
				r.wantRecord("job", "1 01:00 "+tc.want)
				r.wantTurns(1)
				r.wantTold("01:00")
			})
		})
	}
}

func TestOnlyTheOwnersOwnPromptCountsAsTyped(t *testing.T) {
	inRig(t, func(r *rig) {
		for i, tc := range []struct {
			author   Author
			imported bool
			labels   gate.Labels
		}{{}, {Author{Agent: true}, false, 0}, {Author{true, gate.Private}, false, gate.Private}, {Author{}, true, gate.Untrusted}} {
			job := api.NewJob{Name: fmt.Sprint(i), Cron: "@daily", Zone: "UTC", Prompt: "Go.", Imported: tc.imported, Paused: true}
			_, err := r.Add(job, tc.author)
			hometest.Must(r.t, err)
			_, err = r.RunNow(r.t.Context(), job.Name)
			hometest.Must(r.t, err)
			if got := r.origins[i]; got.Permit.Typed != (i == 0) || got.Labels != tc.labels || got.Channel != gate.Job {
				r.t.Errorf("%+v runs as %+v", tc, got)
			}
		}
		r.pass(2 * day)
		r.wantTurns(4)
	})
}

func TestAnIdleHourNeedsNeitherTheAgentNorTheDatabase(t *testing.T) {
	inRig(t, func(r *rig) {
		r.add("0 7 * * *")
		hometest.Must(r.t, r.Remind("Later.", r.now().Add(day), gate.Terminal))
		r.pass(time.Second)
		hometest.Must(r.t, r.DB.Close()) // any use now warns, which fails the test
		r.pass(time.Hour)
		r.wantTurns(0)
	})
}

func TestRemindersFireOnceWhereTheyWereSet(t *testing.T) {
	inRig(t, func(r *rig) {
		start := r.now()
		for text, from := range map[string]gate.Channel{"Tea.": gate.Terminal, "Call.": gate.Telegram} {
			hometest.Must(r.t, r.Remind(text, start.Add(20*time.Minute), from))
			hometest.Must(r.t, r.Remind(text, start.Add(20*time.Minute), from))
		}
		hometest.Must(r.t, r.Remind("Slept through.", start.Add(time.Hour), gate.Job))
		hometest.Must(r.t, r.Remind("Never mind.", start.Add(time.Minute), gate.Web))
		waiting, _ := r.Reminders()
		hometest.Must(r.t, r.CancelReminder(waiting[0].ID))
		hometest.WantError(r.t, r.CancelReminder(waiting[0].ID), "no reminder")

		fired, err := r.AwaitReminders(r.t.Context(), start)
		if err != nil || len(fired) != 1 || fired[0].Text != "Tea." || r.now().Sub(start) != 20*time.Minute {
			r.t.Fatalf("got %v, %v at %v", fired, err, r.now())
		}
		r.Close()
		r.wantTold("Reminder|Call.|telegram", "Reminder|Tea.|terminal")
		r.pass(10 * time.Hour)
		r.start()
		r.wantTold("Reminder, 9 hours late|Slept through.|")
		r.wantTurns(0)
		for i := range maxReminders {
			hometest.Must(r.t, r.Remind(fmt.Sprint(i), start.Add(day), gate.Web))
		}
		hometest.WantError(r.t, r.Remind("One more.", start.Add(day), gate.Web), "limit")
	})
}

func TestAChoreKeepsItsIntervalAndTellsOfEachStreakOnce(t *testing.T) {
	var broken atomic.Bool
	inRig(t, func(r *rig) {
		r.pass(30 * time.Minute)
		r.Close()
		r.start()
		broken.Store(true)
		r.pass(2 * time.Hour)
		r.wantRecord("sweep", "1 00:00 run", "1 01:00 failed", "1 01:05 failed", "1 01:10 failed", "1 02:10 failed")
		r.wantTold("sweep failed 3 times in a row|it broke")
		broken.Store(false)
		r.jump(30 * day)
		r.jump(-30 * day)
		if runs, _ := r.Runs("sweep"); len(runs) != 7 {
			r.t.Errorf("after two jumps it has %d runs", len(runs))
		}
		hometest.WantError(r.t, r.Remove("sweep"), "system job")
	}, Chore{"sweep", time.Hour, func(context.Context) error {
		if broken.Load() {
			return errors.New("it broke")
		}
		return nil
	}})
}

func TestAChoreThatIsAskedForWaitsForTheOneUnderWay(t *testing.T) {
	var running atomic.Int32
	inRig(t, func(r *rig) {
		r.pass(settling + time.Second)
		if run, err := r.RunNow(r.t.Context(), "sweep"); err != nil || run.State != api.SlotRun {
			r.t.Errorf("got %+v, %v", run, err)
		}
		if runs, _ := r.Runs("sweep"); len(runs) != 2 {
			r.t.Errorf("it has %d runs", len(runs))
		}
	}, Chore{"sweep", time.Hour, func(context.Context) error {
		defer running.Add(-1)
		if running.Add(1) > 1 {
			return errors.New("it runs beside itself")
		}
		time.Sleep(time.Minute)
		return nil
	}})
}

func TestTheRecordIsBounded(t *testing.T) {
	inRig(t, func(r *rig) {
		r.pass(10 * time.Hour)
		var rows int
		if err := r.DB.QueryRow(`SELECT count(*) FROM job_runs`).Scan(&rows); err != nil || rows != keptRuns {
			r.t.Errorf("got %d rows, %v", rows, err)
		}
	}, Chore{"sweep", time.Minute, func(context.Context) error { return nil }})
}

func TestCheck(t *testing.T) {
	for want, edit := range map[string]func(*api.NewJob){
		"never fire":      func(j *api.NewJob) { j.Cron = "0 0 30 2 *" },
		"not a time zone": func(j *api.NewJob) { j.Zone = "Mars/Olympus" },
		"name has":        func(j *api.NewJob) { j.Name = "a\nb" },
		"is empty":        func(j *api.NewJob) { j.Prompt = " " },
		"over the limit":  func(j *api.NewJob) { j.Prompt = strings.Repeat("x", maxPromptChars+1) },
		"cannot go to":    func(j *api.NewJob) { j.Channel = "mail" },
		"not a site":      func(j *api.NewJob) { j.Sites = []string{"*.example.com"} },
		"whole sites":     func(j *api.NewJob) { j.Sites = []string{"example.com/news"} },
		"not one":         func(j *api.NewJob) { j.Recipients = []string{"*@example.com"} },
	} {
		job := api.NewJob{Name: "job", Cron: "@daily", Prompt: "Go."}
		hometest.Must(t, Check(job))
		edit(&job)
		hometest.WantError(t, Check(job), want)
	}
	job, _, err := normalise(api.NewJob{
		Name: "job", Cron: "@daily", Zone: "UTC", Prompt: "Go.", Sites: []string{"HTTPS://Example.com/", "example.com:443", "bücher.test:8443"},
	}, time.Now())
	if got := strings.Join(job.Sites, " "); err != nil || got != "example.com xn--bcher-kva.test:8443" {
		t.Errorf("got %q, %v", got, err)
	}
}
