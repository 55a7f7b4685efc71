package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/audit"
	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/terminal"
	"albert/internal/wording"
)

// auditStarted is how a listing words "running": the entry stays so after its call has ended.
const auditStarted = "started"

const checkingAudit = "checking the audit log"

func (a *app) auditCommand() *cobra.Command {
	var query api.AuditQuery
	list := listing[api.AuditEntry]{
		short: "List entries, latest first", example: "albert audit list --outcome denied\nalbert audit list --limit 0 --json",
		batches: func(ctx context.Context, c *client.Client, show func([]api.AuditEntry) error) error {
			return a.searchAudit(ctx, c, query, show)
		},
		empty: "No entries match.", header: "ID TIME KIND TOOL VERDICT OUTCOME SUMMARY",
		row: func(e api.AuditEntry) []string {
			if e.Outcome == string(api.Running) {
				e.Outcome = auditStarted
			}
			return []string{e.ID, when(e.Time), e.Kind, brief(e.Tool), e.Verdict, e.Outcome, brief(e.Summary)}
		},
	}.command(a)
	flags := list.Flags()
	flags.IntVar(&query.Limit, "limit", 200, "list at most `N`; 0 lists all")
	flags.Int64Var(&query.Before, "before", 0, "only entries older than this `ID`")
	flags.StringVar(&query.Kind, "kind", "", "only this `KIND`")
	flags.StringVar(&query.Conversation, "conversation", "", "only the conversation with this `ID`")
	flags.StringVar(&query.Tool, "tool", "", "only this `TOOL`")
	flags.StringVar(&query.Verdict, "verdict", "", "only this `VERDICT`: allow, ask or deny")
	flags.StringVar(&query.Outcome, "outcome", "", "only this `OUTCOME`, such as done or denied")
	flags.StringVar(&query.Text, "text", "", "only entries whose summary holds this `TEXT`")

	show := a.command("show ID", "Print one entry with its decrypted detail, as JSON", "albert audit show 42",
		func(ctx context.Context, c *client.Client, args []string) error {
			entry, err := client.Call(ctx, c, api.ShowAudit, api.Ref{ID: args[0]})
			if err != nil {
				return err
			}
			return a.printJSON(entry)
		})
	jsonFlag(show, new(bool))
	verify := plainCommand("verify", "Check the log for any edit, gap or cut", "albert audit verify", a.verifyAudit)
	return group("audit", "Read and check the log of all that happened", list, show, verify)
}

// searchAudit follows pages, which can be short, until it has query.Limit
// entries. It shows a long listing in batches, so that it never holds the log.
func (a *app) searchAudit(ctx context.Context, c *client.Client, query api.AuditQuery, show func([]api.AuditEntry) error) error {
	const batchSize = 1000
	if query.Outcome == auditStarted {
		query.Outcome = string(api.Running)
	}
	if query.Limit < 0 {
		return errors.New("--limit is negative; give 0 to list all")
	}
	wanted := cmp.Or(query.Limit, math.MaxInt)
	for left := wanted; ; {
		query.Limit = min(left, batchSize)
		batch, err := a.auditBatch(ctx, c, query)
		if err != nil {
			return err
		}
		left, query.Before = left-len(batch.Entries), batch.Next
		if left == 0 && batch.Next != 0 {
			a.warnf("These are the latest %d. For older ones, add --before %d.\n", wanted, batch.Next)
		}
		if err := show(batch.Entries); err != nil || left == 0 || batch.Next == 0 {
			return err
		}
	}
}
func (a *app) auditBatch(ctx context.Context, c *client.Client, query api.AuditQuery) (batch api.AuditPage, err error) {
	var unread atomic.Int64
	defer terminal.NewScreen(a.err).Progress(func() string {
		return "searching the " + wording.Count(int(unread.Load())) + " older entries"
	})()
	for {
		page, err := client.Call(ctx, c, api.SearchAudit, query)
		batch.Entries, batch.Next = append(batch.Entries, page.Entries...), page.Next
		query.Limit, query.Before = query.Limit-len(page.Entries), page.Next
		if err != nil || page.Next == 0 || query.Limit == 0 {
			return batch, err
		}
		unread.Store(page.Next)
	}
}

// verifyAudit starts no orchestrator: one would not start on a broken log or
// seal, and would write to the log that is in question.
func (a *app) verifyAudit(ctx context.Context, _ []string) error {
	c, checkedHere := client.Admin(a.home), errors.New("checked without an orchestrator")
	var local api.Verification
	over := func() {}
	c.Revive = func(context.Context) (err error) {
		over()
		if local, err = a.verifyStoppedAudit(); errors.Is(err, home.ErrLocked) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the audit log could not be checked: %w", err)
		}
		return checkedHere
	}
	if c.Listening(ctx) {
		over = a.working(checkingAudit)
	}
	result, err := client.Call(ctx, c, api.VerifyAudit, api.None{})
	over()
	if errors.Is(err, checkedHere) {
		result, err = local, nil
	}
	if err != nil {
		return err
	}
	if !result.Intact {
		return fmt.Errorf("the audit log is not intact: %s\nKeep a copy of %s, and compare it with a backup",
			strings.TrimSpace(result.Problem), filepath.Join(a.home, home.Audit))
	}
	a.printf("The audit log is intact. Entries: %d.\n", result.Entries)
	return nil
}

func (a *app) verifyStoppedAudit() (api.Verification, error) {
	files, err := setup.Read(a.home)
	if err != nil {
		return api.Verification{}, err
	}
	settings, err := config.Parse(files.Config)
	if err != nil {
		return api.Verification{}, err
	}
	release, err := home.Lock(a.home)
	if err != nil {
		return api.Verification{}, err
	}
	defer release()
	if neverStarted(a.home) {
		return api.Verification{Intact: true}, nil
	}
	secrets, err := secret.Open(secret.Options{Kind: settings.SecretStore, Home: a.home, Passphrase: a.passphrase})
	if err != nil {
		return api.Verification{}, err
	}
	defer a.working(checkingAudit)()
	entries, problem := audit.Verify(filepath.Join(a.home, home.Audit), secrets.Key("audit"))
	result := api.Verification{Intact: problem == nil, Entries: entries}
	if problem != nil {
		result.Problem = problem.Error()
	}
	return result, nil
}

// neverStarted reports whether a home has no log because no orchestrator has
// run in it. The store is made with the log, so a store alone means a lost log.
func neverStarted(dir string) bool {
	return home.Absent(filepath.Join(dir, home.Audit)) && home.Absent(filepath.Join(dir, home.Store))
}
