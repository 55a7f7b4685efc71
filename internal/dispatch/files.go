package dispatch

import (
	"path"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/change"
	"albert/internal/layer"
)

const (
	// mostUngrouped is the longest list of files that is still read at a glance.
	mostUngrouped = 10
	mostGroups    = 6
)

// GroupedFiles sums up a long list of changed files in a few lines: by kind
// and, if there are few, by the entries of the folder that holds them all.
func GroupedFiles(files []change.File) []api.FileGroup {
	if len(files) <= mostUngrouped {
		return nil
	}
	root := files[0].Path
	for _, file := range files {
		root = commonFolder(root, file.Path)
	}
	byEntry := groupBy(files, func(name string) string {
		entry, _, _ := strings.Cut(strings.TrimPrefix(name[len(root):], "/"), "/")
		return entry
	})
	if byEntry != nil {
		return byEntry
	}
	return groupBy(files, func(string) string { return "" })
}

// groupBy gives nil if there would be too many groups.
func groupBy(files []change.File, keyOf func(name string) string) (groups []api.FileGroup) {
	var keys [][2]string
	for _, file := range files {
		key := [2]string{file.Kind, keyOf(file.Path)}
		switch at := slices.Index(keys, key); {
		case at >= 0:
			groups[at].Path, groups[at].From = commonFolder(groups[at].Path, file.Path), ""
			groups[at].Count++
		case len(keys) == mostGroups:
			return nil
		default:
			keys, groups = append(keys, key), append(groups, api.FileGroup{Path: file.Path, From: file.From, Kind: file.Kind, Count: 1})
		}
	}
	return groups
}

func commonFolder(folder, name string) string {
	for len(folder) > 1 && !layer.Within(name, folder) {
		folder = path.Dir(folder)
	}
	return folder
}

// maxFilesShown bounds the paths that a line of the receipt lists.
const maxFilesShown = 50

// ShownFiles gives the first of some changed files, as the API lists them.
func ShownFiles(files []change.File) []api.File {
	shown := []api.File{}
	for _, file := range files[:min(len(files), maxFilesShown)] {
		shown = append(shown, api.File(file))
	}
	return shown
}
