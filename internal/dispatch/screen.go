package dispatch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"albert/internal/alert"
	"albert/internal/layer"
	"albert/internal/leak"
	"albert/internal/workspace"
)

// maxLookups bounds the credentials of one text that are traced to a file.
// Any beyond it are redacted untraced.
const maxLookups = 16

// Screen readies text that came from files for a model. It removes stored
// secrets, and redacts each credential that a versioned file holds. One that
// the owner has not dismissed also gives a *Stop. The text is safe either way.
func (d *Dispatcher) Screen(conversation string, view *workspace.View, read []layer.Path, text string) (string, error) {
	text = d.Scrub(text)
	findings := leak.Find(text)
	if len(findings) == 0 {
		return text, nil
	}
	var traced []string
	for _, finding := range findings {
		if credential := text[finding.Start:finding.End]; len(traced) < maxLookups && !slices.Contains(traced, credential) {
			traced = append(traced, credential)
		}
	}
	files, reported := view.Versioned(traced, read), map[string]bool{}
	var screened strings.Builder
	var stop error
	copied := 0
	for _, finding := range findings {
		credential := text[finding.Start:finding.End]
		file, versioned := files[credential]
		if versioned && !reported[credential] {
			reported[credential], stop = true, cmp.Or(stop, d.reportCredential(conversation, finding.Kind, file, credential))
		}
		if versioned || !slices.Contains(traced, credential) {
			fmt.Fprintf(&screened, "%s[redacted %s]", text[copied:finding.Start], finding.Kind)
			copied = finding.End
		}
	}
	return screened.String() + text[copied:], stop
}

func (d *Dispatcher) reportCredential(conversation, kind, file, credential string) error {
	reason := fmt.Sprintf("%s holds a credential (%s), and git tracks that file. It was redacted from this result. "+
		"Revoke it and take it out of the file; if it is harmless, dismiss this in `albert alerts`.", file, kind)
	dismissed, err := d.Alerts.Raise(alert.Credential, credential, conversation, reason)
	if err != nil || dismissed {
		return err
	}
	return &Stop{Reason: reason}
}
