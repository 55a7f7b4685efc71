package mail

import (
	"context"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	"albert/internal/account"
	"albert/internal/account/accounttest"
	. "albert/internal/alberttest"
	"albert/internal/mail/mailtest"
	"albert/internal/registry"
	"albert/internal/secret"
)

func TestOnlyLoopbackGoesWithoutTLS(t *testing.T) {
	for _, tc := range []struct {
		server string
		local  bool
		want   security
	}{
		{"imap.test:993", false, implicitTLS}, {"smtp.test:465", false, implicitTLS}, {"127.0.0.1:993", true, implicitTLS},
		{"imap.test:143", false, startTLS}, {"192.168.1.2:587", false, startTLS},
		{"imap.test:1143", true, startTLS}, {"localhost:1143", false, startTLS},
		{"localhost:1143", true, inClear}, {"[::1]:1025", true, inClear},
	} {
		Want(t, tc.server, securityOf(tc.server, tc.local), tc.want)
	}
}

// afar treats loopback as any other address.
func afar(c *Client, implicit string) *Client {
	c.security = func(server string, _ bool) security {
		if server == implicit {
			return implicitTLS
		}
		return securityOf(server, false)
	}
	return c
}

func TestCertificatesAreVerified(t *testing.T) {
	box := mailtest.New(t)
	for _, imap := range []string{box.IMAP, box.IMAPS} {
		c := afar(clientOf(box.Account(), mailtest.Password), box.IMAPS)
		c.IMAP = imap
		wantError(t, c.Check(t.Context()), "no verified TLS connection to "+imap, "unknown authority")
		wantError(t, c.withSMTP(t.Context(), nil), "no verified TLS connection to "+box.SMTP, "unknown authority")
		c.roots = box.Roots
		Must(t, c.Check(t.Context()))
		c.IMAP = strings.Replace(imap, "127.0.0.1", "localhost", 1)
		wantError(t, afar(c, strings.Replace(box.IMAPS, "127.0.0.1", "localhost", 1)).Check(t.Context()), "match localhost")
	}
}

// scriptedIMAP says OK to each command, except that it gives the answers listed
// to those that hold their keys. TAG stands for the command's tag.
func scriptedIMAP(t *testing.T, answers map[string]string) *mailtest.Scripted {
	return mailtest.NewScripted(t, "* OK [CAPABILITY IMAP4rev1] ready", func(line string) string {
		tag, command, _ := strings.Cut(line, " ")
		answer := "* OK [UIDVALIDITY 1] x\r\n* OK [UIDNEXT 9] x\r\nTAG OK [CAPABILITY IMAP4rev1] done"
		for key, special := range answers {
			if strings.Contains(command, key) {
				answer = special
			}
		}
		return strings.ReplaceAll(answer, "TAG", tag)
	})
}

func TestAServerWithoutTLSGetsNoCredential(t *testing.T) {
	imap, smtp := scriptedIMAP(t, map[string]string{"STARTTLS": "TAG NO never"}), mailtest.NewScriptedSMTP(t, nil)
	wantError(t, afar(scripted(imap.Address), "").Check(t.Context()), "no verified TLS")
	wantError(t, afar(scripted(smtp.Address), "").withSMTP(t.Context(), nil), "no verified TLS")
	WantNotIn(t, imap.Heard()+smtp.Heard(), "LOGIN", "AUTH")
}

func TestAWrongPasswordIsNamedAndNeverEchoed(t *testing.T) {
	c := clientOf(mailtest.New(t).Account(), "wrong-password")
	wantError(t, c.Check(t.Context()), c.IMAP+" refused the login", "app password")
	wantError(t, c.withSMTP(t.Context(), nil), c.SMTP+" refused the login")

	encoded := base64.StdEncoding.EncodeToString([]byte("\x00ada\x00" + mailtest.Password))
	echo := mailtest.NewScriptedSMTP(t, map[string]string{"AUTH": "535 " + encoded + " " + mailtest.Password})
	wantError(t, scripted(echo.Address).withSMTP(t.Context(), nil), "535 [secret] [secret]")
}

