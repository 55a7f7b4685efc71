package constitution

import (
	"encoding/json"
	"maps"
	"slices"

	"albert/internal/gate"
)

// parser gathers the blocks of one file.
type parser struct {
	*Constitution
	userHome string
	// setAt holds the line of each thing that may be said only once.
	setAt map[string]int
}

func (p *parser) read(b block) error {
	top, err := decode(b)
	if err != nil {
		return err
	}
	top.only("rule", "site", "channels", "mail", "test")
	p.readChannels(top.section("channels"))
	p.readMail(top.section("mail"))
	for _, t := range top.sections("site") {
		p.readSite(t)
	}
	for _, t := range top.sections("rule") {
		p.readRule(t)
	}
	for _, t := range top.sections("test") {
		p.readCase(t)
	}
	return top.err
}

// once keeps a later block from silently replacing an earlier one.
func (p *parser) once(t table, key, what string) {
	if line, found := p.setAt[what]; found {
		t.fail(key, "%s is already set at line %d; keep one of the two", what, line)
	}
	p.setAt[what] = t.line(key)
}

func (p *parser) readChannels(t table) {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		channel := channelOf(t, key, key)
		p.once(t, key, "the channel "+string(channel))
		p.Policy.Channels[channel] = choose(t, key, t.text(key), gate.Full, gate.AskBeforeChanges, gate.ReadOnly, gate.Off)
	}
}

func (p *parser) readMail(t table) {
	t.only("replies")
	if t.has("replies") {
		p.once(t, "replies", "the mail reply policy")
		p.Policy.AnswerContacts = choose(t, "replies", t.text("replies"), "ask", "known-contacts") == "known-contacts"
	}
}

func (p *parser) readSite(t table) {
	t.only("host", "may_receive_data")
	t.require("host")
	for _, address := range addresses(t, "host") {
		if address.Kind() != gate.Site {
			t.fail("host", "a mail address is not a site; name it as the destination of a [[rule]]")
		}
		p.Policy.Sites = append(p.Policy.Sites, gate.TrustedSite{Address: address, MayReceiveData: t.flag("may_receive_data")})
	}
}

func (p *parser) readCase(t table) {
	t.only("name", "tool", "arguments", "channel", "untrusted", "expect")
	t.require("name", "tool", "arguments", "expect")
	c := Case{Name: t.text("name"), Tool: toolOf(t, t.text("tool")), Channel: gate.Terminal}
	var err error
	if c.Arguments, err = json.Marshal(one[map[string]any](t, "arguments", `a table, such as { command = "ls" }`)); err != nil {
		t.fail("arguments", "these arguments cannot be written as JSON: %v", err)
	}
	if t.has("channel") {
		c.Channel = channelOf(t, "channel", t.text("channel"))
	}
	if t.flag("untrusted") {
		c.Labels = gate.Untrusted
	}
	for _, word := range t.texts("expect") {
		c.Expect = append(c.Expect, verdictOf(t, "expect", word))
	}
	p.Cases = append(p.Cases, c)
}

func verdictOf(t table, key, word string) gate.Verdict {
	return choose(t, key, word, gate.Allow, gate.Ask, gate.Deny)
}

func channelOf(t table, key, word string) gate.Channel {
	return choose(t, key, word, slices.Sorted(maps.Keys(gate.DefaultChannels()))...)
}

func addresses(t table, key string) []gate.Address {
	var list []gate.Address
	for _, text := range t.texts(key) {
		address, err := gate.ParseAddress(text)
		if err != nil {
			t.fail(key, "%q cannot be %q: %v", key, text, err)
		}
		list = append(list, address)
	}
	return list
}
