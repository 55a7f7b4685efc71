package dispatch_test

import (
	"fmt"
	"slices"
	"testing"

	"albert/api"
	"albert/internal/change"
	"albert/internal/dispatch"
)

func TestManyFilesAreSummedUpInAFewGroups(t *testing.T) {
	many := func(pattern string) (files []change.File) {
		for i := range 3000 {
			files = append(files, change.File{Path: fmt.Sprintf(pattern, i), Kind: "added"})
		}
		return files
	}
	lost := change.File{Path: "/w/thesis.txt", Kind: "deleted"}
	for pattern, folder := range map[string]string{"/w/.venv/%d/x": "/w/.venv", "/w/%d": "/w", "/other/%d": "/other"} {
		want := []api.FileGroup{{Path: folder, Kind: "added", Count: 3000}, {Path: lost.Path, Kind: "deleted", Count: 1}}
		if got := dispatch.GroupedFiles(append(many(pattern), lost)); !slices.Equal(got, want) {
			t.Errorf("%s gave %+v", pattern, got)
		}
	}
	if got := dispatch.GroupedFiles(many("/w/%d")[:10]); got != nil {
		t.Errorf("a short list gave %+v", got)
	}
}
