// Package leak finds credentials in text by their shape. A finding can stop a
// turn, so it reports only shapes that are rarely anything else.
package leak

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Finding is a credential at text[Start:End].
type Finding struct {
	Kind       string
	Start, End int
}

// shape recognises one kind of credential around a literal anchor.
type shape struct {
	kind, anchor string
	// match gets the bounds of the anchor and gives those of the secret. With no
	// secret it gives an empty span, at the place where the search goes on.
	match func(text string, from, to int) (start, end int)
}

// anchors indexes the shapes by the first two bytes of their anchors, so that
// clean text costs one table look-up per byte.
type anchors struct {
	shapes []shape
	slot   [1 << 16]uint8
	groups [][]int
}

var loadAnchors = sync.OnceValue(func() *anchors {
	a := &anchors{shapes: shapes(), groups: [][]int{nil}}
	for i, s := range a.shapes {
		slot := &a.slot[pair(s.anchor, 0)]
		if *slot == 0 {
			*slot = uint8(len(a.groups))
			a.groups = append(a.groups, nil)
		}
		a.groups[*slot] = append(a.groups[*slot], i)
	}
	return a
})

func pair(text string, at int) uint16 { return uint16(text[at])<<8 | uint16(text[at+1]) }

// Find lists the credentials in text, in order and without overlaps. It takes
// linear time.
func Find(text string) []Finding {
	a := loadAnchors()
	var found []Finding
	// resume keeps a shape from reading one long run again for each anchor in it.
	resume := make([]int, len(a.shapes))
	for at := 0; at+1 < len(text); at++ {
		slot := a.slot[pair(text, at)]
		if slot == 0 {
			continue
		}
		for _, i := range a.groups[slot] {
			s := &a.shapes[i]
			if at < resume[i] || !strings.HasPrefix(text[at:], s.anchor) {
				continue
			}
			start, end := s.match(text, at, at+len(s.anchor))
			resume[i] = end
			if start < end {
				found = append(found, Finding{s.kind, start, end})
			}
		}
	}
	return merge(found)
}

func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	merged := found[:0]
	for _, f := range found {
		if last := len(merged) - 1; last >= 0 && f.Start < merged[last].End {
			merged[last].End = max(merged[last].End, f.End)
			continue
		}
		merged = append(merged, f)
	}
	return merged
}
