package registry

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/layer"
	"albert/internal/tool"
	"albert/internal/visible"
)

const (
	maxDeclared     = 32
	maxDeclaredName = 1024
)

// Declaration is what each call of a tool may do, as the owner confirmed it.
// The zero value declares nothing, which makes every call Tier 3.
type Declaration api.DeclaredEffects

// Check refuses a declaration that is malformed or contradicts itself.
func (d Declaration) Check() error {
	names := slices.Concat(d.Reads, d.Writes, d.Destinations, d.Arguments())
	switch {
	case d.Changes == "" && len(names) == 0 && !d.PublicResult && !d.TrustedResult && !d.Outbox:
		return nil
	case !slices.Contains([]api.Changes{api.ChangesNothing, api.ChangesUndoable, api.ChangesIrreversible}, d.Changes):
		return errors.New(`"changes" must be "nothing", "undoable" or "irreversible"`)
	case d.Changes == api.ChangesNothing && len(d.Writes) > 0:
		return errors.New(`a tool that writes to a folder changes something; declare "undoable" or "irreversible"`)
	case d.Changes == api.ChangesNothing && (d.Outbox || len(d.RecipientArguments) > 0):
		return errors.New(`a tool with recipients or an outbox changes something; declare "undoable" or "irreversible"`)
	case d.PublicResult && len(d.Reads) > 0:
		return errors.New(`what is read from a folder is private; leave out "public_result"`)
	case d.TrustedResult && len(d.Reads)+len(d.Destinations)+len(d.LinkArguments) > 0:
		return errors.New(`anyone could have written a file or a site's answer; leave out "trusted_result"`)
	case len(names) > maxDeclared:
		return fmt.Errorf("%d folders, destinations and arguments are declared; the limit is %d", len(names), maxDeclared)
	}
	for _, name := range names {
		if name == "" || len(name) > maxDeclaredName || visible.Line(name) != name {
			return fmt.Errorf("%q is not a folder, destination or argument: it takes 1 to %d bytes of visible text", visible.Clip(name, 80), maxDeclaredName)
		}
	}
	_, err := d.destinations()
	return err
}

// Arguments lists the arguments that say where a call goes.
func (d Declaration) Arguments() []string {
	return slices.Concat(d.RecipientArguments, d.LinkArguments, d.StoredArguments)
}

// Fits is Check for one tool. It also refuses an argument that the schema lacks:
// with a misspelt one, every call would seem to reach no one.
func (d Declaration) Fits(schema json.RawMessage) error {
	if err := d.Check(); err != nil || len(d.Arguments()) == 0 {
		return err
	}
	known := Properties(schema)
	for _, name := range d.Arguments() {
		if !slices.Contains(known, name) {
			return fmt.Errorf("it has no argument %q; its schema has %q", name, known)
		}
	}
	return nil
}

// Properties lists the arguments that a schema names.
func Properties(schema json.RawMessage) []string {
	return slices.Sorted(maps.Keys(members(members(schema)["properties"])))
}

// Default gives what a schema says an argument is when it is left out, or nil.
func Default(schema json.RawMessage, name string) json.RawMessage {
	value := members(members(members(schema)["properties"])[name])["default"]
	var decoded any
	if json.Unmarshal(value, &decoded) != nil || decoded == nil || decoded == "" {
		return nil
	}
	return value
}

// members is empty for anything but a JSON object.
func members(object json.RawMessage) (all map[string]json.RawMessage) {
	if json.Unmarshal(object, &all) != nil {
		return nil
	}
	return all
}

// Effects is what any call does, whatever its arguments. Folders are resolved anew each
// time, and one that leads to a hidden place comes out hidden, which the gate denies.
func (d Declaration) Effects(scope tool.Scope) (gate.Effects, error) {
	if d.Changes == "" {
		return gate.Effects{Labels: gate.Private | gate.Untrusted}, nil
	}
	reads, unread := folders(scope, d.Reads)
	writes, unwritten := folders(scope, d.Writes)
	destinations, err := d.destinations()
	effects := gate.Effects{
		Declared: true, Reads: reads, Writes: writes, Destinations: destinations,
		ReadsOwnerData: !d.PublicResult,
		Undoable:       d.Changes == api.ChangesUndoable,
		// The gate expects a write outside the workspace to become a proposal.
		// Other people's code may simply make it.
		Irreversible: d.Changes == api.ChangesIrreversible ||
			slices.ContainsFunc(writes, func(p layer.Path) bool { return p.Layer != layer.Workspace }),
	}
	if !d.PublicResult {
		effects.Labels |= gate.Private
	}
	if !d.TrustedResult {
		effects.Labels |= gate.Untrusted
	}
	if effects.Tier() == 0 {
		effects.ReadsOwnerData = true // no declaration gets past the judge
	}
	return effects, errors.Join(unread, unwritten, err)
}

func folders(scope tool.Scope, names []string) (paths []layer.Path, err error) {
	for _, name := range names {
		path, err := scope.Files.Resolve(name)
		if err != nil {
			return nil, err
		}
		if owners := path.Layer == layer.Workspace || path.Layer == layer.Reference; !owners && scope.Files.HoldsHidden(path.Name) {
			path.Layer = layer.Hidden
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func (d Declaration) destinations() (all []gate.Destination, err error) {
	for _, name := range d.Destinations {
		address, err := gate.ParseAddress(name)
		if strings.Contains(name, "*") {
			err = errors.New("name each host or mail address in full")
		}
		if err != nil {
			return nil, fmt.Errorf("the destination %q: %w", name, err)
		}
		all = append(all, gate.Destination{Kind: address.Kind(), Name: strings.ToLower(name)})
	}
	return all, nil
}
