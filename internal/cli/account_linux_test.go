package cli

import (
	"strings"
	"testing"

	"albert/internal/mail/mailtest"
)

func TestAccountAddAsksOnlyForWhatIsMissingAndHidesThePassword(t *testing.T) {
	box, o := mailtest.New(t), newOwner(t)
	p := o.onTerminal("account", "add", "--imap", box.IMAP)
	for _, step := range [][2]string{
		{"Mail address: ", box.Address}, {"SMTP server", box.SMTP}, {"CalDAV URL of the calendar [none]: ", ""},
		{"app password of " + box.Address, mailtest.Password},
	} {
		p.expect(step[0])
		p.press(step[1] + "\r")
	}
	p.expect("saved the account as example")
	p.exits(0)
	if shown := p.text(); strings.Contains(shown, mailtest.Password) || strings.Contains(shown, "IMAP server") {
		t.Errorf("the terminal showed:\n%s", shown)
	}
	o.holds(o.run("account", "list"), "example", box.Address, box.IMAP, box.SMTP)
}
