package seatbelt

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/layer"
	"albert/internal/libsystem"
)

//go:embed base.sb
var baseRules string

// profile is Seatbelt's rules for one command. The last rule that matches
// decides. A path is only ever a parameter, so no name can add a rule.
type profile struct {
	text  strings.Builder
	paths []string
}

const (
	reading = "file-read* file-clone"
	running = "file-map-executable process-exec*"
	writing = "file-write* network-bind network-inbound network-outbound" // Unix sockets are matched by path
)

func newProfile(l layout, c call, ports []int) *profile {
	p := new(profile)
	p.text.WriteString(libsystem.DenyAll + baseRules)
	p.ownersFiles(l, c)
	p.mirror(l, c.root())
	p.rule("allow file-read*", "literal", c.openMark())
	for _, port := range ports {
		fmt.Fprintf(&p.text, "(allow network-outbound (remote tcp4 \"localhost:%d\"))\n", port)
	}
	return p
}

// ownersFiles covers what is read where it lies. Nothing there is writable.
func (p *profile) ownersFiles(l layout, c call) {
	shown := []string{c.root()}
	for _, path := range sorted(l.layers) {
		if !layer.WithinAny(path, l.copied) {
			p.grant(l.layers[path], path)
			shown = append(shown, path)
		}
	}
	p.grant(hidden, l.copied...)
	p.grant(hidden, slices.DeleteFunc(slices.Clone(l.masks), func(mask string) bool { return layer.WithinAny(mask, l.copied) })...)
	p.grant(hidden, string(c))
	for _, place := range sorted(l.Pinned) {
		p.grant(runnable, l.Pinned[place])
		shown = append(shown, l.Pinned[place])
	}
	p.rule("allow file-read-metadata", "path-ancestors", shown...)
}

func (p *profile) mirror(l layout, root string) {
	p.grant(readable, root)
	// Moving a folder above a read-only place would take it out from under its rule.
	fixed := map[string]bool{}
	show := func(a access, path string) {
		p.grant(a, root+path)
		for ; path != "/"; path = filepath.Dir(path) {
			fixed[root+path] = true
		}
	}
	for _, path := range l.scratch() {
		show(writable, path)
	}
	for _, path := range sorted(l.layers) {
		if layer.WithinAny(path, l.copied) {
			show(l.layers[path], path)
		}
	}
	p.rule("deny file-write-unlink", "literal", sorted(fixed)...)
}

// grant says all that holds below the paths, overriding every rule before it.
func (p *profile) grant(a access, paths ...string) {
	operations := []string{writing, running, reading}
	if denied := operations[:a]; len(denied) > 0 {
		p.rule("deny "+strings.Join(denied, " "), "subpath", paths...)
	}
	if allowed := operations[a:]; len(allowed) > 0 {
		p.rule("allow "+strings.Join(allowed, " "), "subpath", paths...)
	}
}

func (p *profile) rule(head, filter string, paths ...string) {
	if len(paths) == 0 {
		return // a rule with no filter would match everything
	}
	p.text.WriteString("(" + head)
	for _, path := range paths {
		fmt.Fprintf(&p.text, " (%s (param \"P%d\"))", filter, len(p.paths))
		p.paths = append(p.paths, path)
	}
	p.text.WriteString(")\n")
}

// arguments are sandbox-exec's, up to the command.
func (p *profile) arguments() []string {
	arguments := []string{"-p", p.text.String()}
	for i, path := range p.paths {
		arguments = append(arguments, fmt.Sprintf("-DP%d=%s", i, path))
	}
	return append(arguments, "--")
}
