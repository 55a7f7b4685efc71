package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/orchestrator"
	"albert/internal/terminal"
)

func (a *app) chatCommand() *cobra.Command {
	var resume resumption
	cmd := plainCommand("chat", "Talk with Albert in the terminal", "albert chat\nalbert chat --continue",
		func(ctx context.Context, _ []string) error { return a.chat(ctx, resume) })
	cmd.Long = cmd.Short + ".\n\n" + chatHelp
	resume.addFlags(cmd)
	return cmd
}

// chatSession is an open chat.
type chatSession struct {
	*app
	client  *client.Client
	console *terminal.Console
	screen  *terminal.Screen
	// conversation is empty until the first message of a new one.
	conversation string
	// offered is the list that /resume last showed.
	offered []api.Conversation
	// warned holds the warnings that still hold and were shown.
	warned []string
}

func (a *app) chat(ctx context.Context, resume resumption) error {
	if !a.interactive() {
		return a.oneTurn(ctx, "", askOptions{resumption: resume})
	}
	console, err := terminal.Open(a.in, a.out)
	if err != nil {
		console, err = terminal.Open(a.in, a.err)
	}
	if err != nil {
		return errors.New("the chat needs a terminal, in the foreground; for scripts there is `albert ask`")
	}
	defer console.Close()
	began := time.Now()
	c, release, err := a.connectWith(ctx, orchestrator.Options{Web: true})
	if err != nil {
		return err
	}
	defer release()
	restore, err := console.Hold()
	if err != nil {
		return err
	}
	defer restore()
	// A Ctrl-C between a turn and the prompt must not end the chat.
	stray := make(chan os.Signal, 1)
	signal.Notify(stray, os.Interrupt)
	defer signal.Stop(stray)
	listening, deafen := context.WithCancel(ctx)
	defer deafen()
	console.Remarks = a.firedReminders(listening, began)
	s := &chatSession{app: a, client: c, console: console, screen: terminal.NewScreen(a.out)}
	if err := s.begin(ctx, resume); err != nil {
		return err
	}
	return s.loop(ctx)
}

func (s *chatSession) begin(ctx context.Context, resume resumption) error {
	status, err := client.Call(ctx, s.client, api.GetStatus, api.None{})
	if err != nil {
		return err
	}
	s.screen.Hint(fmt.Sprintf("Albert, on %s, in %s. /help lists the commands.", status.Model, strings.Join(status.Workspaces, ", ")))
	s.warnOnce(status.Warnings)
	for _, remark := range waiting(status) {
		s.screen.Note("Waiting", remark)
	}
	s.printf("\n")
	id, err := resume.find(ctx, s.client)
	if err != nil || id == "" {
		return err
	}
	return s.reopen(ctx, id)
}

func (s *chatSession) warnOnce(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(s.warned, warning) {
			s.screen.Note("Warning", warning)
		}
	}
	s.warned = warnings
}

func (s *chatSession) loop(ctx context.Context) error {
	terminated, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	for {
		text, err := s.console.ReadMessage(terminated)
		switch {
		case errors.Is(err, terminal.ErrInterrupted):
			if text == "" {
				s.screen.Hint("To leave, press Ctrl-D or type /exit.")
			}
			continue
		case err == nil:
			err = s.handle(ctx, text)
		case errors.Is(err, io.EOF):
			err = errLeave
		case terminated.Err() == nil:
			return err
		}
		if errors.Is(err, errLeave) || terminated.Err() != nil {
			if s.conversation != "" {
				s.screen.Hint("To go on later: albert chat --conversation " + s.conversation)
			}
			return nil
		}
		if err != nil {
			s.screen.Note("Error", strings.ReplaceAll(err.Error(), "\n", " "))
		}
		s.printf("\n")
	}
}

func (s *chatSession) send(ctx context.Context, text string) error {
	// Taking over from a server that has gone can ask for a passphrase, which the view would draw over.
	if !s.client.Listening(ctx) {
		if err := s.client.Revive(ctx); err != nil {
			return unsent(err)
		}
	}
	// The turn reports any failure. A restart must not hold the message up where Ctrl-C cannot reach it.
	glance, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if status, err := client.Call(glance, s.client, api.GetStatus, api.None{}); err == nil {
		s.warnOnce(status.Warnings)
	}
	f := &follower{app: s.app, client: s.client, console: s.console, view: terminal.NewView(s.screen)}
	turn, err := f.run(ctx, api.TurnRequest{Conversation: s.conversation, Text: text, Wait: true})
	if turn.ID == "" && !errors.Is(err, terminal.ErrInterrupted) {
		return unsent(err)
	}
	if turn.ID != "" {
		s.conversation = turn.Conversation
	}
	switch {
	case ended(turn):
		f.view.Finish(turn)
		if err != nil && turn.State == api.TurnStopped {
			s.screen.Hint("Stopped.")
			return nil
		}
		return unfinished(turn)
	case errors.Is(err, terminal.ErrInterrupted):
		s.screen.Hint("You left the turn before it ended. /resume shows what came of it.")
		return nil
	}
	return err
}

func unsent(err error) error { return fmt.Errorf("%w (the up key brings your message back)", err) }
