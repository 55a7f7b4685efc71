package judge

import (
	"errors"
	"fmt"

	"albert/internal/gate"
	"albert/internal/model"
	"albert/internal/visible"
)

// Fault is why the judge gave no verdict. Every fault comes with a denial.
type Fault uint8

// The faults, and what the caller owes each.
const (
	NoFault     Fault = iota
	Unreachable       // queue the call, and ask again later
	WrongModel        // alert the owner
	Refused           // nothing: a refusal or a cut-off reply is no attack
	Failed            // nothing: any other error
	Halt              // end the conversation, alert, and quarantine the evidence
)

func denial(fault Fault, rule, reason, remedy string) Answer {
	return Answer{Fault: fault, Decision: gate.Decision{Verdict: gate.Deny, Rule: rule, Reason: reason, Remedy: remedy}}
}

func failure(err error) Answer {
	cause := visible.Clip(visible.Line(err.Error()), maxExplanation)
	if errors.Is(err, model.ErrUnavailable) {
		return denial(Unreachable, "judge-unreachable", "The judge could not be reached: "+cause,
			"Check the provider with `albert doctor`.")
	}
	return denial(Failed, "judge-failed", "The judge gave no verdict: "+cause,
		"Run `albert doctor`, then try again.")
}

// faultIn checks who answered and whether it finished, before the text counts.
func faultIn(reply model.Reply, pin string) Answer {
	switch {
	case reply.Model != pin:
		return denial(WrongModel, "judge-pin",
			fmt.Sprintf("The judge answered as %q, but %q is pinned.", visible.Clip(reply.Model, 80), pin),
			"If you expected this change, run `albert judge validate` to test and pin the new model.")
	case reply.Stop == model.CutOff:
		return denial(Refused, "judge-refused", "The judge's reply was cut off.",
			"Try again. If it keeps happening, choose another judge_model in config.toml.")
	case reply.Stop != model.Finished:
		return denial(Refused, "judge-refused", "The judge's provider refused to answer.",
			"Try again, or do this step yourself.")
	default:
		return Answer{}
	}
}
