package constitution

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"albert/internal/wording"
)

// table is a TOML table that knows the lines of its keys. Its getters record
// the block's first mistake and return zero values, so readers need not check.
type table struct {
	*document
	path   string // such as "/rule/0"
	values map[string]any
}

type document struct {
	lines map[string]int // by path
	err   error
}

func decode(b block) (table, error) {
	t := table{document: &document{}}
	if err := toml.Unmarshal([]byte(b.text), &t.values); err != nil {
		row, message := 0, err.Error()
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			row, _ = syntax.Position()
			message = wording.TOML(b.text, syntax)
		}
		return t, errorAt(b.fence+row, "this is not valid TOML: %s", strings.TrimPrefix(message, "toml: "))
	}
	t.lines = keyLines(b)
	return t, nil
}

// keyLines finds the line of each header and key in a valid block.
func keyLines(b block) map[string]int {
	var breaks []int
	for at := range len(b.text) {
		if b.text[at] == '\n' {
			breaks = append(breaks, at)
		}
	}
	lines := map[string]int{"": b.fence}
	counts := map[string]int{}
	section := ""
	var p unstable.Parser
	p.Reset([]byte(b.text))
	for p.NextExpression() {
		expression := p.Expression()
		path, line := "", 0
		if expression.Kind == unstable.KeyValue {
			path = section
		}
		for parts := expression.Key(); parts.Next(); {
			path += "/" + string(parts.Node().Data)
			line = b.fence + 1 + sort.SearchInts(breaks, int(parts.Node().Raw.Offset))
			if lines[path] == 0 {
				lines[path] = line
			}
		}
		if expression.Kind == unstable.ArrayTable {
			counts[path]++
			path = fmt.Sprintf("%s/%d", path, counts[path]-1)
			lines[path] = line
		}
		if expression.Kind != unstable.KeyValue {
			section = path
		}
	}
	return lines
}

// line is where a key stands or, failing that, the nearest table around it.
func (t table) line(key string) int {
	path := t.path + "/" + key
	for t.lines[path] == 0 {
		path = path[:strings.LastIndexByte(path, '/')]
	}
	return t.lines[path]
}

func (t table) fail(key, format string, values ...any) {
	if t.err == nil {
		t.err = errorAt(t.line(key), format, values...)
	}
}

func (t table) has(key string) bool { return t.values[key] != nil }

// only refuses every key but the known ones.
func (t table) only(known ...string) {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if !slices.Contains(known, key) {
			t.fail(key, "unknown key %q; the keys here are %s", key, strings.Join(known, ", "))
		}
	}
}

func (t table) require(keys ...string) {
	for _, key := range keys {
		if !t.has(key) {
			t.fail(key, "%q is missing here; add it", key)
		}
	}
}

// section returns the table written as [key].
func (t table) section(key string) table {
	return table{t.document, t.path + "/" + key, one[map[string]any](t, key, "a section, written ["+key+"]")}
}

// sections returns the tables written as [[key]].
func (t table) sections(key string) []table {
	var tables []table
	for i, values := range many[map[string]any](t, key, "a section, written [["+key+"]]") {
		tables = append(tables, table{t.document, fmt.Sprintf("%s/%s/%d", t.path, key, i), values})
	}
	return tables
}

func (t table) text(key string) string { return one[string](t, key, "text in quotes") }

func (t table) texts(key string) []string {
	return many[string](t, key, "text in quotes, or a list of such texts")
}

func (t table) flag(key string) bool { return one[bool](t, key, "true or false, without quotes") }

func one[T any](t table, key, want string) T {
	value, ok := t.values[key].(T)
	if !ok && t.has(key) {
		t.fail(key, "%q must be %s", key, want)
	}
	return value
}

// many reads one value or a list of them.
func many[T any](t table, key, want string) []T {
	if !t.has(key) {
		return nil
	}
	items, isList := t.values[key].([]any)
	if !isList {
		items = []any{t.values[key]}
	}
	if len(items) == 0 {
		t.fail(key, "%q is an empty list; fill it in or remove it", key)
	}
	var values []T
	for _, item := range items {
		value, ok := item.(T)
		if !ok {
			t.fail(key, "%q must be %s", key, want)
		}
		values = append(values, value)
	}
	return values
}

// choose finds a key's word, in any case, among the options.
func choose[T any](t table, key, word string, options ...T) (chosen T) {
	var words []string
	for _, option := range options {
		if strings.EqualFold(word, fmt.Sprint(option)) {
			return option
		}
		words = append(words, fmt.Sprint(option))
	}
	t.fail(key, "%q cannot be %q; choose from %s", key, word, strings.Join(words, ", "))
	return chosen
}
