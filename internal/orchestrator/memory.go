package orchestrator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"albert/api"
	"albert/internal/alert"
	"albert/internal/conversation"
	"albert/internal/judge"
	"albert/internal/memory"
	"albert/internal/server"
	memorytool "albert/internal/tool/memory"
)

// searchResults is how many matches the owner gets.
const searchResults = 30

func (c *core) memory() *memory.Book {
	if c.book == nil {
		c.book = memory.Open(c.db, c.audit)
		c.book.Settle = c.witness.Settle
	}
	return c.book
}

// memorySnapshot leaves the judge with the constitution alone if the store fails.
func (c *core) memorySnapshot() []string {
	facts, err := c.memory().Snapshot()
	if err != nil {
		c.warn(fmt.Errorf("read memory for the judge: %w", err))
	}
	return facts
}

func (c *core) memoryKeeper() *memorytool.Keeper {
	return &memorytool.Keeper{
		Book: c.memory(), Conversations: conversation.Store{DB: c.db}, Policy: c.dispatcher.Policy, Judge: c.judgeMemories,
	}
}

// judgeMemories asks the judge outside any call. A halt keeps its evidence, and
// ends no conversation: one stored entry could then end them all.
func (c *core) judgeMemories(ctx context.Context, talk, turn string, questions []judge.Question) []judge.Answer {
	d := c.dispatcher
	answers := d.Judge.Decide(ctx, talk, turn, questions)
	if halt := answers[0]; halt.Fault == judge.Halt {
		_, unkept := d.Quarantine(*halt.Evidence)
		_, unraised := d.Alerts.Raise(alert.Judge, "memory", talk, "The judge's replies about a memory kept coming back malformed, "+
			"which may be an attack, so it was not used. `albert-forensics list` gives the evidence.")
		if err := errors.Join(unkept, unraised); err != nil {
			c.warn(err)
		}
	}
	return answers
}

func memoryTools(c *core) (feature, error) {
	book := c.memory()
	c.housekeeping("memory-expiry", 24*time.Hour, book.Tidy)
	return feature{tools: c.memoryKeeper().Tools(), routes: func(_ *server.Server, mux *http.ServeMux) {
		showMemory(mux, book)
		changeMemory(mux, book, c.sealed.Secrets.Scrub)
	}}, nil
}

func showMemory(mux *http.ServeMux, book *memory.Book) {
	server.Handle(mux, api.ListMemories, func(_ context.Context, filter api.MemoryFilter) ([]api.Memory, error) {
		return publicMemories(book.List(filter))
	})
	server.Handle(mux, api.SearchMemory, func(ctx context.Context, in api.MemoryQuery) ([]api.Memory, error) {
		return publicMemories(book.Search(ctx, memory.Query{Text: in.Query, Limit: searchResults}))
	})
	server.Handle(mux, api.ShowMemory, onMemory(book.Get))
}

func changeMemory(mux *http.ServeMux, book *memory.Book, scrub func(string) string) {
	server.Handle(mux, api.AddMemory, func(_ context.Context, in api.NewMemory) (api.Memory, error) {
		return publicMemory(book.Add(memory.Draft{
			Text: scrub(in.Text), Trusted: true, Pending: in.Pending, Origin: memory.Origin{Source: "added by the owner"},
		}))
	})
	server.Handle(mux, api.ImportMemories, func(_ context.Context, in api.MemoryImport) (api.MemoriesImported, error) {
		for i, text := range in.Texts {
			in.Texts[i] = scrub(text)
		}
		return book.Import(scrub(in.Source), in.Texts)
	})
	server.Handle(mux, api.EditMemory, func(_ context.Context, in api.MemoryEdit) (api.Memory, error) {
		return publicMemory(book.Edit(in.ID, scrub(in.Text)))
	})
	server.Handle(mux, api.PromoteMemory, onMemory(book.Promote))
	server.Handle(mux, api.UndoMemory, onMemory(book.Undo))
	server.Act(mux, api.ForgetMemory, func(ref api.Ref) error { return book.Forget(ref.ID) })
}

func onMemory(serve func(id string) (memory.Entry, error)) func(context.Context, api.Ref) (api.Memory, error) {
	return func(_ context.Context, ref api.Ref) (api.Memory, error) { return publicMemory(serve(ref.ID)) }
}

func publicMemory(e memory.Entry, err error) (api.Memory, error) { return e.Public(), err }

func publicMemories(entries []memory.Entry, err error) ([]api.Memory, error) {
	shown := make([]api.Memory, len(entries))
	for i, e := range entries {
		shown[i] = e.Public()
	}
	return shown, err
}
