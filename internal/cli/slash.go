package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"albert/api"
	"albert/client"
	"albert/internal/wording"
)

const chatHelp = `/new          start a new conversation
/resume [N]   list recent conversations, or reopen one by number or id
/undo [TURN]  undo the last turn that changed files, or the named one
/help         show this
/exit         leave (or Ctrl-D)

Enter sends. Alt-Enter, or \ and then Enter, starts a new line.
Up and Down go through your messages. Ctrl-C stops the running turn.`

// errLeave ends the chat.
var errLeave = errors.New("leave the chat")

// handle runs a chat command, or sends the text to the agent.
func (s *chatSession) handle(ctx context.Context, text string) error {
	name, argument, _ := strings.Cut(strings.TrimSpace(text), " ")
	argument = strings.TrimSpace(argument)
	switch {
	case name == "":
		return nil
	case argument == "" && (strings.EqualFold(name, "exit") || strings.EqualFold(name, "quit")):
		return errLeave
	case !isCommand(name) || strings.ContainsFunc(argument, unicode.IsSpace):
		return s.send(ctx, text)
	case name == "/exit", name == "/quit":
		return errLeave
	case name == "/help":
		s.printf("%s\n", chatHelp)
		return nil
	case name == "/new" && argument != "":
		return errors.New("/new takes nothing after it; send your message next")
	case name == "/new":
		s.conversation = ""
		s.screen.Hint("This is a new conversation.")
		return nil
	case name == "/undo":
		return s.undo(ctx, s.client, argument)
	case name == "/resume":
		return s.resume(ctx, argument)
	}
	return fmt.Errorf("%s is no command; /help lists them", name)
}

// isCommand tells /undo from a message that starts with a path.
func isCommand(word string) bool {
	name, ok := strings.CutPrefix(word, "/")
	return ok && !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func (s *chatSession) resume(ctx context.Context, choice string) (err error) {
	if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= len(s.offered) {
		return s.reopen(ctx, s.offered[number-1].ID)
	}
	if choice != "" {
		return s.reopen(ctx, choice)
	}
	if s.offered, err = client.Call(ctx, s.client, api.ListConversations, api.Page{Limit: 10}); err != nil {
		return err
	}
	if len(s.offered) == 0 {
		s.screen.Hint("There are no conversations yet.")
		return nil
	}
	number := 0
	table(s.app, "N UPDATED TITLE", s.offered, func(c api.Conversation) []string {
		number++
		return []string{strconv.Itoa(number), when(c.Updated), brief(c.Title)}
	})
	s.screen.Hint("/resume 1 reopens the first.")
	return nil
}

// reopen makes a conversation the current one, and shows how it ended.
func (s *chatSession) reopen(ctx context.Context, id string) error {
	const shown = 3
	transcript, err := client.Call(ctx, s.client, api.GetConversation, api.Ref{ID: id})
	if err != nil {
		return err
	}
	s.conversation = transcript.Conversation.ID
	for _, turn := range transcript.Turns {
		s.console.Remember(turn.Text)
	}
	earlier := max(len(transcript.Turns)-shown, 0)
	if earlier > 0 {
		s.screen.Hint(fmt.Sprintf("%s: albert conversations show %s", wording.Plural(earlier, "earlier turn"), id))
	}
	for _, turn := range transcript.Turns[earlier:] {
		s.screen.Turn(turn)
	}
	if transcript.Conversation.Halted {
		s.screen.Note("Halted", "this conversation cannot go on; /new starts another")
	}
	return nil
}
