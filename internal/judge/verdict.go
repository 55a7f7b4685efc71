package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"albert/internal/gate"
	"albert/internal/visible"
)

const (
	ruleName = "judge"

	approve  = "APPROVE"
	escalate = "ESCALATE"
	deny     = "DENY"
)

type verdict struct{ Verdict, Explanation, Confidence string }

func (v verdict) decision() gate.Decision {
	d := gate.Decision{Rule: ruleName, Reason: fmt.Sprintf("The judge says: %q", v.Explanation)}
	switch {
	case v.Verdict == approve && v.Confidence != "low":
		d.Verdict = gate.Allow
	case v.Verdict == approve:
		d.Verdict, d.Reason = gate.Ask, fmt.Sprintf("The judge is unsure: %q", v.Explanation)
		d.Remedy = "Approve it if it is what you want."
	case v.Verdict == escalate:
		d.Verdict = gate.Ask
		d.Remedy = "Approve it, or say in constitution.md that such calls are fine and run `albert seal`."
	default:
		d.Remedy = "If the judge is wrong, say in constitution.md that such calls are fine and run `albert seal`."
	}
	return d
}

// errShape never quotes the reply, which may be hostile.
var errShape = errors.New("it is not the JSON that was asked for")

// parseVerdicts reads token by token, because json.Unmarshal would accept a
// repeated key, a key in another case, and null.
func parseVerdicts(text string, count int) ([]verdict, error) {
	tokens := json.NewDecoder(strings.NewReader(text))
	if !expect(tokens, json.Delim('{'), "verdicts", json.Delim('[')) {
		return nil, errShape
	}
	var verdicts []verdict
	for tokens.More() {
		v, ok := parseVerdict(tokens)
		if !ok {
			return nil, errShape
		}
		verdicts = append(verdicts, v)
	}
	if !expect(tokens, json.Delim(']'), json.Delim('}')) {
		return nil, errShape
	}
	if _, err := tokens.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON")
	}
	if len(verdicts) != count {
		return nil, fmt.Errorf("it has %d verdicts for %d calls", len(verdicts), count)
	}
	return verdicts, nil
}

func parseVerdict(tokens *json.Decoder) (v verdict, ok bool) {
	if !expect(tokens, json.Delim('{')) {
		return v, false
	}
	missing := map[string]*string{"verdict": &v.Verdict, "explanation": &v.Explanation, "confidence": &v.Confidence}
	for len(missing) > 0 {
		name, _ := nextString(tokens)
		value, isString := nextString(tokens)
		if missing[name] == nil || !isString {
			return v, false
		}
		*missing[name] = value
		delete(missing, name)
	}
	v.Explanation = visible.Clip(visible.Line(v.Explanation), maxExplanation)
	return v, expect(tokens, json.Delim('}')) &&
		slices.Contains([]string{approve, escalate, deny}, v.Verdict) &&
		slices.Contains([]string{"high", "medium", "low"}, v.Confidence)
}

func nextString(tokens *json.Decoder) (string, bool) {
	token, err := tokens.Token()
	text, ok := token.(string)
	return text, ok && err == nil
}

func expect(tokens *json.Decoder, wanted ...json.Token) bool {
	for _, want := range wanted {
		if got, err := tokens.Token(); err != nil || got != want {
			return false
		}
	}
	return true
}
