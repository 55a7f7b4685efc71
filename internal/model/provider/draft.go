package provider

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"

	"albert/internal/model"
)

const (
	// maxReplyBytes is about ten times what the most prolific models can write.
	maxReplyBytes = 8 << 20
	// partCost is what a part counts for however empty, so that their number is bounded too.
	partCost      = 1 << 10
	bytesPerToken = 4
	maxIDLength   = 40
)

// A draft is a reply as it arrives.
type draft struct {
	onText func(string)
	shown  bool // text has gone to onText, so the request cannot be repeated

	parts   []*part
	size    int
	refusal strings.Builder
	musing  strings.Builder // reasoning that no server wants back
	model   string
	usage   model.Usage
	stop    model.Stop // set once the model has stopped for good
	ended   bool       // nothing more will come, not even usage
}

// A part is a stretch of text, a call or a piece of reasoning.
type part struct {
	kind     kind
	id, name string
	content  strings.Builder // the text, the arguments or the thoughts
	// opaque is what the provider wants back with this part.
	opaque json.RawMessage
}

func (d *draft) add(k kind) *part {
	p := &part{kind: k}
	d.parts = append(d.parts, p)
	d.size += partCost
	return p
}

func (d *draft) addCall(id, name string) *part {
	p := d.add(callKind)
	p.id, p.name = id, name
	d.size += len(id) + len(name)
	return p
}

// only returns the one part of a kind, for APIs whose replies have no order.
func (d *draft) only(k kind) *part {
	for _, p := range d.parts {
		if p.kind == k {
			return p
		}
	}
	return d.add(k)
}

func (d *draft) write(p *part, fragment string) {
	p.content.WriteString(fragment)
	d.size += len(fragment)
	if p.kind == textKind && fragment != "" && d.onText != nil {
		d.shown = true
		d.onText(fragment)
	}
}

// extend writes to the one part of a kind, which exists only once it has content.
func (d *draft) extend(k kind, fragment string) {
	if fragment != "" {
		d.write(d.only(k), fragment)
	}
}

func (d *draft) keep(p *part, opaque json.RawMessage) {
	if present(opaque) {
		p.opaque = opaque
		d.size += len(opaque)
	}
}

func (d *draft) refuse(words string) {
	d.refusal.WriteString(words)
	d.size += len(words)
}

func (d *draft) reply(past history, requestBytes int) model.Reply {
	reply := model.Reply{Model: d.model, Stop: cmp.Or(d.stop, model.Finished), Reasoning: d.reasoning()}
	if reply.Stop == model.Refused || d.refusal.Len() > 0 {
		// What came before a refusal is no answer, and must not be acted on.
		reply.Stop, reply.Message = model.Refused, model.Message{Role: model.Assistant, Text: d.refusal.String()}
	} else {
		reply.Message = d.message(past)
	}
	// A negative count would refund the daily budget, and none at all would evade it.
	reply.Usage = model.Usage{Input: max(d.usage.Input, 0), Cached: max(d.usage.Cached, 0), Output: max(d.usage.Output, 0)}
	if reply.Usage == (model.Usage{}) {
		written := d.size - len(d.parts)*partCost
		reply.Usage = model.Usage{Input: requestBytes / bytesPerToken, Output: written/bytesPerToken + 1}
	}
	return reply
}

// reasoning gives the thinking that came as readable text. Some servers send it under two names.
func (d *draft) reasoning() string {
	var thoughts []string
	for _, p := range d.parts {
		if (p.kind == thoughtKind || p.kind == reasoningKind) && p.content.Len() > 0 {
			thoughts = append(thoughts, p.content.String())
		}
	}
	return cmp.Or(strings.Join(thoughts, "\n\n"), d.musing.String())
}

func (d *draft) message(past history) model.Message {
	message := model.Message{Role: model.Assistant, Native: past.native(d.parts)}
	var text strings.Builder
	for _, p := range d.parts {
		switch p.kind {
		case textKind:
			text.WriteString(p.content.String())
		case callKind:
			arguments := p.content.String()
			if blank(arguments) && d.stop != model.CutOff {
				arguments = "{}"
			}
			message.Calls = append(message.Calls, model.Call{ID: p.id, Name: p.name, Arguments: arguments})
		}
	}
	message.Text = text.String()
	repairIDs(message.Calls, past.messages)
	return message
}

// repairIDs gives each call an ID that is unique in the conversation and that
// every provider accepts, so that a history can move between them.
func repairIDs(calls []model.Call, earlier []model.Message) {
	if len(calls) == 0 {
		return
	}
	taken := map[string]bool{}
	for _, message := range earlier {
		for _, call := range message.Calls {
			taken[call.ID] = true
		}
	}
	for i := range calls {
		for taken[calls[i].ID] || !identifier(calls[i].ID, maxIDLength) {
			calls[i].ID = rand.Text()[:9] // Mistral's models take exactly nine letters and digits
		}
		taken[calls[i].ID] = true
	}
}
