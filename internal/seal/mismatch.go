package seal

import (
	"bytes"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"albert/internal/home"
	"albert/internal/visible"
)

// Mismatch says how the files differ from what was sealed. With a missing or
// forged seal, everything counts as new.
type Mismatch struct {
	// Changed names the files that differ, without the binary.
	Changed []string
	// Diff is a unified diff from the sealed copies, safe to print.
	Diff   string
	Binary bool

	unsealed error
}

// Summary says in one line what does not match.
func (m *Mismatch) Summary() string {
	if m.unsealed != nil {
		return m.unsealed.Error()
	}
	changed := slices.Clone(m.Changed)
	if m.Binary {
		changed = append(changed, "the albert binary")
	}
	return "changed since the last seal: " + strings.Join(changed, ", ")
}

func (m *Mismatch) Error() string {
	if m.unsealed != nil {
		return m.Summary() + "; run `albert seal` to read the files and seal them again"
	}
	return m.Summary() + "\n" + m.Diff + "If you made this change, run `albert seal` to accept it."
}

func compare(sealed, now Files) *Mismatch {
	m := &Mismatch{Binary: sealed.Binary != now.Binary}
	for i, p := range now.parts() {
		if old := *sealed.parts()[i].data; !bytes.Equal(old, *p.data) {
			m.Changed = append(m.Changed, p.name)
			m.Diff += diff(p.name, old, *p.data)
		}
	}
	return m
}

// diff compares the files as Albert reads them, so that new line endings do
// not bury the one line that changed.
func diff(name string, sealed, now []byte) string {
	unified := udiff.Unified("sealed/"+name, name, readable(sealed), readable(now))
	if unified == "" {
		return name + ": only its encoding or line endings changed\n"
	}
	return visible.Text(unified)
}

func readable(data []byte) string {
	if text, err := home.Text(data); err == nil {
		return text
	}
	return string(data)
}
