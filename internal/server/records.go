package server

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strconv"

	"albert/api"
	"albert/internal/audit"
)

func (s *Server) recordRoutes(mux *http.ServeMux) {
	Handle(mux, api.GetStatus, s.status)
	Handle(mux, api.SearchAudit, s.searchAudit)
	Handle(mux, api.ShowAudit, s.showAudit)
	List(mux, api.VerifyAudit, s.verifyAudit)
	List(mux, api.GetUsage, s.usage)
	List(mux, api.ListAlerts, s.Dispatcher.Alerts.List)
	Act(mux, api.DismissAlert, func(alert api.Ref) error { return s.Dispatcher.Alerts.Dismiss(alert.ID) })
}

func (s *Server) record(kind, summary string, detail any) error {
	_, err := s.Dispatcher.Audit.Append(audit.Entry{Kind: kind, Summary: summary}, detail)
	return err
}

// recorded carries out an operation of the owner's, once its intent is on disk.
func (s *Server) recorded(kind, summary string, detail any, effect func() error) error {
	return s.Dispatcher.Audit.Around(audit.Entry{Kind: kind, Summary: s.Dispatcher.Scrub(summary)}, detail, effect)
}

func (s *Server) status(ctx context.Context, _ api.None) (api.Status, error) {
	if !isOwner(ctx) {
		return api.Status{Started: s.Started}, nil
	}
	d, config := s.Dispatcher, s.Sealed.Config
	proposals, unlisted := d.Journal.Waiting()
	alerts, err := d.Alerts.List()
	tools, unread := s.programs.Waiting()
	return api.Status{
		Started: s.Started, PID: os.Getpid(),
		Provider: config.Provider, Model: config.Model, Sandbox: config.Sandbox, Workspaces: s.Agent.Workspaces,
		Approvals: len(d.Desk.List()), Proposals: proposals, Alerts: len(alerts), Tools: len(tools), Warnings: s.Sealed.Unsealed(),
		Landing: d.Journal.Progress(),
	}, errors.Join(unlisted, unread, err)
}

func (s *Server) searchAudit(_ context.Context, query api.AuditQuery) (api.AuditPage, error) {
	if query.Before < 0 || query.Limit < 0 || query.Limit > maxPage {
		return api.AuditPage{}, api.Invalid("before must not be negative, and limit must be from 0 to %d", maxPage)
	}
	entries, next, err := s.Dispatcher.Audit.Search(audit.Query(query))
	return api.AuditPage{Entries: convert(entries, publicEntry), Next: next}, err
}

func (s *Server) showAudit(_ context.Context, ref api.Ref) (api.AuditEntry, error) {
	seq, notNumber := strconv.ParseInt(ref.ID, 10, 64)
	record, err := s.Dispatcher.Audit.Get(seq)
	if notNumber != nil || errors.Is(err, audit.ErrNotFound) {
		return api.AuditEntry{}, api.NotFound("the audit log has no entry %q; `albert audit list` shows their numbers", ref.ID)
	}
	entry := publicEntry(record.Entry)
	entry.Detail = record.Detail
	return entry, err
}

func publicEntry(e audit.Entry) api.AuditEntry {
	return api.AuditEntry{
		ID: strconv.FormatInt(e.Seq, 10), Time: e.Time, Kind: e.Kind, Conversation: e.Conversation, Turn: e.Turn,
		Call: e.Call, Tool: e.Tool, Verdict: e.Verdict, Rule: e.Rule, Outcome: e.Outcome, Summary: e.Summary,
	}
}

func (s *Server) verifyAudit() (api.Verification, error) {
	entries, problem := s.Dispatcher.Audit.Verify()
	result := api.Verification{Intact: problem == nil, Entries: entries}
	if problem != nil {
		result.Problem = problem.Error()
	}
	return result, nil
}

func (s *Server) usage() (api.Usage, error) {
	days, unlisted := s.Meter.Days()
	today, err := s.Meter.Today()
	undoBytes, undoQuota := s.Dispatcher.Journal.Usage()
	return api.Usage{Days: days, Today: today, Budget: s.Meter.Budget, UndoBytes: undoBytes, UndoQuota: undoQuota}, errors.Join(unlisted, err)
}
