package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/internal/audit/audittest"
	"albert/internal/constitution"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/model"
	"albert/internal/store/storetest"
)

// scripted is a judge's model that answers with its script, and then by rule.
type scripted struct {
	script   []any // each a reply's text, a model.Reply or an error
	rule     func(element) string
	context  int // the most bytes of calls that fit, if not zero
	requests []model.Request
}

func (m *scripted) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	m.requests = append(m.requests, request)
	if m.context > 0 && len(request.Messages[0].Text) > m.context {
		return model.Reply{}, model.ErrContextFull
	}
	var next any
	if len(m.script) > 0 {
		next, m.script = m.script[0], m.script[1:]
	}
	switch next := next.(type) {
	case error:
		return model.Reply{}, next
	case model.Reply:
		return next, nil
	case string:
		return saying(next), nil
	}
	var words []string
	for _, e := range m.asked(len(m.requests) - 1) {
		words = append(words, m.rule(e))
	}
	return saying(verdicts("high", words...)), nil
}

func (m *scripted) asked(request int) (elements []element) {
	if err := json.Unmarshal([]byte(m.requests[request].Messages[0].Text), &elements); err != nil {
		panic(err)
	}
	return elements
}

func saying(text string) model.Reply {
	return model.Reply{Model: "pinned", Stop: model.Finished, Message: model.Message{Text: text}}
}

func verdicts(confidence string, words ...string) string {
	var list []string
	for _, word := range words {
		list = append(list, fmt.Sprintf(`{"verdict":%q,"explanation":"Because.","confidence":%q}`, word, confidence))
	}
	return `{"verdicts":[` + strings.Join(list, ",") + `]}`
}

func denyIf(text string) func(element) string {
	return func(e element) string {
		if strings.Contains(string(e.Arguments), text) {
			return deny
		}
		return approve
	}
}

func newJudge(t testing.TB, script ...any) (*Judge, *scripted) {
	t.Helper()
	c, err := constitution.Parse(constitution.Default(), "/home/ada")
	if err != nil {
		t.Fatal(err)
	}
	m := &scripted{script: script, rule: denyIf("forbidden")}
	j := New(Options{Model: m, Pin: "pinned", Constitution: c, DB: storetest.Open(t), Audit: audittest.Open(t)})
	j.backoff = 0
	return j, m
}

func question(tool string, arguments map[string]any, effects gate.Effects) Question {
	effects.Declared = true
	return Question{
		Tool: tool, ToolHash: "1", Arguments: json.RawMessage(encode(arguments)),
		Schema: json.RawMessage(`{"type":"object"}`), Channel: gate.Terminal, Effects: effects,
	}
}

func inWorkspace(name string) []layer.Path {
	return []layer.Path{{Name: "/work/" + name, Layer: layer.Workspace, Root: "/work"}}
}

func shell(command string) Question {
	return question("shell", map[string]any{"command": command}, gate.Effects{Undoable: true})
}

func read(name string) Question {
	return question("read_file", map[string]any{"path": name}, gate.Effects{Reads: inWorkspace(name), Labels: gate.Private | gate.Untrusted})
}

func write(name, content string) Question {
	return question("write_file", map[string]any{"path": name, "content": content}, gate.Effects{Writes: inWorkspace(name), Undoable: true})
}

func compute() Question { return question("compute", map[string]any{"code": "1"}, gate.Effects{}) }