func TestSMTPFallsBackOnLOGIN(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	server := mailtest.NewScriptedSMTP(t, map[string]string{
		"EHLO": "250-mail.test\r\n250 AUTH LOGIN", "AUTH": "334 VXNlcm5hbWU6", encode("ada"): "334 UGFzc3dvcmQ6", encode(mailtest.Password): "235 ok",
	})
	Must(t, scripted(server.Address).withSMTP(t.Context(), nil))
	WantIn(t, server.Heard(), "AUTH LOGIN\n", encode(mailtest.Password))
}

func TestXOAUTH2(t *testing.T) {
	box, issuer := mailtest.New(t), accounttest.NewIssuer(t, "a-stale-token")
	smtp := mailtest.NewScriptedSMTP(t, nil)
	settings := box.Account()
	settings.Auth, settings.ClientID, settings.Issuer, settings.SMTP = registry.GoogleAuth, accounttest.ClientID, issuer.URL, smtp.Address
	c := NewClient(account.Unsaved(settings, account.Credentials{Secret: secret.New(accounttest.RefreshToken), ClientSecret: secret.New(accounttest.ClientSecret)}))
	wantError(t, c.Check(t.Context()), "refused the login", "sign in again")

	issuer.Change(func(b *accounttest.Behaviour) { b.AccessToken = mailtest.AccessToken })
	Must(t, c.Check(t.Context()))
	WantIn(t, smtp.Heard(), "AUTH XOAUTH2 "+base64.StdEncoding.EncodeToString([]byte("user="+box.Address+"\x01auth=Bearer "+mailtest.AccessToken+"\x01\x01")))
}

func TestBadServersFailWithinBounds(t *testing.T) {
	const one = "* SEARCH 8\r\nTAG OK"
	for want, answers := range map[string]map[string]string{
		"was silent for 1s":      {"EXAMINE": ""},
		"sent more than 1 MB":    {"SEARCH": one, "FETCH": "* 1 FETCH (UID 8 BODY[] {4000000000}\r\n" + strings.Repeat("x", 2<<20)},
		"would not search":       {"SEARCH": "TAG NO " + strings.Repeat("\x1b[2J", 5000)},
		"broke off or made no s": {"SEARCH": `* ESEARCH UID ALL 1:4294967295` + "\r\nTAG OK", "FETCH": "* 1 FETCH (BODYWORDS"},
	} {
		t.Run(want, func(t *testing.T) {
			c := scripted(scriptedIMAP(t, answers).Address)
			c.limits = limits{time.Minute, time.Minute, 1 << 20}
			if strings.Contains(want, "silent") {
				c.limits.stall = time.Second
			}
			_, _, err := c.List(t.Context(), Filter{}, 5)
			wantError(t, err, want)
			WantNotIn(t, err.Error(), "\x1b", "BODYWORDS")
			Want(t, "a short error", len(err.Error()) < 400, true)
		})
	}

	c := scripted(mailtest.NewScripted(t, "", nil).Address)
	c.limits.total = 50 * time.Millisecond
	wantError(t, c.Check(t.Context()), "took more than 50ms")
	stopped, stop := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, stop)
	wantError(t, scripted(c.IMAP).Check(stopped), "canceled")
}

func TestAServerThatCannotMoveLosesNothing(t *testing.T) {
	server := scriptedIMAP(t, map[string]string{"SEARCH": "* SEARCH 8\r\nTAG OK", "COPY": "TAG NO over quota"})
	_, err := scripted(server.Address).Archive(t.Context(), []ID{{"home", inbox, 1, 8}})
	wantError(t, err, "nothing was moved")
	WantNotIn(t, server.Heard(), "EXPUNGE")
}
