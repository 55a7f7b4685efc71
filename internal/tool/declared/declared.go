// Package declared works out where one call of other people's code goes, from
// its arguments and what the owner confirmed about them.
package declared

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/mail/address"
	"albert/internal/registry"
	"albert/internal/tool"
	"albert/internal/visible"
	"albert/internal/weblink"
)

const (
	maxDestinations = 1000
	maxNameBytes    = 254
)

// Call is one call of a declared tool.
type Call struct {
	Declaration       registry.Declaration
	Schema, Arguments json.RawMessage
	// LookUp is nil for a tool that cannot be asked about its stored arguments.
	LookUp LookUp
}

// arguments are those of a call, less the null ones.
type arguments map[string]json.RawMessage

// Complete adds what depends on the arguments to an action that has the
// declaration's fixed effects.
func (c Call) Complete(scope tool.Scope, action tool.Action) (tool.Action, error) {
	action.Summary, action.Outbox = string(c.Arguments), c.Declaration.Outbox
	if len(c.Declaration.Arguments()) == 0 {
		return action, nil
	}
	given, err := c.parse()
	if err != nil {
		return tool.Action{}, err
	}
	action.Effects.Destinations = slices.Clone(action.Effects.Destinations)
	people, err := given.texts(c.Declaration.RecipientArguments)
	if err == nil {
		err = addRecipients(&action.Effects, people)
	}
	if err == nil {
		err = c.addLinks(scope, &action, given)
	}
	if err != nil {
		return tool.Action{}, err
	}
	c.addStored(scope, &action, given)
	return action, nil
}

func (c Call) parse() (given arguments, err error) {
	if err := json.Unmarshal(c.Arguments, &given); err != nil {
		return nil, err
	}
	known := registry.Properties(c.Schema)
	for name, value := range given {
		// The tool might read "To" or "recipient" as its "to".
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("the tool has no argument %q", visible.Clip(name, 80))
		}
		if string(value) == "null" {
			delete(given, name)
		}
	}
	// A tool that is given no recipient uses its default one.
	for _, name := range c.Declaration.Arguments() {
		if value := registry.Default(c.Schema, name); given[name] == nil && value != nil {
			given[name] = value
		}
	}
	return given, nil
}

// texts gives the values of the named arguments, each a text or a list of texts.
func (a arguments) texts(names []string) (all []string, err error) {
	for _, name := range names {
		var one string
		var many []string
		switch value := a[name]; {
		case value == nil:
		case json.Unmarshal(value, &one) == nil:
			all = append(all, one)
		case json.Unmarshal(value, &many) == nil:
			all = append(all, many...)
		default:
			return nil, fmt.Errorf("the argument %q says where the call goes, so it must be a string or a list of strings", name)
		}
	}
	if len(all) > maxDestinations {
		return nil, errTooMany()
	}
	return all, nil
}

func errTooMany() error { return fmt.Errorf("a call can have %d destinations", maxDestinations) }

// addRecipients makes a call with any recipient irreversible: a message cannot be taken back.
func addRecipients(effects *gate.Effects, people []string) error {
	if len(people) > maxDestinations {
		return errTooMany()
	}
	for _, person := range people {
		name, err := recipient(person)
		if err != nil {
			return err
		}
		effects.Irreversible = true
		add(effects, gate.Destination{Kind: gate.Recipient, Name: name})
	}
	return nil
}

// recipient takes a user name or an account number as it is. A mail address must
// be bare, so that the tool cannot find another in it than the rules do.
func recipient(text string) (string, error) {
	if strings.TrimSpace(text) == "" || len(text) > maxNameBytes || visible.Line(text) != text {
		return "", fmt.Errorf("%q is not a recipient: it takes 1 to %d bytes of visible text", visible.Clip(text, 80), maxNameBytes)
	}
	if !strings.Contains(text[1:], "@") {
		return text, nil
	}
	if normal, err := address.Normal(text); err == nil && normal == strings.ToLower(text) {
		return normal, nil
	}
	return "", fmt.Errorf("%q is not one bare mail address, such as ada@example.com", visible.Clip(text, 80))
}

func add(effects *gate.Effects, destination gate.Destination) {
	if !slices.Contains(effects.Destinations, destination) {
		effects.Destinations = append(effects.Destinations, destination)
	}
}

// addLinks lets a fetch go unasked only if it holds nothing but links that the owner typed.
func (c Call) addLinks(scope tool.Scope, action *tool.Action, given arguments) error {
	texts, err := given.texts(c.Declaration.LinkArguments)
	if err != nil || len(texts) == 0 {
		return err
	}
	fetch := c.Declaration.Changes == api.ChangesNothing
	typed := fetch
	for name := range given {
		typed = typed && slices.Contains(c.Declaration.LinkArguments, name)
	}
	said := scope.OwnerSaid()
	var sites []gate.Destination
	pages := map[string]bool{}
	for _, text := range texts {
		link, err := parseLink(text)
		if err != nil {
			return err
		}
		// A list that repeats typed links could spell anything by their order.
		page := link.URL().Host + link.URL().RequestURI()
		typed = typed && !pages[page] && weblink.Typed(said, link) && addsNothing(text, link, said)
		pages[page], sites = true, append(sites, link.Site())
	}
	// A server's own hosts get more than a fetch, so the call is one only without them.
	action.Effects.Fetch = fetch && len(action.Effects.Destinations) == 0
	for _, site := range sites {
		if typed && !slices.Contains(action.Effects.Destinations, site) {
			action.Granted = append(action.Granted, site)
		}
		add(&action.Effects, site)
	}
	return nil
}

// parseLink takes only one word, so that the tool cannot find another link in it than the rules do.
func parseLink(text string) (weblink.Link, error) {
	if strings.ContainsFunc(text, unicode.IsSpace) || visible.Line(text) != text {
		return weblink.Link{}, errors.New("a URL may not hold white space or invisible characters; write a space as %20")
	}
	return weblink.Parse(text)
}

// addsNothing reports whether a link's spelling is the usual one or the owner's.
// The tool gets the text itself, where a fragment or the case of letters could carry data.
func addsNothing(text string, link weblink.Link, said []string) bool {
	return text == link.String() || text+"/" == link.String() ||
		slices.ContainsFunc(said, func(message string) bool { return strings.Contains(message, text) })
}

// Facts says in words what a declaration makes of a call's arguments.
func Facts(d registry.Declaration) (list []api.Detail) {
	for _, name := range d.RecipientArguments {
		list = append(list, api.Detail{Name: "Sends to", Text: fmt.Sprintf("whoever %q names", name)})
	}
	for _, name := range d.LinkArguments {
		list = append(list, api.Detail{Name: "Sends to", Text: fmt.Sprintf("the site of the link in %q", name)})
	}
	for _, name := range d.StoredArguments {
		list = append(list, api.Detail{Name: "Looks up", Text: fmt.Sprintf("whom %q reaches; the program gets that argument before the call is allowed", name)})
	}
	if d.Outbox {
		list = append(list, api.Detail{Name: "Asks", Text: "in the review at the end of the turn"})
	}
	return list
}
