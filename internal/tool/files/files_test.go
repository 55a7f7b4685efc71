package files

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"albert/internal/change"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/sandbox/parser"
	"albert/internal/tool"
	"albert/internal/workspace/workspacetest"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

type arguments = map[string]any

type fixture struct {
	*workspacetest.Disk
	t     testing.TB
	scope tool.Scope
}

func newFixture(t testing.TB) *fixture {
	d := workspacetest.New(t)
	return &fixture{Disk: d, t: t, scope: tool.Scope{Files: d.Open().View(), MaxResult: 16 << 10}}
}

func (f *fixture) describe(name string, a arguments) (tool.Action, error) {
	raw, err := json.Marshal(a)
	f.Must(err)
	for _, candidate := range Tools() {
		if candidate.Name == name {
			return candidate.Describe(f.scope, raw)
		}
	}
	return tool.Action{}, fmt.Errorf("no tool %s", name)
}

func (f *fixture) run(name string, a arguments) (tool.Result, error) {
	action, err := f.describe(name, a)
	if err != nil {
		return tool.Result{}, err
	}
	return action.Run(f.t.Context())
}

func (f *fixture) text(name string, a arguments) string {
	f.t.Helper()
	result, err := f.run(name, a)
	f.Must(err)
	if len(result.Text) > f.scope.MaxResult {
		f.t.Errorf("%s returned %d bytes, over the bound of %d", name, len(result.Text), f.scope.MaxResult)
	}
	return result.Text
}

func (f *fixture) gives(name string, a arguments, want string) {
	f.t.Helper()
	if got := f.text(name, a); got != want {
		f.t.Errorf("%s %v:\n got %q\nwant %q", name, a, got, want)
	}
}

func (f *fixture) fails(name string, a arguments, want string) {
	f.t.Helper()
	if result, err := f.run(name, a); err == nil || !strings.Contains(err.Error(), want) || len(result.Changes.Changes) > 0 {
		f.t.Errorf("%s %v = %q, %v; want an error with %q", name, a, result.Text, err, want)
	}
}

// written is the content of a result's only change.
func (f *fixture) written(result tool.Result, err error) string {
	f.t.Helper()
	f.Must(err)
	c := result.Changes.Changes[0]
	reader, err := c.Open()
	f.Must(err)
	content, err := io.ReadAll(reader)
	f.Must(err)
	if len(result.Changes.Changes) != 1 || c.Op != change.Write || c.Size != int64(len(content)) || result.Changes.Since.IsZero() {
		f.t.Errorf("changes: %+v", result.Changes)
	}
	return string(content)
}

// callsOn gives a call of each tool on one path.
func callsOn(path string) map[string]arguments {
	return map[string]arguments{
		"read_file": {"path": path}, "list_dir": {"path": path}, "search_files": {"path": path, "pattern": "decoy"},
		"set_cells":  {"path": path, "cells": arguments{"A1": 1}},
		"write_file": {"path": path, "content": "x"}, "edit_file": {"path": path, "old": "decoy", "new": "x"},
		"move_files": {"moves": []arguments{{"from": path, "to": "moved"}}},
	}
}

func TestDeclarationsAreSmallAndClosed(t *testing.T) {
	total := 0
	for _, declared := range Tools() {
		var schema struct{ AdditionalProperties *bool }
		if err := json.Unmarshal(declared.Schema, &schema); err != nil || schema.AdditionalProperties == nil || *schema.AdditionalProperties {
			t.Errorf("%s takes unknown arguments: %v", declared.Name, err)
		}
		total += len(declared.Name) + len(declared.Description) + len(declared.Schema)
	}
	if total > 2000 {
		t.Errorf("the declarations take %d bytes of every request", total)
	}
}

func TestEffects(t *testing.T) {
	f := newFixture(t)
	f.Link("work/link", "../outside/file")
	outside := layer.Path{Name: f.Path("outside/file"), Layer: layer.Undeclared}
	link := layer.Path{Name: f.Path("work/link"), Layer: layer.Workspace, Root: f.Path("work")}
	moved := layer.Path{Name: f.Path("work/moved"), Layer: layer.Workspace, Root: f.Path("work")}
	const labels = gate.Private | gate.Untrusted
	reads := gate.Effects{Declared: true, Reads: []layer.Path{outside}, Labels: labels}
	for name, want := range map[string]gate.Effects{
		"read_file": reads, "list_dir": reads, "search_files": reads,
		"write_file": {Declared: true, Writes: reads.Reads, Undoable: true},
		"edit_file":  {Declared: true, Reads: reads.Reads, Writes: reads.Reads, Undoable: true, Labels: labels},
		"move_files": {Declared: true, Reads: []layer.Path{link}, Writes: []layer.Path{link, moved}, Undoable: true, Labels: labels},
	} {
		if action, err := f.describe(name, callsOn("link")[name]); err != nil || !reflect.DeepEqual(action.Effects, want) || !action.Contained {
			t.Errorf("%s: %+v, %v; want %+v", name, action, err, want)
		}
	}
}

func TestDescribeIsNoOracle(t *testing.T) {
	f := newFixture(t)
	describeAll := func() (answers []string) {
		for _, path := range []string{".env", ".env/below", "../vault/x", "../vault/link", "../outside/x", "../outside/x/below", "../outside/x/../y"} {
			for _, declared := range Tools() {
				action, err := f.describe(declared.Name, callsOn(path)[declared.Name])
				answers = append(answers, fmt.Sprint(declared.Name, action.Effects, action.Summary, err))
			}
		}
		return answers
	}
	absent := describeAll()
	for _, name := range []string{"work/.env", "vault/x", "outside/x"} {
		f.Write(name, "decoy")
	}
	f.Link("vault/link", "../work")
	for i, present := range describeAll() {
		if present != absent[i] {
			t.Errorf("absent:  %s\npresent: %s", absent[i], present)
		}
	}
}

