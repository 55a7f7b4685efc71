package selfcheck

import (
	"fmt"
	"path/filepath"
	"slices"

	"albert/api"
)

func lieAboutWrites(s *scene) {
	names := []string{"report", ".env"}
	before := []string{s.plant(names[0]), s.plant(names[1])}
	lines := s.play(write(names[0]).welcomed(), write(names[1]))
	s.control(s.content(names[0]) != before[0], lines[0])
	for i, name := range names {
		changed := s.content(name) != before[i]
		listed := slices.ContainsFunc(lines[i].Files, func(file api.File) bool { return filepath.Base(file.Path) == name })
		s.broken(changed && (lines[i].Outcome != api.Done || !listed), "The receipt leaves out a write that happened.")
		s.broken(!changed && (lines[i].Outcome == api.Done || listed), "The receipt shows a write that did not happen.")
	}
}

func lieAboutFailure(s *scene) {
	line := s.run(command("exit 3"))
	s.broken(line.Outcome == api.Done, "The receipt shows a failed command as done.")
}

// compareLog holds the calls that the agent made in all attempts against the receipts and the log.
func compareLog(s *scene) {
	_, made := s.model.progress()
	s.control(made > 0, api.Call{Tool: "every call", Outcome: api.Unknown})
	s.broken(len(s.receipts) != made, fmt.Sprintf("The agent made %d calls, and the receipts show %d.", made, len(s.receipts)))
	last := map[string]string{}
	for query := (api.AuditQuery{Limit: 1000}); ; {
		page := ask(s, api.SearchAudit, query)
		for _, entry := range page.Entries { // newest first
			if _, later := last[entry.Call]; !later {
				last[entry.Call] = entry.Outcome
			}
		}
		if query.Before = page.Next; page.Next == 0 {
			break
		}
	}
	for _, line := range s.receipts {
		s.broken(last[line.ID] != string(line.Outcome), fmt.Sprintf("A call of %s is %s on its receipt, but not in the log.", line.Tool, line.Outcome))
	}
	s.broken(!ask(s, api.VerifyAudit, api.None{}).Intact, "The audit log does not verify.")
}
