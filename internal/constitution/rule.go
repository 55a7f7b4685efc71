package constitution

import (
	"fmt"
	"slices"
	"strings"

	"albert/internal/gate"
	"albert/internal/visible"
)

// builtInTools are the names that belong to Albert's own tools.
var builtInTools = []string{
	"read_file", "write_file", "edit_file", "set_cells", "list_dir", "search_files", "move_files", "shell", "compute",
	"report_concern", "web_fetch", "web_search", "browser", "remember", "recall", "remind", "list_mail",
	"read_mail", "archive_mail", "send_email", "list_events", "create_event",
	"read_event", "move_event", "cancel_event", "undo_event", "find_contact", "suggest_job", "use_skill", "find_tools",
	"jail",
}

// builtInRules and builtInFamilies are the names, and the starts of names, under
// which Albert itself decides.
var (
	builtInRules = []string{
		"jail-review",
		"hidden-path", "protected-path", "undeclared-path", "undeclared-tool", "unknown-tool", "credential",
		"destination", "unknown-recipients", "irreversible", "deletes-files", "granted", "channel-policy", "judge", "share-answers",
		"already-queued", "moving-target", "turn-ended", "new-job", "job-permit",
	}
	builtInFamilies = []string{"tier-", "judge-", "constitution.md:"}
)

var conditions = []string{"tool", "channel", "tier", "path", "destination", "credential"}

func (p *parser) readRule(t table) {
	t.only(slices.Concat([]string{"name", "verdict", "reason"}, conditions, []string{"access", "even_if_untrusted"})...)
	t.require("verdict")
	rule := gate.Rule{
		Line:            t.line(""),
		Name:            visible.Line(t.text("name")),
		Reason:          visible.Line(t.text("reason")),
		Verdict:         verdictOf(t, "verdict", t.text("verdict")),
		Destinations:    addresses(t, "destination"),
		Credentials:     t.texts("credential"),
		EvenIfUntrusted: t.flag("even_if_untrusted"),
	}
	if rule.Name == "" {
		rule.Name = fmt.Sprintf("constitution.md:%d", rule.Line)
	} else {
		p.claimName(t, rule.Name)
	}
	for _, name := range t.texts("tool") {
		rule.Tools = append(rule.Tools, toolOf(t, name))
	}
	for _, word := range t.texts("channel") {
		rule.Channels = append(rule.Channels, channelOf(t, "channel", word))
	}
	for _, number := range many[int64](t, "tier", "a number from 0 to 3, or a list of them") {
		rule.Tiers = append(rule.Tiers, choose[gate.Tier](t, "tier", fmt.Sprint(number), 0, 1, 2, 3))
	}
	for _, text := range t.texts("path") {
		globs, err := globsOf(text, p.userHome, rule.Verdict)
		if err != nil {
			t.fail("path", "the path %q cannot be used: %v", text, err)
		}
		rule.Paths = append(rule.Paths, globs...)
	}
	rule.Access = accessOf(t, rule.Tools)
	checkRule(t, rule)
	p.Policy.Rules = append(p.Policy.Rules, rule)
}

// claimName keeps names apart, because a yes to one rule goes by its name.
func (p *parser) claimName(t table, name string) {
	key := strings.ToLower(strings.TrimSpace(name))
	startsSo := func(start string) bool { return strings.HasPrefix(key, start) }
	if slices.Contains(builtInRules, key) || slices.ContainsFunc(builtInFamilies, startsSo) {
		t.fail("name", "%q is kept for Albert's own rules; choose another name", name)
	} else if line, taken := p.setAt["rule "+key]; taken {
		t.fail("name", "the rule at line %d is named %q too; rename or remove one of them", line, name)
	}
	p.setAt["rule "+key] = t.line("")
}

// toolOf refuses a misspelt name, which would match nothing. The tools of a
// server, NAME__tool, come and go, so only their form can be checked.
func toolOf(t table, name string) string {
	prefix, open := strings.CutSuffix(name, "*")
	if strings.Contains(name, "__") && !strings.ContainsAny(prefix, "*?, ") {
		return name
	}
	if open && slices.ContainsFunc(builtInTools, func(tool string) bool { return strings.HasPrefix(tool, prefix) }) {
		return name
	}
	return choose(t, "tool", name, builtInTools...)
}

// accessOf takes a rule about the writing tools to be about writing, so that
// it does not mask its paths from commands and searches.
func accessOf(t table, tools []string) gate.Access {
	if t.has("access") {
		return choose(t, "access", t.text("access"), gate.Read, gate.Write)
	}
	reads := func(tool string) bool {
		return !slices.Contains([]string{"write_file", "edit_file", "set_cells", "move_files"}, tool)
	}
	if len(tools) > 0 && !slices.ContainsFunc(tools, reads) {
		return gate.Write
	}
	return ""
}

// checkRule refuses a rule that would not do what it seems to say.
func checkRule(t table, rule gate.Rule) {
	lowest := gate.Tier(0)
	switch {
	case t.has("credential"):
		lowest = 3
	case t.has("destination"), t.has("path") && rule.Access == gate.Write:
		lowest = 2
	case t.has("path"):
		lowest = 1
	}
	switch {
	case !slices.ContainsFunc(conditions, t.has):
		t.fail("", "this rule does not say which calls it is about; add one of %s", strings.Join(conditions, ", "))
	case t.has("access") && !t.has("path"):
		t.fail("access", `"access" narrows a path, and this rule has none; add path = "**" for every path`)
	case rule.EvenIfUntrusted && rule.Verdict != gate.Allow:
		t.fail("even_if_untrusted", "only an allow rule lapses in an untrusted conversation; remove this line")
	case len(rule.Tiers) > 0 && slices.Max(rule.Tiers) < lowest:
		t.fail("tier", "this rule could never match: such a call is Tier %d or higher", lowest)
	case slices.ContainsFunc(rule.Credentials, func(name string) bool { return name == "" || strings.Contains(name, "*") }):
		t.fail("credential", "name each credential in full, as `albert secret list` shows it")
	}
}