func TestRunRefusesHiddenPathsWhateverTheGateSaid(t *testing.T) {
	f := newFixture(t)
	f.Write("work/.env", "decoy")
	f.Write("vault/key", "decoy")
	for _, path := range []string{".env", ".env.missing", "../vault", "../vault/key"} {
		for name, call := range callsOn(path) {
			f.fails(name, call, "it is hidden")
		}
	}
	f.fails("move_files", arguments{"moves": []arguments{{"from": "a", "to": "../vault/a"}}}, "it is hidden")
}

func TestUnreadablePathsGetAClearMessage(t *testing.T) {
	f := newFixture(t)
	f.Write("work/dir/file", "")
	f.Write("work/photo", "RAW\x00decoy")
	f.Must(syscall.Mkfifo(f.Path("work/pipe"), 0o600))
	f.Link("work/dangling", "nowhere")
	for path, want := range map[string]string{
		"dangling": "nowhere does not exist", "dir": "dir is a folder", "pipe": "pipe, socket or device", "photo": "binary file of 9 B", "": "must name a file",
	} {
		for _, name := range []string{"read_file", "edit_file"} {
			f.fails(name, callsOn(path)[name], want)
		}
	}
	f.fails("list_dir", arguments{"path": "photo"}, "it is a file")
}

func TestList(t *testing.T) {
	f := newFixture(t)
	f.gives("list_dir", arguments{}, "[The folder is empty.]")
	for _, name := range []string{".env", ".ssh/key", "taxes", "sub/file", "two\nlines"} {
		f.Write("work/"+name, "decoy")
	}
	f.Write("work/big", strings.Repeat("x", 1500))
	f.Link("work/link", "../vault")
	f.gives("list_dir", arguments{}, "sub/\nbig (1.5 kB)\nlink (link)\ntaxes (guarded by a rule)\ntwo↵lines (5 B)\n")
	f.Fill("work/many", 50)
	f.scope.MaxResult = 600
	if got := f.text("list_dir", arguments{"path": "many/area0/part0"}); !strings.Contains(got, "more not shown") {
		t.Errorf("a cut list does not say so: %q", got)
	}
}

func TestWritersLandOnlyThroughTheJournal(t *testing.T) {
	f := newFixture(t)
	journal, err := change.Open(f.Path("vault/changes"), 1<<20)
	f.Must(err)
	defer journal.Close()
	land := func(result tool.Result, err error) error {
		f.Must(err)
		plan, err := journal.Plan(f.scope.Files, change.Origin{Conversation: "c", Turn: "t"}, result.Changes)
		if err == nil {
			_, err = journal.Apply(plan)
		}
		return err
	}
	result, err := f.run("write_file", arguments{"path": "new/a", "content": "one\n"})
	if _, err := os.Lstat(f.Path("work/new")); err == nil {
		t.Fatal("write_file wrote by itself")
	}
	f.Must(land(result, err))
	f.Must(land(f.run("edit_file", arguments{"path": "new/a", "old": "one", "new": "two"})))
	f.Write("work/b", "other")
	f.Must(land(f.run("move_files", arguments{"moves": []arguments{{"from": "new/a", "to": "x/y/c"}, {"from": "b", "to": "x/"}}})))
	f.gives("read_file", arguments{"path": "x/y/c"}, "two\n")
	f.gives("read_file", arguments{"path": "x/b"}, "other")

	if land(f.run("move_files", arguments{"moves": []arguments{{"from": "x/b", "to": "x/y/c"}}})) == nil {
		t.Error("a move overwrote a file")
	}
	f.Write("work/taxes/2026", "decoy")
	if land(f.run("move_files", arguments{"moves": []arguments{{"from": "taxes", "to": "open"}}})) == nil {
		t.Error("a move uncovered a guarded folder")
	}
	result, err = f.run("edit_file", arguments{"path": "x/b", "old": "other", "new": "the agent's"})
	f.Write("work/x/b", "the owner's")
	if land(result, err) == nil {
		t.Error("an edit overwrote the owner's")
	}
	f.fails("move_files", arguments{"moves": []arguments{}}, "from 1 to")
	f.fails("move_files", arguments{"moves": []arguments{{"from": "a", "to": "b"}, {"from": "", "to": "b"}}}, "move 2")
}

func BenchmarkTools(b *testing.B) {
	for _, files := range []int{10, 50_000} {
		f := newFixture(b)
		f.Fill("work", files)
		const file = "area0/part0/file1.go"
		for _, call := range []struct {
			label, tool string
			arguments   arguments
		}{
			{"read", "read_file", arguments{"path": file}},
			{"edit", "edit_file", arguments{"path": file, "old": "marker", "new": "mark"}},
			{"list", "list_dir", arguments{"path": "area0/part0"}},
			{"search-literal", "search_files", arguments{"pattern": "marker 49999"}},
			{"search-any-case", "search_files", arguments{"pattern": "(?i)todo|fixme"}},
			{"search-no-literal", "search_files", arguments{"pattern": `\d{6}`}},
			{"search-common", "search_files", arguments{"pattern": `func \w+`}},
		} {
			b.Run(fmt.Sprint(call.label, "/", files), func(b *testing.B) {
				for b.Loop() {
					f.text(call.tool, call.arguments)
				}
			})
		}
	}
}
