package constitution

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"albert/internal/gate"
	"albert/internal/layer"
)

func mustParse(t *testing.T, text, userHome string) *Constitution {
	t.Helper()
	c, err := Parse([]byte(text), userHome)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func fenced(body string) string { return "# Rules\n\n```toml\n" + body + "\n```\n" }

func reading(c *Constitution, name string) gate.Verdict {
	return c.Policy.Decide(gate.Call{Tool: "read_file", Channel: gate.Terminal, Effects: gate.Effects{
		Declared: true, Reads: []layer.Path{{Name: name, Layer: layer.Undeclared}},
	}}).Verdict
}

func TestDefault(t *testing.T) {
	c := mustParse(t, string(Default()), "/home/ada")
	if want := (&gate.Policy{Channels: gate.DefaultChannels()}); !reflect.DeepEqual(c.Policy, want) {
		t.Errorf("policy: %+v", c.Policy)
	}
	if !strings.Contains(c.Prose, "## Inviolable rules\n\n- Never") || strings.Contains(c.Prose, "verdict") {
		t.Errorf("prose: %s", c.Prose)
	}
	if len(c.Cases) != 3 || string(c.Cases[0].Arguments) != `{"command":"npm test"}` || c.Cases[0].Expect[0] != gate.Allow {
		t.Errorf("cases: %+v", c.Cases)
	}
}

func TestTheDefaultsExamplesWorkWhenSwitchedOn(t *testing.T) {
	text := string(Default())
	for _, start := range []string{"[[", "name =", "verdict =", "path =", "host =", "may_receive_data ="} {
		text = strings.ReplaceAll(text, "\n# "+start, "\n"+start)
	}
	c := mustParse(t, text, "/home/ada")
	if reading(c, "/home/ada/Documents/taxes/2026.pdf") != gate.Deny || len(c.Policy.Sites) != 1 {
		t.Errorf("policy: %+v", c.Policy)
	}
}

func TestDefaultWithTrustedSites(t *testing.T) {
	sites := mustParse(t, string(Default("example.com", "127.0.0.1:8080")), "").Policy.Sites
	if len(sites) != 2 || sites[0].MayReceiveData {
		t.Errorf("sites: %+v", sites)
	}
	if _, err := Parse(Default("a.test\"\nmay_receive_data = true\n#"), ""); err == nil {
		t.Error("a host wrote TOML of its own")
	}
}

// Each mistake is on the line that ends in "#!".
var mistakes = []struct{ text, want string }{
	{fenced("[[rule]]\nverdict = 'deny'\npth = 'a' #!"), `unknown key "pth"`},
	{fenced("[[rule]]\nverdict = 'deny'\ntier = 3\n\n[[rule]]\ntier = 3\nverdict = 'block' #!"), "choose from allow, ask, deny"},
	{fenced("[mail]") + fenced("[[rules]] #!\nverdict = 'deny'"), `unknown key "rules"`},
	{fenced("\nverdict = 'deny' #!"), `unknown key "verdict"`},
	{fenced("[[rule]] #!\ntool = 'shell'"), `"verdict" is missing`},
	{fenced("[[rule]] #!\nverdict = 'allow'"), "which calls"},
	{fenced("[[rule]]\nverdict = deny #!"), "not valid TOML"},
	{fenced("[[rule]]\nverdict = 'deny'\nverdict = 'allow' #!"), "not valid TOML"},
	{fenced("[mail]\n[mail] #!"), "not valid TOML"},
	{fenced("[channels]\nweb = 'full'\ntelegarm = 'off' #!"), "choose from job, mail"},
	{fenced("[channels]\nweb = 'none' #!"), "choose from full"},
	{fenced("[[channels]] #!\nweb = 'off'"), "written [channels]"},
	{fenced("[channels]\nweb = 'off'") + fenced("[channels]\nweb = 'full' #!"), "already set at line 5"},
	{fenced("[mail]\nreplies = 'always' #!"), "choose from ask, known-contacts"},
	{fenced("[[site]]\nhost = 'https://example.com/docs' #!"), `no "https://"`},
	{fenced("[[site]]\nhost = '*' #!"), "only a host"},
	{fenced("[[site]]\nhost = 'a@example.com' #!"), "not a site"},
	{fenced("[[site]]\nhost = 'a.test'\nmay_receive_data = 'no' #!"), "true or false"},
	{fenced("[[test]] #!\nname = 'a'\ntool = 'shell'\narguments = {}"), `"expect" is missing`},
	{fenced("[[test]]\nname = 'a'\ntool = 'shell'\nexpect = 'ask'\narguments = 'ls' #!"), "a table"},
	{denying("tool = 'bash'"), "choose from read_file"},
	{denying("tool = 'shel*'\ntier = 4 #!"), "choose from 0, 1, 2, 3"},
	{denying("tool = 'a__*x'"), "choose from"},
	{denying("tool = []"), "empty list"},
	{denying("tool = ['shell', 3]"), "text in quotes"},
	{denying("tier = '3'"), "a number"},
	{denying("channel = 'email'"), "choose from"},
	{denying("path = ''"), "empty"},
	{denying("path = 'a/[b'"), "brackets"},
	{denying("path = '../a'"), `".."`},
	{denying("path = '$HOME/a'"), "not expanded"},
	{denying("path = '~bob/a'"), `"~/"`},
	{denying(`path = 'secret\*'`), `with "/"`},
	{denying("path = '{~/a,~/b}'"), "as a list"},
	{denying("path = \"a\\u200b\""), "invisible"},
	{denying("destination = 'bücher.test'"), "ASCII"},
	{denying("destination = 'example.com/a'"), "only a host"},
	{denying("destination = 'a.test:99999'"), "port"},
	{denying("destination = 'Bob <bob@a.test'"), "one mail address"},
	{denying("credential = '*'"), "in full"},
	{denying("tool = 'shell'\naccess = 'read' #!"), "has none"},
	{denying("tool = 'shell'\neven_if_untrusted = true #!"), "only an allow rule"},
	{denying("destination = 'a.test'\ntier = 1 #!"), "never match"},
	{"text\n```toml #!\n[mail]\n", "never closed"},
	{"```toml #!\n[mail]\n\ntext\n```toml\n[channels]\n```", "never closed"},
	{"text\n~~~ #!\nNever pay.\n```", "never closed"},
	{"```\n[[rule]] #!\n```", "not be enforced"},
	{"```tmol\ntool = 'shell'\nverdict = 'deny' #!\n```", "not be enforced"},
	{"```yaml\n[channels] #!\n```", "not be enforced"},
	{"text\n\n    [[rule]] #!\n", "not be enforced"},
	{"text\n> ```toml #!\n> [mail]\n> ```", "not be enforced"},
	{"````md\n```toml #!\n```\n````", "not be enforced"},
	{"<!--\n```toml #!\n[mail]\n```\n-->", "HTML comment"},
	{"a\nb\ncaf\xe9 #!", "UTF-8"},
	{"#!\n" + strings.Repeat("a", maxBytes), "1 MiB"},
}

func denying(lines string) string {
	if !strings.Contains(lines, "#!") {
		lines += " #!"
	}
	return fenced("[[rule]]\nverdict = 'deny'\n" + lines)
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for _, m := range mistakes {
		before, _, _ := strings.Cut(m.text, "#!")
		line := strings.Count(before, "\n") + 1
		for _, text := range []string{m.text, strings.ReplaceAll(m.text, "\n", "\r\n")} {
			_, err := Parse([]byte(text), "/home/ada")
			if e, ok := errors.AsType[*Error](err); !ok || e.Line != line || !strings.Contains(e.Message, m.want) {
				t.Errorf("%.200q\n got %v\nwant line %d: %s", text, err, line, m.want)
			}
		}
	}
}

func TestWaysToWriteARule(t *testing.T) {
	const rule = "[[rule]]\nverdict = 'deny'\npath = '~/a'\n"
	for _, text := range []string{
		"~~~toml\n" + rule + "~~~",
		"``` TOML title\n" + rule + "````  \n",
		"- a list\n\n    ```toml\n    [[rule]]\n    verdict = 'Deny'\n    path = ['./a/']\n    ```",
		"<!-- a note -->\n```code``` in a line\n```toml\n" + rule + "```",
		fenced("[rule]\nverdict = 'deny'\ntool = 'Read_File'"),
	} {
		if reading(mustParse(t, text, "/home/ada"), "/home/ada/a/b") != gate.Deny {
			t.Errorf("not enforced: %q", text)
		}
	}
}

func TestProseIsAllButTheTomlBlocks(t *testing.T) {
	c := mustParse(t, "One.\n\n```toml\n[mail]\n```\n\nTwo, by [mail].\n```text\nThree.\n```\n", "")
	if want := "One.\n\nTwo, by [mail].\n```text\nThree.\n```"; c.Prose != want {
		t.Errorf("got %q", c.Prose)
	}
}

func TestWindowsFilesReadTheSame(t *testing.T) {
	text := string(Default("example.com")) + fenced("[[rule]]\nverdict = 'deny'\npath = '~/café'")
	want := mustParse(t, text, "/home/ada")
	windows := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, saved := range []string{windows, string(wide)} {
		if got := mustParse(t, saved, "/home/ada"); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if mustParse(t, text+"More.", "/home/ada").Hash == want.Hash {
		t.Error("an edit kept the hash")
	}
}

func TestAHomeFolderIsNoPattern(t *testing.T) {
	c := mustParse(t, denying("path = '~/a'"), "/home/[x]*")
	if reading(c, "/home/[x]*/a") != gate.Deny || reading(c, "/home/xy/a") == gate.Deny {
		t.Errorf("guarded: %q", c.Policy.Guarded())
	}
}

func TestOnlyGuardsFollowLinks(t *testing.T) {
	userHome := t.TempDir()
	target, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.Symlink(target, filepath.Join(userHome, "link"))); err != nil {
		t.Fatal(err)
	}
	for verdict, want := range map[string]gate.Verdict{"deny": gate.Deny, "allow": gate.Ask} {
		c := mustParse(t, fenced(fmt.Sprintf("[[rule]]\nverdict = %q\npath = '~/link/new/*.pdf'", verdict)), userHome)
		if got := reading(c, target+"/new/a.pdf"); got != want {
			t.Errorf("%s rule: got %v, want %v", verdict, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Default("example.com"))
	for _, m := range mistakes[:len(mistakes)-1] {
		f.Add([]byte(m.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data, "/home/ada")
		if err != nil {
			if e, ok := errors.AsType[*Error](err); !ok || e.Line < 1 || e.Line > len(data)+1 || strings.ContainsAny(e.Message, "\x1b\n") {
				t.Fatalf("bad error: %q", err)
			}
			return
		}
		hidden := gate.Effects{Declared: true, Reads: []layer.Path{{Name: "/home/ada/.ssh/key"}}}
		if d := c.Policy.Decide(gate.Call{Channel: gate.Terminal, Effects: hidden}); d.Verdict != gate.Deny {
			t.Fatalf("a hidden path got %+v", d)
		}
		if verdict := reading(c, "/home/ada/a"); verdict == gate.Allow && len(c.Policy.Rules) == 0 {
			t.Fatal("an undeclared path was opened with no rule")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, rules := range []int{0, 1000, 10_000} {
		text := append(Default(), fenced(strings.Repeat("[[rule]]\nverdict = 'deny'\npath = '*.pem'\n", rules))...)
		b.Run(fmt.Sprint(rules), func(b *testing.B) {
			for b.Loop() {
				if _, err := Parse(text, "/home/ada"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestRulesDoNotShareNames(t *testing.T) {
	rule := func(name string) string { return "[[rule]]\nname = '" + name + "'\nverdict = 'ask'\ntool = 'shell'\n" }
	mustParse(t, fenced(rule("mine")+rule("judgement")), "/home/ada")
	for _, name := range []string{"Mine ", "deletes-files", "Irreversible", "tier-2", "judge", "judge-halt", "constitution.md:2"} {
		_, err := Parse([]byte(fenced(rule("mine"))+"\n"+fenced(rule(name))), "/home/ada")
		if err == nil || !strings.Contains(err.Error(), "name") {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestCurlyQuotesAreNamed(t *testing.T) {
	if _, err := Parse([]byte("```toml\n[[rule]]\nverdict = “deny”\n```\n"), "/home/ada"); err == nil || !strings.Contains(err.Error(), "line 3: this is not valid TOML: use straight quotes") {
		t.Errorf("got %v", err)
	}
}
