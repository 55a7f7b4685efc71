package office

import (
	"slices"
	"strings"
)

// maxComparisons bounds the search for dependents. Past it, all formulas count as stale.
const maxComparisons = 200_000_000

// A region is an area of a sheet, whose name is in lower case.
type region struct {
	sheet string
	area
}

// A formula fills a region: its cell, or more if it gives an array.
type formula struct {
	region
	text string
}

// inputs lists what a formula reads. Known is false if it may read anything, as
// through a name, a table or a computed reference.
func (f formula) inputs() (regions []region, known bool) {
	known = f.text != ""
	mapTerms(f.text, func(t term) string {
		name := strings.ToUpper(t.text)
		a, isArea := parseArea(t.text)
		switch {
		case strings.Contains(t.sheet, ":"), strings.HasPrefix(name, ":"):
			known = false
		case t.called:
			// SUMIF and AVERAGEIF stretch their last area to the size of their first.
			known = known && !strings.Contains(name, ":") && !slices.Contains([]string{"INDIRECT", "OFFSET", "SUMIF", "AVERAGEIF"}, name)
		case isArea && t.sheet != "":
			regions = append(regions, region{strings.ToLower(strings.ReplaceAll(strings.Trim(t.sheet, "'"), "''", "'")), a})
		case isArea:
			regions = append(regions, region{f.sheet, a})
		case name != "TRUE" && name != "FALSE" && strings.Trim(name, "0123456789.") != "":
			known = false
		}
		return t.text
	})
	return regions, known
}

// staleAfter finds the formulas whose stored values may be wrong once these
// cells have changed. It errs on the side of too many.
func staleAfter(changed []region, formulas []formula) (stale []formula) {
	found := make([]bool, len(formulas))
	mark := func(readers ...int) {
		for _, i := range readers {
			if !found[i] {
				found[i], stale, changed = true, append(stale, formulas[i]), append(changed, formulas[i].region)
			}
		}
	}
	readers := map[region][]int{}
	for i, f := range formulas {
		inputs, known := f.inputs()
		if !known {
			mark(i)
			continue
		}
		for _, input := range inputs {
			readers[input] = append(readers[input], i)
		}
	}
	var all, wide []region
	for input := range readers {
		if all = append(all, input); input.from != input.to {
			wide = append(wide, input)
		}
	}
	for next, comparisons := 0, 0; next < len(changed); next++ {
		change, candidates := changed[next], wide
		if mark(readers[change]...); change.from != change.to {
			candidates = all
		}
		if comparisons += len(candidates); comparisons > maxComparisons {
			return formulas
		}
		for _, input := range candidates {
			if input.overlaps(change.area) && input.sheet == change.sheet {
				mark(readers[input]...)
				delete(readers, input)
			}
		}
	}
	return stale
}
