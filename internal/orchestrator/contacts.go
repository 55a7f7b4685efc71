package orchestrator

import (
	"net/http"

	"albert/internal/audit"
	"albert/internal/contacts"
	"albert/internal/server"
	"albert/internal/tool"
	contactstool "albert/internal/tool/contacts"
)

func (c *core) contacts() *contacts.Book {
	return &contacts.Book{DB: c.db, Record: func(summary string, detail any) error {
		return c.audit.Commit(audit.Entry{Kind: "contact", Summary: summary}, detail)
	}}
}

func contactBook(c *core) (feature, error) {
	book := c.contacts()
	return feature{tools: []tool.Tool{contactstool.Tool(book)}, routes: func(_ *server.Server, mux *http.ServeMux) { server.ServeContacts(mux, book) }}, nil
}
