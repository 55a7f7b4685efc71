package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/registry"
)

// noServer is what the owner writes for a server that an account does without.
const noServer = "none"

func (a *app) accountAddCommand() *cobra.Command {
	var given api.Account
	var google bool
	cmd := a.command("add [ADDRESS]", "Log in to an account, save it, reseal and restart",
		"albert account add ada@fastmail.com\n"+
			"albert account add ada@example.com --imap imap.example.com --smtp smtp.example.com:587 < password.txt\n"+
			"albert account add ada@gmail.com --google --client-id ID",
		func(ctx context.Context, c *client.Client, args []string) error {
			if google {
				given.Auth = registry.GoogleAuth
			}
			given.Address = append(args, "")[0]
			return a.addAccount(ctx, c, given)
		})
	cmd.Long = "Log in to an account, save it, reseal and restart. Nothing is saved unless every server takes the login.\n" +
		"The password (with --google, the OAuth client's secret) comes from a hidden prompt or standard input.\n" +
		"Add an address again to change its settings or to sign in again."
	flags := cmd.Flags()
	flags.StringVar(&given.ID, "name", "", "a short `NAME` for the account (default: from its domain)")
	flags.StringVar(&given.Username, "username", "", "the `NAME` to log in with (default: the address)")
	flags.StringVar(&given.IMAP, "imap", "", "the IMAP server as `HOST[:PORT]`, or none")
	flags.StringVar(&given.SMTP, "smtp", "", "the SMTP server as `HOST[:PORT]`, or none")
	flags.StringVar(&given.CalDAV, "caldav", "", "the calendar's CalDAV `URL`, or none")
	flags.BoolVar(&google, "google", false, "sign in at Google instead of giving a password")
	flags.StringVar(&given.ClientID, "client-id", "", "with --google, the `ID` of your OAuth client of the Desktop type")
	flags.StringVar(&given.Issuer, "issuer", "", "with --google, the `URL` of a server that stands in for Google's")
	return cmd
}

func (a *app) addAccount(ctx context.Context, c *client.Client, given api.Account) error {
	if err := a.accountNeeds(&given.Address, "Mail address", "ADDRESS"); err != nil {
		return err
	}
	usual, err := client.Call(ctx, c, api.SuggestAccount, api.AccountQuery{Address: given.Address, Auth: given.Auth})
	if err != nil {
		return err
	}
	settings, err := a.accountSettings(given, usual)
	if err != nil {
		return err
	}
	if settings.Auth == registry.GoogleAuth {
		err = a.accountSignIn(ctx, c, settings)
	} else {
		err = a.accountLogIn(ctx, c, settings)
	}
	if err == nil {
		a.printf("Logged in as %s, and saved the account as %s.\n", settings.Username, settings.ID)
	}
	return err
}

// accountNeeds asks for a setting that has no value yet.
func (a *app) accountNeeds(setting *string, question, flag string) (err error) {
	if *setting == "" && a.interactive() {
		*setting, err = a.ask(question, "")
	}
	if *setting == "" {
		return cmp.Or(err, fmt.Errorf("%s is missing; see `albert account add --help`", flag))
	}
	return nil
}

// accountSettings fills in what the flags left out: from what is usual, or else by asking.
func (a *app) accountSettings(given, usual api.Account) (api.Account, error) {
	s := api.Account{
		ID: cmp.Or(given.ID, usual.ID), Address: usual.Address, Username: cmp.Or(given.Username, usual.Username), Auth: usual.Auth,
		IMAP: cmp.Or(given.IMAP, usual.IMAP), SMTP: cmp.Or(given.SMTP, usual.SMTP), CalDAV: cmp.Or(given.CalDAV, usual.CalDAV),
		ClientID: cmp.Or(given.ClientID, usual.ClientID), Issuer: cmp.Or(given.Issuer, usual.Issuer),
	}
	if s.Auth != registry.GoogleAuth && s.ClientID+s.Issuer != "" {
		return s, errors.New("--client-id and --issuer go with --google")
	}
	if usual.IMAP == "" && usual.CalDAV == "" {
		if err := a.accountServers(&s); err != nil {
			return s, err
		}
	}
	if s.IMAP == noServer && given.SMTP == "" {
		s.SMTP = noServer
	}
	s.IMAP, s.SMTP = mailServer(s.IMAP, "993"), mailServer(s.SMTP, "465")
	if s.CalDAV == noServer {
		s.CalDAV = ""
	}
	// A mistake should show before the password is typed.
	return s, registry.Account{IMAP: s.IMAP, SMTP: s.SMTP, CalDAV: s.CalDAV, Issuer: s.Issuer}.CheckServers()
}

// accountServers asks for the servers of a provider that Albert does not know.
func (a *app) accountServers(s *api.Account) (err error) {
	if err := a.accountNeeds(&s.IMAP, "IMAP server (host or host:port, or none)", "--imap"); err != nil {
		return err
	}
	if s.IMAP != noServer {
		if err := a.accountNeeds(&s.SMTP, "SMTP server (host or host:port, or none)", "--smtp"); err != nil {
			return err
		}
	}
	if s.CalDAV == "" && a.interactive() {
		s.CalDAV, err = a.ask("CalDAV URL of the calendar", noServer)
	}
	return err
}

func mailServer(text, usualPort string) string {
	if text == "" || text == noServer {
		return ""
	}
	if _, _, err := net.SplitHostPort(text); err != nil {
		return net.JoinHostPort(strings.Trim(text, "[]"), usualPort)
	}
	return text
}

// accountSecret keeps the spaces round a secret, which may be part of it.
func (a *app) accountSecret(question string) (string, error) {
	if a.interactive() {
		typed, err := a.askSecret(question)
		return typed.Reveal(), err
	}
	text, err := readText(a.in)
	if err != nil {
		return "", fmt.Errorf("standard input holds no password: %w", err)
	}
	return strings.Trim(text, "\r\n"), nil
}

func (a *app) accountLogIn(ctx context.Context, c *client.Client, settings api.Account) error {
	a.warnf("The password will go to %s.\n", strings.Join(strings.Fields(settings.IMAP+" "+settings.SMTP+" "+settings.CalDAV), ", "))
	password, err := a.accountSecret("Password or app password of " + settings.Username)
	if err != nil {
		return err
	}
	return callRestarting(ctx, a, c, api.AddAccount, api.NewAccount{Account: settings, Secret: password})
}

func (a *app) accountSignIn(ctx context.Context, c *client.Client, settings api.Account) error {
	if err := a.accountNeeds(&settings.ClientID, "ID of your OAuth client (Google Cloud console, type Desktop)", "--client-id"); err != nil {
		return err
	}
	clientSecret, err := a.accountSecret("Secret of that OAuth client")
	if err != nil {
		return err
	}
	begun, err := client.Call(ctx, c, api.BeginAccountSignIn, api.NewAccount{Account: settings, Secret: strings.TrimSpace(clientSecret)})
	if err != nil {
		return err
	}
	a.warnf("Agree on this page, in a browser on this machine, within ten minutes:\n")
	a.printf("%s\n", begun.URL)
	if a.interactive() {
		_ = a.browse(begun.URL) // the printed link covers its failure
	}
	return callRestarting(ctx, a, c, api.FinishAccountSignIn, api.Ref{ID: begun.ID})
}
