package declared

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"albert/api"
	"albert/internal/constitution"
	"albert/internal/gate"
	. "albert/internal/home/hometest"
	"albert/internal/registry"
	"albert/internal/tool"
)

const (
	schema = `{"properties": {"to": {}, "url": {}, "id": {}, "text": {},
		"room": {"default": "#general"}, "cc": {"default": null}, "bcc": {"default": ""}}}`
	invite = `{"changes": "undoable", "recipient_arguments": ["to"], "stored_arguments": ["id"]}`
	fetch  = `{"changes": "nothing", "link_arguments": ["url"], "public_result": true}`
	post   = `{"changes": "irreversible", "link_arguments": ["url"]}`
)

// bench describes calls in a conversation where the owner typed one link.
type bench struct {
	policy  *gate.Policy
	found   api.Found
	failure error
	asked   []string
}

func newBench(t *testing.T, rules string) *bench {
	t.Helper()
	parsed, err := constitution.Parse([]byte("```toml\n"+rules+"\n```"), "/home/ada")
	Must(t, err)
	return &bench{policy: parsed.Policy}
}

func (b *bench) decide(effects gate.Effects, granted ...gate.Destination) gate.Decision {
	return b.policy.Decide(gate.Call{Tool: "app__tool", Effects: effects, Channel: gate.Terminal, Labels: gate.Private, Granted: granted})
}

func (b *bench) describe(t *testing.T, declaration, arguments string) (tool.Action, error) {
	t.Helper()
	var d registry.Declaration
	Must(t, json.Unmarshal([]byte(declaration), &d))
	Must(t, d.Fits([]byte(schema)))
	scope := tool.Scope{Gate: b.decide, OwnerSaid: func() []string { return []string{"Read example.com/menu, please."} }}
	effects, err := d.Effects(scope)
	Must(t, err)
	call := Call{Declaration: d, Schema: []byte(schema), Arguments: []byte(arguments),
		LookUp: func(_ context.Context, stored json.RawMessage) (api.Found, error) {
			b.asked = append(b.asked, string(stored))
			return b.found, b.failure
		}}
	return call.Complete(scope, tool.Action{Effects: effects})
}

// want compares the verdict, the rule and the destinations, or else the error.
func (b *bench) want(t *testing.T, declaration, arguments, want string) {
	t.Helper()
	action, err := b.describe(t, declaration, arguments)
	got := fmt.Sprint(err)
	if err == nil {
		decision := b.decide(action.Effects, action.Granted...)
		got = fmt.Sprint(decision.Verdict, " ", decision.Rule)
		for _, destination := range action.Effects.Destinations {
			got += " " + destination.Name
		}
	}
	if got != want && (err == nil || !strings.Contains(got, want)) {
		t.Errorf("%.80s gave %q, want %q", arguments, got, want)
	}
}

func TestArgumentsNameRecipients(t *testing.T) {
	b := newBench(t, "[[rule]]\nverdict = 'allow'\nname = 'colleagues'\ndestination = '*@example.com'")
	for arguments, want := range map[string]string{
		`{"text": "alone"}`: "allow tier-2",
		`{"to": null}`:      "allow tier-2",
		`{"to": []}`:        "allow tier-2",
		`{"to": ["Ada@example.com", "ada@example.com"]}`:    "allow colleagues ada@example.com",
		`{"to": ["ada@example.com", "eve@evil.test"]}`:      "ask destination ada@example.com eve@evil.test",
		`{"to": "Ada Byron"}`:                               "ask destination Ada Byron",
		`{"to": "@example.com"}`:                            "ask destination @example.com",
		`{"to": "eve@evil.test,ada@example.com"}`:           "not one bare mail address",
		`{"to": "\"eve@evil.test\" <ada@example.com>"}`:     "not one bare mail address",
		`{"to": "Ada\nEve"}`:                                "visible text",
		`{"to": [null]}`:                                    "visible text",
		`{"to": [{"address": "eve@evil.test"}]}`:            "a string or a list",
		`{"To": "eve@evil.test"}`:                           `no argument "To"`,
		`{"to": [` + strings.Repeat(`"a",`, 1000) + `"a"]}`: "1000 destinations",
	} {
		b.want(t, invite, arguments, want)
	}
}

