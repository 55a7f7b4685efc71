package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheOutputsAreFresh(t *testing.T) {
	api, err := read("../../api")
	if err != nil {
		t.Fatal(err)
	}
	for name, draw := range outputs {
		if saved, _ := os.ReadFile(filepath.Join("../..", name)); !bytes.Equal(saved, draw(api)) {
			t.Errorf("%s is stale; run `go generate ./api`", name)
		}
	}
}

func TestOnlyTheseRoutesAreOpenToOthersThanTheOwner(t *testing.T) {
	api, err := read("../../api")
	if err != nil {
		t.Fatal(err)
	}
	open := map[string][]string{}
	for _, r := range api.routes {
		open[r.access] = append(open[r.access], r.name)
	}
	for access, want := range map[string]string{
		"anyone": "BeginOIDC FinishOIDC GetLoginOptions RedeemLink",
		"agent":  "AnswerTool GetConversation GetStatus ListConversations ServeTools StartTurn StopTurn WatchTurn",
	} {
		if got := strings.Join(slices.Sorted(slices.Values(open[access])), " "); got != want {
			t.Errorf("%s may call %s, want %s", access, got, want)
		}
	}
}

func describe(t *testing.T, source string) (description, error) {
	t.Helper()
	dir := t.TempDir()
	source = "package api\ntype Error struct{}\n" + strings.ReplaceAll(source, "'", "`")
	if err := os.WriteFile(filepath.Join(dir, "new.go"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return read(dir)
}

func TestANewRouteIsDescribedWithAllThatItReaches(t *testing.T) {
	api, err := describe(t, `
// Follow streams trees under **/x.
var Follow = Route[Mood, []Tree]{"/v1/follow", Owner}
type Mood string
const ( Calm Mood = "calm"; Busy Mood = "busy" )
type Unused struct{ C chan int }
type Tree struct {
	// Kids are smaller
	// trees.
	Kids map[string]*Tree 'json:"kids,omitempty"'
	When time.Time 'json:"when"'
}`)
	if err != nil {
		t.Fatal(err)
	}
	both := string(typeScript(api)) + strings.Join(strings.Fields(string(openAPI(api))), " ")
	for _, want := range []string{
		`/** Follow streams trees under **\/x. */`,
		`follow: { path: "/v1/follow", access: "owner", streams: true } as Route<Mood, Tree[], true>`,
		`export type Mood = "calm" | "busy";`,
		"/** Kids are smaller trees. */\n  kids?: Record<string, Tree>;\n  when: string;",
		`"text/event-stream"`, `"enum": [ "calm", "busy" ]`, `"required": [ "when" ]`, `"format": "date-time"`,
	} {
		if !strings.Contains(both, want) {
			t.Errorf("no %s in:\n%s", want, both)
		}
	}
}

func TestWhatCannotBeDescribedNamesItsLine(t *testing.T) {
	for _, source := range []string{
		`var R = Route[Error, chan int]{"/r", Owner}`,
		`var R = Route[Error, complex128]{"/r", Owner}`,
		`var R = Route[Error, struct{ Untagged int }]{"/r", Owner}`,
		`var R = Route[Error, Error]{Path: "/r"}`,
	} {
		if _, err := describe(t, source); err == nil || !strings.Contains(err.Error(), "new.go:3") {
			t.Errorf("%s gave %v", source, err)
		}
	}
}
