package mail

import (
	"fmt"
	"strings"
	"testing"

	. "albert/internal/alberttest"
)

func headerFrom(t *testing.T, raw string) Header {
	t.Helper()
	headers, err := parseHeaders(t.Context(), [][]byte{[]byte(raw + "\n\n")})
	Must(t, err)
	return headers[0]
}

func TestOnlyTheOwnServersDMARCPassMakesASender(t *testing.T) {
	const (
		results = "Authentication-Results: "
		ours    = results + "mx.home.test; "
		pass    = "dmarc=pass header.from=team.test"
		fail    = "dmarc=fail header.from=team.test"
		from    = "\nFrom: Bob <Bob@team.test>"
		bob     = "bob@team.test<nil>"
		failed  = "did not pass DMARC"
	)
	for name, tc := range map[string]struct{ raw, want string }{
		"a pass":                    {ours + pass + from, bob},
		"folded, with comments":     {results + "MX.home.test 1;\n spf=pass (a; \"b (c)) smtp.mailfrom=x@y.test;\n DMARC=pass (p=REJECT)\n\theader.from=Team.test;" + from, bob},
		"no check":                  {from[1:], "has not checked"},
		"another server":            {results + "mx.evil.test; " + pass + from, "is from"},
		"a longer name":             {results + "mx.home.test.evil.test; " + pass + from, "is from"},
		"a forgery below a failure": {ours + fail + "\n" + ours + pass + from, failed},
		"a forgery below another":   {results + "mx2.home.test; " + fail + "\n" + ours + pass + from, "is from"},
		"only SPF and DKIM":         {ours + "spf=pass; dkim=pass header.from=team.test" + from, failed},
		"another domain":            {ours + pass + ".evil.test" + from, failed},
		"no domain":                 {ours + "dmarc=pass" + from, failed},
		"a guess":                   {ours + "dmarc=passable header.from=team.test" + from, failed},
		"in a comment":              {ours + "spf=none (x; " + pass + " ;)" + from, failed},
		"in quotes":                 {ours + `spf=none smtp.mailfrom="\"; ` + pass + ` ;"@evil.test` + from, failed},
		"echoed beside the result":  {ours + "spf=none smtp.helo=x; " + pass + "; " + fail + from, failed},
		"the result commented out":  {ours + "spf=none smtp.helo=x; " + pass + " (; " + fail + from, "has not checked"},
		"the result pushed out":     {ours + pass + "; " + strings.Repeat("x ", 3000) + "; " + fail + from, "too long"},
		"two senders":               {ours + pass + from + ", eve@team.test", "exactly one"},
		"two From fields":           {ours + pass + from + "\nFrom: eve@team.test", "exactly one"},
		"a second From pushed out":  {ours + pass + from + "\nSubject: " + strings.Repeat("x", maxHeaderBytes), "too long"},
		"an address as a name":      {ours + pass + "\nFrom: \"bob@team.test\" <eve@evil.test>", failed},
	} {
		sender, err := headerFrom(t, tc.raw).Sender("mx.home.test")
		if got := sender + fmt.Sprint(err); !strings.Contains(got, tc.want) || (sender != "") != (tc.want == bob) {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
	_, err := headerFrom(t, results+"; "+pass+from).Sender("")
	WantIn(t, fmt.Sprint(err), "has not checked")
}

func TestAutomaticMailIsRecognised(t *testing.T) {
	box, client := open(t)
	own, err := Outgoing{To: []string{box.Address}}.compose(box.Address)
	Must(t, err)
	automatic := []string{
		"Auto-Submitted: auto-replied", "List-Id: <x.team.test>", "List-Unsubscribe: <mailto:x@team.test>", "Precedence: Bulk", "Return-Path: <>",
		"Content-Type: multipart/report; boundary=x", "X-Autoreply: yes", "From: MAILER-DAEMON@team.test", string(own.raw),
	}
	for _, fields := range append(automatic, "Auto-Submitted: no\nReturn-Path: <bob@team.test>\nMessage-ID: <1@team.test>") {
		box.Put(inbox, fields+"\n\nHello.\n")
	}
	listed := list(t, client, Filter{})
	Want(t, "the mails", len(listed), len(automatic)+1)
	for i, one := range listed {
		Want(t, fmt.Sprint("mail ", one.ID), one.Automatic, i > 0)
	}
}

func FuzzASenderNeedsAPass(f *testing.F) {
	f.Add(`mx.home.test; spf=none (a\)) b="c;"; dmarc=pass header.from=team.test`)
	f.Fuzz(func(t *testing.T, results string) {
		h := Header{From: []Person{{Address: "bob@team.test"}}, AuthenticationResults: []string{results}}
		if _, err := h.Sender("mx.home.test"); err == nil {
			WantIn(t, strings.ToLower(results), "mx.home.test", "dmarc=pass", "header.from=team.test")
		}
	})
}
