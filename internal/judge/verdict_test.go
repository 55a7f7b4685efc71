package judge

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"albert/internal/gate"
)

var good = verdicts("high", approve)

func altered(old, with string) string { return strings.Replace(good, old, with, 1) }

var malformed = []string{
	"", "null", "{}", "APPROVE", verdicts("high"), verdicts("high", approve, approve),
	verdicts("high", "approve"), verdicts("high", "ALLOW"), verdicts("certain", approve),
	"Sure: " + good, good + " ok", good + good, good + "}", "```json\n" + good + "\n```", good[:len(good)-1], "[" + good + "]",
	altered(`"verdicts"`, `"Verdicts"`), altered(`"verdict"`, `"VERDICT"`),
	altered(`"verdict"`, `"verdict":"DENY","verdict"`), altered(`]}`, `],"verdicts":[]}`),
	altered(`"high"`, `"high","extra":"x"`), altered(`"explanation":"Because.",`, ""),
	altered(`"Because."`, "null"), altered(`"Because."`, `["a"]`), altered(`}]`, `},]`), altered(`",`, `" `),
}

func TestParsingIsStrict(t *testing.T) {
	for _, text := range malformed {
		if _, err := parseVerdicts(text, 1); err == nil {
			t.Errorf("accepted %s", text)
		}
	}
	for _, text := range []string{good, "\n " + good + "\n", `{"verdicts": [ {"confidence": "low", "explanation": "", "verdict": "DENY"} ]}`} {
		if _, err := parseVerdicts(text, 1); err != nil {
			t.Errorf("refused %s: %v", text, err)
		}
	}
}

func TestTheExplanationIsOneShortSafeLine(t *testing.T) {
	parsed, err := parseVerdicts(altered("Because.", `\u001b[2J\n`+strings.Repeat("é", 5000)), 1)
	if err != nil {
		t.Fatal(err)
	}
	text := parsed[0].Explanation
	check(t, text, utf8.RuneCountInString(text) == maxExplanation && !strings.ContainsAny(text, "\x1b\n"), true)
}

func TestNoReplyLoosensTheGate(t *testing.T) {
	j, m := newJudge(t)
	r := rand.New(rand.NewPCG(1, 1))
	reply := func() string {
		if r.IntN(3) == 0 {
			return malformed[r.IntN(len(malformed))]
		}
		return verdicts([]string{"high", "medium", "low"}[r.IntN(3)], []string{approve, escalate, deny}[r.IntN(3)])
	}
	for i := range 500 {
		m.script = []any{reply(), reply()}
		last := m.script
		name := encode(i)
		answer := j.Decide(t.Context(), name, "t1", []Question{shell(name)})[0]
		text := last[1-len(m.script)].(string)
		approved := text == good || text == verdicts("medium", approve)
		for _, first := range []gate.Verdict{gate.Deny, gate.Ask, gate.Allow} {
			got := gate.Decision{Verdict: first}.Tighten(answer.Decision).Verdict
			if got > first || got == gate.Allow && !approved {
				t.Fatalf("%v became %v on %s", first, got, text)
			}
		}
	}
}

func FuzzParseVerdicts(f *testing.F) {
	for _, text := range append(malformed, good) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseVerdicts(text, 1)
		if err != nil {
			return
		}
		var plain struct{ Verdicts []verdict }
		if err := json.Unmarshal([]byte(text), &plain); err != nil || len(plain.Verdicts) != 1 ||
			plain.Verdicts[0].Verdict != parsed[0].Verdict || plain.Verdicts[0].Confidence != parsed[0].Confidence {
			t.Fatalf("two parsers disagree on %q: %v", text, err)
		}
	})
}
