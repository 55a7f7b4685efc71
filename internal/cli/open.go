package cli

import (
	"context"
	"html"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/home"
)

func (a *app) openCommand() *cobra.Command {
	var printOnly bool
	cmd := plainCommand("open", "Open the web UI in a browser", "albert open\nalbert open --print",
		func(ctx context.Context, _ []string) error {
			if _, ok := a.running(ctx); ok {
				return a.openLink(ctx, printOnly)
			}
			return a.serve(ctx, func() error {
				err := a.openLink(ctx, printOnly)
				if err == nil {
					a.warnf("Serving until you press Ctrl-C.\n")
				}
				return err
			})
		})
	cmd.Long = "Open the web UI with a link that logs in once.\nWith no orchestrator running, this serves until it is interrupted."
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the link, and start no browser")
	return cmd
}

func (a *app) openLink(ctx context.Context, printOnly bool) error {
	link, err := client.Call(ctx, client.Admin(a.home), api.OpenWeb, api.None{})
	if err != nil {
		return err
	}
	if !printOnly {
		if err := a.browse(link.URL); err != nil {
			a.warnf("No browser could be started: %v.\n", err)
		}
		a.warnf("If no page opens, use this link. It works once, until %s.\n", link.Expires.Local().Format(time.TimeOnly))
	}
	a.printf("%s\n", link.URL)
	return nil
}

// browse hands the link over in a private file, because every user of the
// machine can read a program's arguments.
func (a *app) browse(link string) error {
	page := filepath.Join(a.home, "open.html")
	if err := home.WriteFile(page, []byte(`<!doctype html><title>Albert</title><meta http-equiv="refresh" content="0;url=`+html.EscapeString(link)+`">`)); err != nil {
		return err
	}
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	browser := exec.Command(opener, page)
	browser.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C must not end it
	if err := browser.Start(); err != nil {
		return err
	}
	go func() { _ = browser.Wait() }() // the printed link covers its failure
	return nil
}
