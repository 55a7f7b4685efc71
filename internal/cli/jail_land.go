package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"albert/api"
	"albert/client"
	"albert/internal/change"
	"albert/internal/dispatch"
	"albert/internal/jail"
	"albert/internal/terminal"
	"albert/internal/visible"
	"albert/internal/wording"
)

func (a *app) discardRun(id string) error {
	run, err := jail.Claim(a.home, id)
	if err != nil {
		return err
	}
	defer run.Release()
	if err = run.Discard(); err == nil {
		a.printf("Discarded %s.\n", run.ID)
	}
	return err
}

func (a *app) applyRun(ctx context.Context, c *client.Client, id string) error {
	run, err := jail.Claim(a.home, id)
	if err != nil {
		return err
	}
	defer run.Release()
	if a.landRun(ctx, c, run) != nil {
		return errReported
	}
	return nil
}

// reviewConsole finds the terminal even when the program's input was a pipe, or its errors went to a file.
func (a *app) reviewConsole() (*terminal.Console, error) {
	if terminal.Is(a.err) {
		return terminal.Open(a.in, a.err)
	}
	return terminal.Open(a.in, a.out)
}

func (a *app) canReview() bool {
	console, err := a.reviewConsole()
	if err == nil {
		console.Close()
	}
	return err == nil
}

// offerKeptRuns lands nothing unasked: a run that was cut off may be half done.
func (a *app) offerKeptRuns(ctx context.Context, c *client.Client) (kept int, err error) {
	runs := jail.Kept(a.home)
	for _, run := range runs {
		defer run.Release()
	}
	for _, run := range runs {
		if !run.HoldsWork() {
			_ = run.Discard() // the next run tries again
			continue
		}
		kept++
		plan, _ := run.Plan() // landing says what is wrong with it
		a.warnf("The run of %s, `%s`, left work that has not landed.\n", when(plan.Since), brief(plan.Summary))
		if !a.canReview() {
			a.sayKept(run)
		} else if err := a.landRun(ctx, c, run); errors.Is(err, terminal.ErrInterrupted) {
			return kept, err
		}
	}
	return kept, nil
}

func (a *app) sayKept(run *jail.Run) {
	a.warnf("Its work is kept, in %s\n`albert jail --apply %s` offers it again, and `albert jail --discard %[2]s` drops it.\n", visible.Line(run.Work()), run.ID)
}

// landRun says how it went. After an error the work is still kept, unless the owner discarded it.
func (a *app) landRun(ctx context.Context, c *client.Client, run *jail.Run) error {
	line, discard, err := a.reviewRun(ctx, c, run.ID)
	if err != nil {
		a.warnf("albert: %v\n", err)
		a.sayKept(run)
		return err
	}
	landed := line.Outcome == api.Done || line.Outcome == api.Proposed
	if discard && !landed {
		if err := run.Discard(); err != nil {
			a.warnf("albert: the run's folder stays: %v\n", err)
		} else {
			a.warnf("Discarded %s.\n", run.ID)
		}
		return errReported
	}
	if !landed || line.Changed > 0 || len(line.Notes) > 0 {
		line.Remedy = keptRemedy(line)
		terminal.NewScreen(a.err).Call(line)
	}
	if !landed {
		a.sayKept(run)
		return errReported
	}
	if line.Changed > 0 {
		a.warnf("Undo: albert undo %s\n", run.ID)
	}
	if err := run.Discard(); err != nil {
		a.warnf("albert: the run's folder stays: %v\n", err)
	}
	return nil
}

// keptRemedy takes the place of the gate's remedy, which speaks of a conversation.
// One path can hold up the work of hours, so it says how to land the rest.
func keptRemedy(line api.Call) string {
	switch {
	case line.Rule == "protected-path":
		return "To land the rest, delete that path in the kept work, and apply it again."
	case strings.HasPrefix(line.Reason, change.ErrConflict.Error()):
		return "Move your version away to take the program's, or delete that path in the kept work to keep yours. Then apply it again."
	}
	return ""
}

// reviewRun asks for the work to land, and puts its card to the owner meanwhile.
func (a *app) reviewRun(ctx context.Context, c *client.Client, id string) (line api.Call, discard bool, err error) {
	landing, end := context.WithCancel(ctx)
	defer end()
	review, done := a.canReview(), make(chan struct{})
	go func() {
		defer close(done)
		defer end()
		line, err = client.Call(landing, c, jail.LandRoute, jail.Landing{Run: id, Review: review})
	}()
	if review {
		choice, unanswered := a.answerCardOf(landing, c, id)
		if discard = choice.Discard; unanswered != nil && landing.Err() == nil {
			end()
			<-done
			return api.Call{}, false, unanswered
		}
	}
	<-done
	return line, discard, err
}

// answerCardOf waits for a turn's card until ctx ends.
func (a *app) answerCardOf(ctx context.Context, c *client.Client, turn string) (choice terminal.Choice, err error) {
	for {
		cards, err := client.Call(ctx, c, api.ListApprovals, api.None{})
		if err != nil {
			return choice, err
		}
		at := slices.IndexFunc(cards, func(card api.Approval) bool { return card.Turn == turn })
		if at < 0 {
			time.Sleep(20 * time.Millisecond)
			continue
		}
		console, err := a.reviewConsole()
		if err != nil {
			return choice, err
		}
		choice, err = console.AskOfWork(ctx, summedUp(cards[at]))
		console.Close()
		if err != nil {
			return choice, err
		}
		return choice, a.choose(ctx, c, cards[at], choice)
	}
}

// summedUp groups a list of writes that no one would read. Deletions stay whole.
func summedUp(card api.Approval) api.Approval {
	const mostListed = 50
	if len(card.Writes) <= mostListed {
		return card
	}
	var files []change.File
	for _, name := range card.Writes {
		files = append(files, change.File{Path: name})
	}
	card.Writes = nil
	for _, group := range dispatch.GroupedFiles(files) {
		if group.Count > 1 {
			group.Path = wording.Plural(group.Count, "path") + " in " + group.Path
		}
		card.Writes = append(card.Writes, group.Path)
	}
	return card
}
