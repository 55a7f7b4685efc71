package layer

import "testing"

func TestRespelledNamesStillRunUnprompted(t *testing.T) {
	for name, want := range map[string]bool{
		"/w/.vſcode/tasks.json": true, "/w/.proﬁle": true, "/w/.g\u200cit/config": true, "/w/.config/autoﬆart/x": true,
		"/w/.hus\u212ay/pre-commit": true, "/w/straße/café": false,
	} {
		if RunsUnprompted(name) != want {
			t.Errorf("RunsUnprompted(%q) is not %v", name, want)
		}
	}
}
