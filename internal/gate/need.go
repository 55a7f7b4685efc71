package gate

import "fmt"

// need is one thing about a call that takes the owner's yes.
type need struct {
	kind    needKind
	name    string // the path, destination or credential
	address Address
}

// needKind is also the name of the built-in rule that asks.
type needKind string

const (
	undeclaredTool needKind = "undeclared-tool"
	strangers      needKind = "unknown-recipients"
	credential     needKind = "credential"
	outward        needKind = "destination"
	irreversible   needKind = "irreversible"
	outsideRead    needKind = "undeclared-path"
	deletion       needKind = "deletes-files"
)

// needsOf lists what makes a call ask, gravest first.
func needsOf(e Effects, granted func(Destination) bool) []need {
	var needs []need
	if !e.Declared {
		needs = append(needs, need{kind: undeclaredTool})
	}
	if e.Unresolved {
		needs = append(needs, need{kind: strangers})
	}
	for _, name := range e.Credentials {
		needs = append(needs, need{kind: credential, name: name})
	}
	for _, destination := range e.Destinations {
		if !granted(destination) {
			needs = append(needs, need{kind: outward, name: destination.Name, address: addressOf(destination)})
		}
	}
	// Sending cannot be undone, so a yes to the destinations is a yes to that.
	if e.Irreversible && len(e.Destinations) == 0 {
		needs = append(needs, need{kind: irreversible})
	}
	for _, path := range e.Reads {
		if undeclared(path) {
			needs = append(needs, need{kind: outsideRead, name: path.Name})
		}
	}
	for _, path := range e.Deletes {
		needs = append(needs, need{kind: deletion, name: path.Name})
	}
	return needs
}

func (n need) question() Decision {
	d := Decision{Verdict: Ask, Rule: string(n.kind), Remedy: "Approve it, or add an allow rule to the constitution."}
	switch n.kind {
	case undeclaredTool:
		d.Reason = "The tool does not declare what it does."
	case strangers:
		d.Reason, d.Remedy = "Albert could not find out whom it reaches.", "Approve it only if you know."
	case credential:
		d.Reason = fmt.Sprintf("It uses the credential %q.", n.name)
	case outward:
		d.Reason = fmt.Sprintf("It sends data to %q.", n.name)
	case irreversible:
		d.Reason = "It cannot be undone."
	case outsideRead:
		d.Reason = fmt.Sprintf("It reads %q, which is outside your declared folders.", n.name)
		d.Remedy = "Approve it, grant the folder for this conversation, or declare it in config.toml."
	case deletion:
		d.Reason = fmt.Sprintf("It deletes files of yours, starting with %q.", n.name)
	}
	return d
}
