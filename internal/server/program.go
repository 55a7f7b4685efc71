package server

import (
	"encoding/json"

	"albert/api"
)

// A program on the agent socket gets replies and the bare receipt. It learns
// nothing of the rules, the owner's alerts, or what a call was given.

func eventForProgram(event api.Event) (api.Event, bool) {
	switch event.Type {
	case api.EventText:
	case api.EventCall:
		line := callForProgram(*event.Call)
		event.Call = &line
	case api.EventTurn, api.EventDone:
		turn := turnForProgram(*event.Turn)
		event.Turn = &turn
	default:
		return api.Event{}, false
	}
	return event, true
}

func turnForProgram(turn api.Turn) api.Turn {
	turn.Calls, turn.Report, turn.Notices = convert(turn.Calls, callForProgram), "", nil
	if turn.Error != "" {
		turn.Error = "The turn ended early. The owner can see why with `albert chat --conversation " + turn.Conversation + "`."
	}
	return turn
}

func callForProgram(line api.Call) api.Call {
	return api.Call{ID: line.ID, Tool: line.Tool, Arguments: json.RawMessage("{}"), Tier: line.Tier, Outcome: line.Outcome, Late: line.Late}
}