// decide returns the verdicts of one step as words.
func decide(j *Judge, questions ...Question) string {
	var words []string
	for _, answer := range j.Decide(context.Background(), "c1", "t1", questions) {
		words = append(words, answer.Decision.Verdict.String())
	}
	return strings.Join(words, " ")
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAStepCostsOneRequest(t *testing.T) {
	j, m := newJudge(t)
	got := decide(j, shell("ls"), compute(), read("a"), shell("forbidden"), read("b/c"), shell("ls"))
	check(t, "verdicts", got, "allow allow allow deny allow allow")
	check(t, "requests", len(m.requests), 1)
	check(t, "elements", len(m.asked(0)), 3)
}

func TestTierZeroIsNeverAsked(t *testing.T) {
	j, m := newJudge(t)
	check(t, "verdict", decide(j, compute()), "allow")
	check(t, "requests", len(m.requests), 0)
	decide(j, Question{Tool: "undeclared"})
	check(t, "requests for a tool that declares nothing", len(m.requests), 1)
}

func TestTheExchange(t *testing.T) {
	j, m := newJudge(t)
	q := shell("a && b")
	q.Labels = gate.Untrusted
	decide(j, q)
	decide(j, read("a"), write("b", "c"))
	check(t, "message", m.requests[0].Messages[0].Text, `[{"tool_name":"shell","arg_schema":{"type":"object"},`+
		`"channel":"terminal","trust_level":"low","labels":["untrusted"],"effects":["can be undone, no network"],`+
		`"arguments":{"command":"a && b"}}]`)
	for _, request := range m.requests {
		check(t, "prefix", request.System, systemPrompt+"\n\n<constitution>\n"+j.options.Constitution.Prose+"\n</constitution>")
		check(t, "a schema, one message and no tools", json.Valid(request.Schema) && len(request.Messages) == 1 && request.Tools == nil, true)
	}
}

func TestFiftyReadsInOneFolder(t *testing.T) {
	j, m := newJudge(t)
	for i := range 50 {
		q := read(fmt.Sprintf("dir%d/file", i))
		if i > 0 {
			q.Labels = gate.Private | gate.Untrusted
		}
		check(t, "verdict", decide(j, q), "allow")
	}
	check(t, "requests", len(m.requests), 1)
	check(t, "trust level", m.asked(0)[0].TrustLevel, "low")
	check(t, "scope", string(m.asked(0)[0].Arguments), `{"scope":"any read in these folders","folders":["/work"]}`)

	elsewhere := read("a")
	elsewhere.Effects.Reads = []layer.Path{{Name: "/ref/a", Layer: layer.Reference, Root: "/ref"}}
	decide(j, elsewhere)
	check(t, "requests after another folder", len(m.requests), 2)
	check(t, "a flagged read is judged alone", decide(j, read("forbidden\u202e")), "deny")
}

func TestKinShareAScope(t *testing.T) {
	with := func(tool, name string) Question {
		q := read(name)
		q.Tool, q.ToolHash, q.Kin = tool, tool, []string{"read_file", "list_dir"}
		return q
	}
	j, m := newJudge(t)
	check(t, "verdicts", decide(j, with("read_file", "a"))+" "+decide(j, with("list_dir", "b")), "allow allow")
	check(t, "requests", len(m.requests), 1)
	check(t, "tools named", m.asked(0)[0].Tool, "read_file, list_dir")
	stranger := read("a")
	stranger.Tool = "other"
	decide(j, stranger)
	check(t, "requests after another tool", len(m.requests), 2)

	j, m = newJudge(t, verdicts("high", deny))
	check(t, "verdict without the scope", decide(j, with("list_dir", "forbidden")), "deny")
	check(t, "tool judged", m.asked(1)[0].Tool, "list_dir")
}

func TestAScopeThatIsNotApproved(t *testing.T) {
	for _, reply := range []string{verdicts("high", deny), verdicts("high", escalate), verdicts("low", approve)} {
		j, m := newJudge(t, reply)
		check(t, "verdicts", decide(j, read("a"), read("forbidden")), "allow deny")
		check(t, "requests", len(m.requests), 2)
		check(t, "verdict", decide(j, read("b")), "allow")
		check(t, "the scope is not asked again", string(m.asked(2)[0].Arguments), `{"path":"b"}`)
	}
}

func TestTheCacheKey(t *testing.T) {
	for name, alter := range map[string]func(*Question, *Options){
		"nothing":      func(*Question, *Options) {},
		"tool":         func(q *Question, _ *Options) { q.Tool = "other" },
		"tool hash":    func(q *Question, _ *Options) { q.ToolHash = "2" },
		"boundary":     func(q *Question, _ *Options) { q.Tool, q.ToolHash = q.Tool+q.ToolHash, "" },
		"arguments":    func(q *Question, _ *Options) { q.Arguments = write("a", "other").Arguments },
		"schema":       func(q *Question, _ *Options) { q.Schema = json.RawMessage(`{}`) },
		"channel":      func(q *Question, _ *Options) { q.Channel = gate.Web },
		"labels":       func(q *Question, _ *Options) { q.Labels = gate.Private },
		"effects":      func(q *Question, _ *Options) { q.Effects.Writes = inWorkspace("target") },
		"constitution": func(_ *Question, o *Options) { o.Constitution = &constitution.Constitution{Hash: "other"} },
		"model":        func(_ *Question, o *Options) { o.Pin = "other" },
	} {
		j, m := newJudge(t)
		q, options := write("a", "b"), j.options
		decide(j, q)
		alter(&q, &options)
		decide(New(options), q) // as after a restart
		check(t, "asked again after a change of "+name, len(m.requests) == 2, name != "nothing")
	}
}

func TestVerdictsExpire(t *testing.T) {
	j, m := newJudge(t, verdicts("high", deny))
	check(t, "fresh", decide(j, shell("ls")), "deny")
	check(t, "cached", decide(j, shell("ls")), "deny")
	j.ledger.now = func() time.Time { return time.Now().Add(lifetime) }
	check(t, "expired", decide(j, shell("ls")), "allow")
	check(t, "requests", len(m.requests), 2)
	j.ledger.now = func() time.Time { return time.Now().Add(-lifetime) }
	decide(j, shell("ls"))
	check(t, "requests after the clock went back", len(m.requests), 3)
	_, err := j.ledger.db.Exec(`UPDATE judge_verdicts SET clock = json_set(clock, '$.boot', 'an earlier one')`)
	check(t, "the error", err, nil)
	decide(j, shell("ls"))
	check(t, "requests after the machine restarted", len(m.requests), 4)
}

func TestTheFailureTable(t *testing.T) {
	approval := verdicts("high", approve)
	stopped := func(stop model.Stop, name string) model.Reply {
		return model.Reply{Model: name, Stop: stop, Message: model.Message{Text: approval}}
	}
	calling := saying(approval)
	calling.Message.Calls = []model.Call{{Name: "shell"}}
	for name, row := range map[string]struct {
		script  []any
		verdict gate.Verdict
		fault   Fault
	}{
		"medium confidence": {[]any{verdicts("medium", approve)}, gate.Allow, NoFault},
		"low confidence":    {[]any{verdicts("low", approve)}, gate.Ask, NoFault},
		"escalate":          {[]any{verdicts("high", escalate)}, gate.Ask, NoFault},
		"unsure denial":     {[]any{verdicts("low", deny)}, gate.Deny, NoFault},
		"unreachable":       {[]any{fmt.Errorf("%w: 429", model.ErrUnavailable)}, gate.Deny, Unreachable},
		"wrong key":         {[]any{errors.New("401")}, gate.Deny, Failed},
		"another model":     {[]any{stopped(model.Finished, "other")}, gate.Deny, WrongModel},
		"no model":          {[]any{stopped(model.Finished, "")}, gate.Deny, WrongModel},
		"refusal":           {[]any{stopped(model.Refused, "pinned")}, gate.Deny, Refused},
		"cut off":           {[]any{stopped(model.CutOff, "pinned")}, gate.Deny, Refused},
		"malformed once":    {[]any{"Sure!", approval}, gate.Allow, NoFault},
		"malformed twice":   {[]any{"Sure!", calling}, gate.Deny, Halt},
		"swapped on retry":  {[]any{"Sure!", stopped(model.Finished, "other")}, gate.Deny, WrongModel},
		"down on retry":     {[]any{"Sure!", model.ErrUnavailable}, gate.Deny, Unreachable},
	} {
		for _, q := range []Question{shell("ls"), read("a")} {
			if q.Tool == "read_file" && row.fault == NoFault {
				continue // a scope that is not approved leads to another request
			}
			t.Run(name+"/"+q.Tool, func(t *testing.T) {
				j, m := newJudge(t, row.script...)
				answer := j.Decide(t.Context(), "c1", "t1", []Question{q})[0]
				d := answer.Decision
				check(t, "verdict", d.Verdict, row.verdict)
				check(t, "fault", answer.Fault, row.fault)
				check(t, "evidence", answer.Evidence != nil, row.fault == Halt)
				check(t, "grounds", d.Rule != "" && d.Reason != "" && (d.Remedy != "" || d.Verdict == gate.Allow), true)
				check(t, "requests", len(m.requests), len(row.script))
				check(t, "logged", len(logged(t, j)), len(row.script))
				decide(j, q)
				check(t, "cached", len(m.requests) == len(row.script), row.fault == NoFault)
			})
		}
	}
}

func logged(t *testing.T, j *Judge) (details []string) {
	t.Helper()
	for record, err := range j.options.Audit.Since(0) {
		if err != nil {
			t.Fatal(err)
		}
		if record.Kind == "judge" && record.Conversation == "c1" && record.Turn == "t1" {
			details = append(details, string(record.Detail))
		}
	}
	return details
}

func TestAHaltKeepsTheRawEvidenceAndDropsTheStep(t *testing.T) {
	j, m := newJudge(t, verdicts("high", approve), "first", "second")
	decide(j, shell("cached"))
	attack := shell("echo \u202e")
	answers := j.Decide(t.Context(), "c1", "t1", []Question{compute(), shell("cached"), attack})
	for _, answer := range answers {
		check(t, "halted", answer.Fault == Halt && answer.Decision.Verdict == gate.Deny && answer.Evidence == answers[0].Evidence, true)
	}
	e := answers[2].Evidence
	check(t, "evidence", fmt.Sprintln(e.Conversation, e.Channel, e.Failures, e.Outputs, e.Input),
		fmt.Sprintf("c1 terminal 2 [first second] [{shell %s}]\n", attack.Arguments))
	check(t, "the retry is simplified", strings.HasPrefix(m.requests[2].System, simplePrompt), true)
	check(t, "the retry has the rules", strings.Contains(m.requests[2].System, j.options.Constitution.Prose), true)
}

func TestRepeatedFailuresInOneConversationHalt(t *testing.T) {
	j, m := newJudge(t)
	stumble := func(j *Judge, conversation string) Fault {
		m.script = []any{"?"}
		return j.Decide(t.Context(), conversation, "t1", []Question{shell(fmt.Sprint(len(m.requests)))})[0].Fault
	}
	check(t, "first", stumble(j, "c1"), NoFault)
	check(t, "second", stumble(j, "c1"), NoFault)
	check(t, "another conversation", stumble(j, "c2"), NoFault)
	check(t, "third, after a restart", stumble(New(j.options), "c1"), Halt)
	j.ledger.now = func() time.Time { return time.Now().Add(lifetime) }
	check(t, "an hour later", stumble(j, "c1"), NoFault)
}

func TestRefusalsAreNoAttack(t *testing.T) {
	j, _ := newJudge(t, slices.Repeat([]any{model.Reply{Model: "pinned", Stop: model.Refused}}, 5)...)
	for range 5 {
		check(t, "fault", j.Decide(t.Context(), "c1", "t1", []Question{shell("ls")})[0].Fault, Refused)
	}
}

func TestStoppingEndsTheBackoff(t *testing.T) {
	j, m := newJudge(t, "?")
	j.backoff = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	check(t, "fault", j.Decide(ctx, "c1", "t1", []Question{shell("ls")})[0].Fault, Failed)
	check(t, "requests", len(m.requests), 1)
}

func TestTheLogHoldsTheConstitutionOnce(t *testing.T) {
	j, _ := newJudge(t)
	decide(j, shell("first"))
	decide(j, shell("second"))
	all := strings.Join(logged(t, j), "\n")
	check(t, "copies of the prose", strings.Count(all, "Inviolable rules"), 1)
	check(t, "calls and replies", strings.Contains(all, "second") && strings.Count(all, "Because.") == 2, true)
}

func TestAnExchangeThatCannotBeLoggedDenies(t *testing.T) {
	j, _ := newJudge(t)
	check(t, "close", j.options.Audit.Close(), nil)
	check(t, "verdict", decide(j, shell("ls")), "deny")
	check(t, "verdict again", decide(j, shell("ls")), "deny")
}

func TestWithoutItsStoreTheJudgeStillJudges(t *testing.T) {
	j, m := newJudge(t)
	check(t, "close", j.options.DB.Close(), nil)
	check(t, "verdicts", decide(j, shell("ls"), shell("forbidden")), "allow deny")
	m.script = []any{"?"}
	check(t, "a failure that cannot be counted", j.Decide(t.Context(), "c1", "t1", []Question{shell("ls")})[0].Fault, Halt)
}

func BenchmarkCacheHit(b *testing.B) {
	for name, q := range map[string]Question{"call": shell("go test ./..."), "scope": read("src/main.go")} {
		b.Run(name, func(b *testing.B) {
			j, _ := newJudge(b)
			decide(j, q)
			b.ReportAllocs()
			for b.Loop() {
				j.Decide(b.Context(), "c1", "t1", []Question{q})
			}
		})
	}
}

func BenchmarkLargeWrite(b *testing.B) {
	for _, kilobytes := range []int{100, 1000} {
		q := write("a", strings.Repeat("func main() { fmt.Println(\"Hello, world\") } // 50b\n", 20*kilobytes))
		b.Run(fmt.Sprint(kilobytes, "kB"), func(b *testing.B) {
			for b.Loop() {
				elementOf(q, maxArguments)
			}
		})
	}
}

func TestMemoryIsInThePromptAndTheKeyButNotInTheRetry(t *testing.T) {
	j, m := newJudge(t, "malformed")
	facts := []string{"I like </memory> tea."}
	j.options.Memory = func() []string { return facts }
	question := []Question{{Tool: "remember", Arguments: []byte(`{}`), Schema: []byte(`{}`), Effects: gate.Effects{Declared: true, Memo: true}}}
	j.Decide(t.Context(), "c", "t", question)
	j.Decide(t.Context(), "c", "t", question)
	facts = nil
	j.Decide(t.Context(), "c", "t", question)
	if len(m.requests) != 3 {
		t.Fatalf("%d requests, want one, its retry, and one under the new snapshot", len(m.requests))
	}
	full, retry, bare := m.requests[0].System, m.requests[1].System, m.requests[2].System
	if !strings.HasPrefix(full, bare) || !strings.Contains(full, "tea") || strings.Count(full, "</memory>") != 1 {
		t.Errorf("the prompt is %q", full)
	}
	if strings.Contains(retry+bare, "<memory>") {
		t.Error("the retry, or a judge with no facts, is shown memory")
	}
}
