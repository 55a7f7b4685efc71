package forensics

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/quarantine"
	"albert/internal/visible"
)

func (a *app) joinCommand() *cobra.Command {
	var socket string
	command := &cobra.Command{
		Use: "join", Short: "Send your Albert's evidence to a keeper that runs as another user",
		Long: "Send your Albert's evidence to a keeper that runs as another user.\n" +
			"Run it as yourself, before `albert init` or after. Run it again to check the keeper,\n" +
			"and to hand over what was held while the keeper was down.",
		Example: "  albert-forensics join",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.join(socket) },
	}
	command.Flags().StringVar(&socket, "socket", "", "the `PATH` that the keeper listens at (default: the one joined before, or "+keeperSocket+")")
	return command
}

func (a *app) join(socket string) error {
	socket, err := a.chooseSocket(socket)
	if err != nil {
		return err
	}
	recipient, err := quarantine.Recipient(socket)
	if err != nil {
		return err
	}
	keeper, err := otherUser(socket)
	if err != nil {
		return err
	}
	changed, err := a.setRecipient(recipient)
	if err != nil {
		return err
	}
	if err := a.link(socket); err != nil {
		return err
	}
	fmt.Fprintf(a.out, "New evidence goes to user %d, who alone has its key.\n", keeper)
	if changed {
		fmt.Fprintln(a.out, "Run `albert seal` to accept that key. Earlier evidence stays where it is, with its own key.")
	}
	return a.handOverHeld(socket)
}

func (a *app) chooseSocket(given string) (string, error) {
	if given != "" {
		return filepath.Abs(given)
	}
	if joined, err := os.Readlink(quarantine.Link(a.folder())); err == nil {
		return joined, nil
	}
	return keeperSocket, nil
}

// otherUser gives the socket's owner, who must not be the user that joins.
func otherUser(socket string) (uint32, error) {
	info, err := os.Stat(socket)
	if err != nil {
		return 0, err
	}
	owner := info.Sys().(*syscall.Stat_t).Uid
	if int(owner) == os.Geteuid() {
		return 0, errors.New("that keeper runs as you, so you could erase its evidence; run it as a user of its own")
	}
	return owner, nil
}

// setRecipient leaves the sealing to the owner. Before set-up there is no config, and NewKey asks the keeper.
func (a *app) setRecipient(recipient string) (changed bool, err error) {
	name := filepath.Join(a.home, home.Config)
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err == nil {
		text, err = config.Update(text, func(c *config.Config) { changed, c.QuarantineKey = c.QuarantineKey != recipient, recipient })
	}
	if err != nil || !changed {
		return false, err
	}
	return true, home.WriteFile(name, text)
}

func (a *app) link(socket string) error {
	if err := os.MkdirAll(a.home, 0o700); err != nil {
		return err
	}
	if err := quarantine.MakeFolder(a.folder()); err != nil {
		return err
	}
	fresh := filepath.Join(a.home, home.NewID()+".sock")
	if err := os.Symlink(socket, fresh); err != nil {
		return err
	}
	return os.Rename(fresh, quarantine.Link(a.folder()))
}

func (a *app) handOverHeld(socket string) error {
	held, err := listIDs(a.folder(), quarantine.HeldExtension)
	if err != nil {
		return err
	}
	for _, name := range held {
		name = filepath.Join(a.folder(), name+quarantine.HeldExtension)
		sealed, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		id, err := quarantine.HandOver(socket, sealed)
		if err != nil {
			return err
		}
		fmt.Fprintf(a.out, "Handed over held evidence as %s.\n", visible.Line(id))
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	return nil
}
