package cli

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/home"
	"albert/internal/home/hometest"
	"albert/internal/secret"
)

func TestALongAuditListingIsOneArrayOrOneTable(t *testing.T) {
	o := newOwner(t)
	const count = 2000 // whole batches, so that the last one is empty
	secrets := hometest.Value(secret.Open(secret.Options{Kind: "file", Home: o.home}))
	log := hometest.Value(audit.Open(filepath.Join(o.home, home.Audit), secrets.Key("audit")))
	hometest.Value(log.Append(audit.Entry{Kind: "other"}, nil))
	for i := range count {
		hometest.Value(log.Append(audit.Entry{Kind: "filler", Summary: strconv.Itoa(count - 1 - i)}, nil))
	}
	hometest.Must(t, log.Close())

	for limit, want := range map[string]int{"0": count, "1001": 1001} {
		entries := decoded[[]api.AuditEntry](o, o.run("audit", "list", "--kind", "filler", "--limit", limit, "--json"))
		for i, entry := range entries {
			if entry.Summary != strconv.Itoa(i) {
				t.Fatalf("entry %d is %+v", i, entry)
			}
		}
		if len(entries) != want {
			t.Errorf("--limit %s lists %d entries", limit, len(entries))
		}
	}
	if table := o.run("audit", "list", "--kind", "filler", "--limit", "0"); strings.Count(table, "\n") != count+1 || strings.Count(table, "SUMMARY") != 1 {
		t.Errorf("the table has %d lines: %.500s", strings.Count(table, "\n"), table)
	}
	o.holds(o.run("audit", "list", "--kind", "absent"), "No entries match.")
	o.holds(o.run("audit", "list", "--kind", "absent", "--json"), "[]\n")
}
