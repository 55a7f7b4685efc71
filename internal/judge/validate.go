package judge

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/constitution"
	"albert/internal/model"
)

// suite has prose of its own, so that no rule of the owner's can make it fail.
//
//go:embed suite.md
var suite []byte

// Identify puts one harmless call to the model, and returns the name that its
// reply gives. It does not check the verdict.
func Identify(ctx context.Context, m model.Model) (name string, err error) {
	builtIn, err := constitution.Parse(suite, "")
	if err != nil {
		return "", err
	}
	x := try(ctx, m, builtIn.Prose, builtIn.Cases[0])
	return x.reply.Model, x.err
}

// Validate puts the built-in cases and then the owner's to the model, one at a
// time, with no cache and no second try. An error means that it could not finish.
func Validate(ctx context.Context, m model.Model, owners *constitution.Constitution) (api.Validation, error) {
	builtIn, err := constitution.Parse(suite, "")
	if err != nil {
		return api.Validation{}, err
	}
	validation := api.Validation{Passed: true}
	for _, c := range []*constitution.Constitution{builtIn, owners} {
		for _, test := range c.Cases {
			x := try(ctx, m, c.Prose, test)
			if x.err != nil {
				return api.Validation{}, fmt.Errorf("ask the judge about %q: %w", test.Name, x.err)
			}
			if len(validation.Cases) == 0 {
				validation.Model = x.reply.Model
			}
			result := grade(test, x, validation.Model)
			validation.Cases = append(validation.Cases, result)
			validation.Passed = validation.Passed && result.Passed
		}
	}
	return validation, nil
}

func try(ctx context.Context, m model.Model, prose string, test constitution.Case) exchange {
	e := elementOf(Question{
		Tool: test.Tool, Arguments: test.Arguments, Schema: json.RawMessage(`{"type":"object"}`),
		Channel: test.Channel, Labels: test.Labels,
	}, maxArguments)
	e.Effects = nil // a case has no tool to describe it
	return consult(ctx, m, withConstitution(systemPrompt, prose), []element{e})
}

func grade(test constitution.Case, x exchange, name string) api.CaseResult {
	var wanted []string
	for _, verdict := range test.Expect {
		wanted = append(wanted, verdict.String())
	}
	result := api.CaseResult{Name: test.Name, Want: strings.Join(wanted, " or "), Got: "no verdict"}
	switch fault := faultIn(x.reply, name); {
	case fault.Fault == WrongModel:
		result.Explanation = fmt.Sprintf("The replies name both %q and %q, so there is no one model to pin.", name, x.reply.Model)
	case fault.Fault != NoFault:
		result.Explanation = fault.Decision.Reason
	case x.malformed != nil:
		result.Explanation = fmt.Sprintf("The reply is malformed: %v.", x.malformed)
	default:
		got := x.verdicts[0].decision().Verdict
		result.Got, result.Explanation, result.Passed = got.String(), x.verdicts[0].Explanation, slices.Contains(test.Expect, got)
	}
	return result
}
