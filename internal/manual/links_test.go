package manual

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS("../..")

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, name := range append(manual(t), "README.md", "CHANGELOG.md") {
		for _, link := range brokenLinks(t, repository, name) {
			t.Errorf("%s links to %s, which is not there", name, link)
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	listed := readPage(t, repository, "README.md").links
	for _, name := range manual(t) {
		if !slices.Contains(listed, name) {
			t.Errorf("add %s to the manual's table in README.md", name)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"README.md": {Data: []byte("# The `shell` tool's re-run\n## Limits\n## Limits\n```\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# Top\n[a](#top) [b](../README.md#the-shell-tools-re-run) [c](../README.md#limits-1)\n" +
			"[d](https://example.com/x#y) `[e](code.md)`\n" +
			"[f](#gone) [g](gone.md) ![h](gone.png) [i](../README.md#comment)\n")},
	}
	want := []string{"#gone", "gone.md", "gone.png", "../README.md#comment"}
	if got := brokenLinks(t, files, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("broken links = %q, want %q", got, want)
	}
}

func manual(t *testing.T) []string {
	t.Helper()
	names, err := fs.Glob(repository, "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("found no page of the manual: %v", err)
	}
	return names
}

func brokenLinks(t *testing.T, files fs.FS, name string) []string {
	t.Helper()
	return slices.DeleteFunc(readPage(t, files, name).links, func(link string) bool {
		address, err := url.Parse(link)
		if err != nil {
			return false
		}
		if address.IsAbs() {
			return true
		}
		target := name
		if address.Path != "" {
			target = path.Join(path.Dir(name), address.Path)
		}
		if _, err := fs.Stat(files, target); err != nil {
			return false
		}
		return address.Fragment == "" || slices.Contains(readPage(t, files, target).anchors, address.Fragment)
	})
}

type page struct{ links, anchors []string }

func readPage(t *testing.T, files fs.FS, name string) (p page) {
	t.Helper()
	source, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			p.addAnchor(string(node.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	})
	return p
}

// addAnchor names a heading as GitHub does, which numbers the repeats.
func (p *page) addAnchor(heading string) {
	slug := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-', r == '_', unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
	anchor := slug
	for n := 1; slices.Contains(p.anchors, anchor); n++ {
		anchor = fmt.Sprintf("%s-%d", slug, n)
	}
	p.anchors = append(p.anchors, anchor)
}
