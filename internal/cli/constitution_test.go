package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/home"
	"albert/internal/home/hometest"
)

func TestAFailedEditorLeavesADraftOnlyIfItHoldsWork(t *testing.T) {
	const stale = "the constitution has changed since"
	o := newOwner(t)
	draft := filepath.Join(o.home, "constitution.draft.md")
	editWith := func(editor string) string {
		o.env = []string{"VISUAL=" + editor}
		got := o.pipe(nil, "constitution", "edit")
		o.failed(got, "the editor")
		return got.err
	}
	if editWith("false"); !home.Absent(draft) {
		t.Fatal("an untouched draft was kept")
	}
	editWith(`echo Be kind. >>"$1"; false`)
	if said := editWith("false"); !strings.Contains(said, "unsaved draft") || strings.Contains(said, stale) {
		t.Errorf("with a fresh draft: %s", said)
	}
	hometest.Must(t, os.Chtimes(draft, time.Time{}, time.Unix(1, 0)))
	o.holds(editWith("false"), stale)
}