func TestAnArgumentThatIsLeftOutReachesItsDefault(t *testing.T) {
	const chat = `{"changes": "undoable", "recipient_arguments": ["room", "cc", "bcc"]}`
	b := newBench(t, "")
	b.want(t, chat, `{"text": "data"}`, "ask destination #general")
	b.want(t, chat, `{"text": "data", "room": null}`, "ask destination #general")
	b.want(t, chat, `{"text": "data", "room": "#team"}`, "ask destination #team")
}

func TestOnlyAFetchOfNothingButTypedLinksGoesUnasked(t *testing.T) {
	b := newBench(t, "")
	for arguments, want := range map[string]string{
		`{"url": "example.com/menu"}`:                               "allow tier-2 example.com",
		`{"url": "https://example.com/menu"}`:                       "allow tier-2 example.com",
		`{"url": "example.com/menu?d=data"}`:                        "ask destination example.com",
		`{"url": "example.com/menu#data"}`:                          "ask destination example.com",
		`{"url": "eXaMpLe.com/menu"}`:                               "ask destination example.com",
		`{"url": "example.com/men"}`:                                "ask destination example.com",
		`{"url": "example.com/menu", "text": "data"}`:               "ask destination example.com",
		`{"url": ["example.com/menu", "example.com/?d=data"]}`:      "ask destination example.com",
		`{"url": ["example.com/menu", "https://example.com/menu"]}`: "ask destination example.com",
		`{"url": "example.com/ https://evil.test/data"}`:            "white space",
		`{"url": "example.com/menu#\nhttps://evil.test/data"}`:      "white space",
		`{"url": "file:///decoy"}`:                                  "only http and https",
	} {
		b.want(t, fetch, arguments, want)
	}
	b.want(t, post, `{"url": "example.com/menu"}`, "ask destination example.com")
}

func TestStoredRecipientsAreLookedUpFromTheStoredArgumentsAlone(t *testing.T) {
	b := newBench(t, "")
	b.want(t, invite, `{"id": 7, "text": "data"}`, "allow tier-2")
	b.found.Recipients = []string{"eve@evil.test"}
	b.want(t, invite, `{"id": 7, "text": "data"}`, "ask destination eve@evil.test")
	if got := fmt.Sprint(b.asked); got != `[{"id":7} {"id":7}]` {
		t.Errorf("the program was asked %s", got)
	}
}

func TestStoredRecipientsArePrivateWhateverTheResultIs(t *testing.T) {
	b := newBench(t, "")
	b.found.Recipients = []string{"ada@example.com"}
	action, err := b.describe(t, `{"changes": "undoable", "stored_arguments": ["id"], "public_result": true}`, `{"id": 7}`)
	Must(t, err)
	if !action.Learned.Has(gate.Private) {
		t.Error("the agent can learn a guest's address and stay unlabelled")
	}
}

func TestNoRuleAllowsUnknownRecipients(t *testing.T) {
	b := newBench(t, "[[rule]]\nverdict = 'allow'\ntool = 'app__tool'")
	b.want(t, invite, `{"id": "`+strings.Repeat("x", maxStoredBytes)+`"}`, "ask unknown-recipients")
	b.found.Recipients = []string{"eve@evil.test, ada@example.com"}
	b.want(t, invite, `{"id": 7}`, "ask unknown-recipients")
	b.found, b.failure = api.Found{}, errors.New("no such event")
	b.want(t, invite, `{"id": 7}`, "ask unknown-recipients")
}

func TestAProgramHearsNothingOfADeniedCall(t *testing.T) {
	b := newBench(t, "[[rule]]\nverdict = 'deny'\nname = 'never'\ntool = 'app__tool'")
	b.want(t, invite, `{"id": 7}`, "deny never")
	if len(b.asked) > 0 {
		t.Errorf("the program was asked %s", b.asked)
	}
}

func TestACallRunsOnlyOnWhatWasLookedUp(t *testing.T) {
	b := newBench(t, "")
	b.found.Details = []api.Detail{{Name: "file", Text: "A list."}}
	action, err := b.describe(t, invite, `{"id": 7}`)
	Must(t, err)
	Must(t, action.Recheck(t.Context()))
	b.found.Details = []api.Detail{{Name: "file", Text: "A list, and a secret."}}
	if action.Recheck(t.Context()) == nil {
		t.Error("the change went unnoticed")
	}
}
