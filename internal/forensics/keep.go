package forensics

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"albert/internal/home"
	"albert/internal/quarantine"
	"albert/internal/visible"
)

// keeperSocket is where the packaged service and the container listen.
const keeperSocket = "/run/albert-quarantine/add.sock"

func (a *app) keepCommand() *cobra.Command {
	var socket string
	command := &cobra.Command{
		Use: "keep", Short: "Keep a quarantine that other users can only add to",
		Long: "Keep a quarantine that other users can only add to.\n" +
			"Run it as a user of its own. The evidence and its key stay in that user's ALBERT_HOME.",
		Example: "  sudo systemctl enable --now albert-quarantine   # runs albert-forensics keep",
		Args:    cobra.NoArgs,
		RunE:    func(command *cobra.Command, _ []string) error { return a.keep(command.Context(), socket) },
	}
	command.Flags().StringVar(&socket, "socket", keeperSocket, "listen at this `PATH`, in a folder that only this user can change")
	return command
}

func (a *app) keep(ctx context.Context, socket string) error {
	if err := os.MkdirAll(a.home, 0o700); err != nil {
		return err
	}
	if quarantine.Joined(a.folder()) {
		return fmt.Errorf("%s hands its evidence to a keeper, so it cannot be one; run this as a user of its own", a.home)
	}
	// First, so that a second keeper leaves the folder of the one that runs alone.
	listener, err := home.Listen(socket)
	if err != nil {
		return err
	}
	defer listener.Close()
	recipient, err := NewKey(a.home, false)
	if err != nil {
		return err
	}
	// The keeper lists the folder to measure each user's share.
	if err := os.Chmod(a.folder(), 0o700); err != nil {
		return err
	}
	if err := os.Chmod(socket, 0o666); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	fmt.Fprintf(a.err, "Keeping evidence in %s, encrypted to %s.\n", visible.Line(a.folder()), recipient)
	return (&quarantine.Keeper{Dir: a.folder(), Recipient: recipient}).Serve(listener)
}
