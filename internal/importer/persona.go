package importer

import (
	"errors"
	"strings"

	"albert/internal/visible"
)

const (
	personaHeading = "Imported from OpenClaw. Where it differs from the above, this holds:"
	// maxPersonaBytes is what the agent reads of persona.md.
	maxPersonaBytes = 64 << 10
)

func (r *reading) readPersona() {
	for _, name := range []string{"IDENTITY.md", "SOUL.md"} {
		switch text := strings.TrimSpace(r.text(r.workspace, name)); {
		case r.settings.holdsKey(text):
			r.LeaveOut(name, hasKey)
		case text != "":
			// The model must get no character that the owner was not shown.
			r.Persona += "\n" + visible.Prose(text) + "\n"
		}
	}
}

// JoinPersona puts an imported persona after the present one, which it keeps whole.
func JoinPersona(present, imported string) (string, error) {
	if strings.Contains(present, personaHeading) || strings.Contains(present, strings.TrimSpace(imported)) {
		return "", errors.New("persona.md has an imported part already")
	}
	joined := strings.TrimRight(present, "\n") + "\n\n" + personaHeading + "\n" + imported
	if len(joined) > maxPersonaBytes {
		return "", errors.New("persona.md would be over 64 KiB; copy the parts that matter")
	}
	return joined, nil
}
