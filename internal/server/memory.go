package server

import (
	"context"
	"net/http"

	"albert/api"
	"albert/internal/memory"
)

// searchResults is how many matches the owner gets.
const searchResults = 30

// ServeMemory adds the routes that show and change what Albert remembers.
func (s *Server) ServeMemory(mux *http.ServeMux, book *memory.Book) {
	showMemory(mux, book)
	changeMemory(mux, book, s.Sealed.Secrets.Scrub)
}

func showMemory(mux *http.ServeMux, book *memory.Book) {
	Handle(mux, api.ListMemories, func(_ context.Context, filter api.MemoryFilter) ([]api.Memory, error) {
		return publicMemories(book.List(filter))
	})
	Handle(mux, api.SearchMemory, func(ctx context.Context, in api.MemoryQuery) ([]api.Memory, error) {
		return publicMemories(book.Search(ctx, memory.Query{Text: in.Query, Limit: searchResults}))
	})
	Handle(mux, api.ShowMemory, onMemory(book.Get))
}

func changeMemory(mux *http.ServeMux, book *memory.Book, scrub func(string) string) {
	Handle(mux, api.AddMemory, func(_ context.Context, in api.NewMemory) (api.Memory, error) {
		return publicMemory(book.Add(memory.Draft{
			Text: scrub(in.Text), Trusted: true, Pending: in.Pending, Origin: memory.Origin{Source: "added by the owner"},
		}))
	})
	Handle(mux, api.ImportMemories, func(_ context.Context, in api.MemoryImport) (api.MemoriesImported, error) {
		for i, text := range in.Texts {
			in.Texts[i] = scrub(text)
		}
		return book.Import(scrub(in.Source), in.Texts)
	})
	Handle(mux, api.EditMemory, func(_ context.Context, in api.MemoryEdit) (api.Memory, error) {
		return publicMemory(book.Edit(in.ID, scrub(in.Text)))
	})
	Handle(mux, api.PromoteMemory, onMemory(book.Promote))
	Handle(mux, api.UndoMemory, onMemory(book.Undo))
	Act(mux, api.ForgetMemory, func(ref api.Ref) error { return book.Forget(ref.ID) })
}

func onMemory(serve func(id string) (memory.Entry, error)) func(context.Context, api.Ref) (api.Memory, error) {
	return func(_ context.Context, ref api.Ref) (api.Memory, error) { return publicMemory(serve(ref.ID)) }
}

func publicMemory(e memory.Entry, err error) (api.Memory, error) { return e.Public(), err }

func publicMemories(entries []memory.Entry, err error) ([]api.Memory, error) {
	return convert(entries, memory.Entry.Public), err
}
