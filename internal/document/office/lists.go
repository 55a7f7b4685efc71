package office

import (
	"fmt"
	"strconv"
	"strings"
)

const maxLevels = 9

// lists works out the numbers of clauses and items, which a docx file does not store.
type lists struct {
	instances, definitions map[string]*node
	counts                 map[*node]*[maxLevels]count // by definition
	begun                  map[*node]bool              // by override
}

type count struct {
	value   int
	started bool
}

func newLists(numbering *node) *lists {
	definitions, byStyle := byAttribute(numbering.all("abstractNum"), "abstractNumId"), map[string]*node{}
	for _, definition := range numbering.all("abstractNum") {
		if style := definition.child("styleLink"); style != nil {
			byStyle[style.attribute("val")] = definition
		}
	}
	for id, definition := range definitions {
		// A list in a list style has no levels of its own.
		if shared := byStyle[definition.child("numStyleLink").attribute("val")]; shared != nil {
			definitions[id] = shared
		}
	}
	return &lists{byAttribute(numbering.all("num"), "numId"), definitions, map[*node]*[maxLevels]count{}, map[*node]bool{}}
}

// label counts one more item of a list, and gives what stands before it.
func (l *lists) label(id, depth string) string {
	level, _ := strconv.Atoi(depth)
	instance := l.instances[id]
	definition := l.definitions[instance.child("abstractNumId").attribute("val")]
	if definition == nil || level < 0 || level >= maxLevels {
		return ""
	}
	if l.counts[definition] == nil {
		l.counts[definition] = new([maxLevels]count)
	}
	counts, label, bullet, legal := l.counts[definition], "", false, false
	clear(counts[level+1:])
	for i := level; i >= 0; i-- {
		override := atLevel(instance.all("lvlOverride"), i)
		rule := override.child("lvl")
		if rule == nil {
			rule = atLevel(definition.all("lvl"), i)
		}
		switch restart := override.child("startOverride"); {
		case restart != nil && !l.begun[override]:
			counts[i], l.begun[override] = count{restart.number("val"), true}, true
		case !counts[i].started:
			counts[i] = count{rule.child("start").number("val"), true}
		case i == level:
			counts[i].value++
		}
		style := rule.child("numFmt").attribute("val")
		if i == level {
			label, bullet, legal = rule.child("lvlText").attribute("val"), style == "bullet", isOn(rule.child("isLgl"))
		}
		if legal && style != "decimalZero" { // Section 4.01 of Article IV
			style = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(counts[i].value, style))
	}
	switch {
	case bullet:
		return strings.Repeat("  ", level) + "- "
	case label == "":
		return ""
	}
	return label + " "
}

func isOn(setting *node) bool {
	return setting != nil && (setting.attribute("val") == "" || setting.flag("val"))
}

func atLevel(nodes []*node, level int) *node {
	for _, n := range nodes {
		if n.number("ilvl") == level {
			return n
		}
	}
	return nil
}

func numeral(value int, style string) string {
	text := strconv.Itoa(value)
	switch {
	case style == "none":
		return ""
	case value < 1 || value > 3999:
	case style == "decimalZero":
		text = fmt.Sprintf("%02d", value)
	case strings.HasSuffix(style, "Letter"):
		text = strings.Repeat(string(rune('a'+(value-1)%26)), (value-1)/26+1)
	case strings.HasSuffix(style, "Roman"):
		text = ""
		signs := strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, worth := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text, value = text+strings.Repeat(signs[i], value/worth), value%worth
		}
	}
	if strings.HasPrefix(style, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
