package program

import (
	"fmt"
	"strings"
	"testing"

	"albert/api"
)

func TestAnOfferWithAnUnknownTypeIsRefused(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"int"}`: `schema.properties.n has the type "int"; use one of string`,
		`{"items":{"anyOf":[{"type":["null","float"]}]}}`:                    `schema.properties.n.items.anyOf has the type "float"`,
		`{"type":["string","null"]}`:                                         "<nil>",
		`{"properties":{"type":{"type":"string"}},"default":{"type":"cat"}}`: "<nil>",
	} {
		schema := `{"type":"object","properties":{"n":` + property + `}}`
		_, err := check(strings.Repeat("a", 32), api.ToolOffer{App: "app", Tools: []api.ToolDefinition{{Name: "t", Description: "A tool.", Schema: []byte(schema)}}})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v", property, err)
		}
	}
}
