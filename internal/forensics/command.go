package forensics

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"filippo.io/age"
	"github.com/spf13/cobra"

	"albert/internal/home"
	"albert/internal/manpage"
	"albert/internal/quarantine"
	"albert/internal/visible"
)

// Main runs albert-forensics and returns its exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	a := &app{out: stdout, err: stderr}
	root := a.commands()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		fmt.Fprintln(stderr, "albert-forensics:", visible.Text(err.Error()))
		return 1
	}
	return 0
}

type app struct {
	out, err      io.Writer
	home, keyFile string
	asJSON        bool
}

func (a *app) commands() *cobra.Command {
	root := &cobra.Command{
		Use: "albert-forensics", Short: "Read the evidence in the quarantine of ALBERT_HOME",
		Example:       "  albert-forensics list",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			a.home, err = home.Dir()
			return err
		},
	}
	list := &cobra.Command{
		Use: "list", Short: "List the evidence, newest first", Example: "  albert-forensics list --json",
		Args: cobra.NoArgs, RunE: a.list,
	}
	show := &cobra.Command{
		Use: "show ID", Short: "Show the calls and the judge's replies that led to a halt",
		Example: "  albert-forensics show k3vq7mzx2abc --key /media/usb/albert.key",
		Args:    oneArgument, RunE: a.show,
	}
	for _, command := range []*cobra.Command{list, show} {
		command.Flags().StringVar(&a.keyFile, "key", "", "read the key from `FILE`")
		command.Flags().BoolVar(&a.asJSON, "json", false, "print JSON")
	}
	root.AddCommand(list, show, &cobra.Command{
		Use: "move-key FILE", Short: "Write the key to a new file, and remove it from Albert's home or the keychain",
		Example: "  albert-forensics move-key /media/usb/albert.key",
		Args:    oneArgument, RunE: a.moveKey,
	}, a.keepCommand(), a.joinCommand(), &cobra.Command{
		Use: "man", Short: "Print the manual page", Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return manpage.Write(a.out, root) },
	})
	return root
}

func oneArgument(command *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("usage: %s", command.UseLine())
	}
	return nil
}

func (a *app) folder() string { return filepath.Join(a.home, home.Quarantine) }

func (a *app) key() (*age.X25519Identity, error) {
	if a.keyFile != "" {
		return readKey(a.keyFile)
	}
	key, _, err := findKey(a.home)
	if quarantine.Joined(a.folder()) {
		const remedy = "read it as that user, as in `sudo -u albert-forensics albert-forensics list`"
		if err != nil {
			return nil, errors.New("another user keeps the evidence; " + remedy)
		}
		fmt.Fprintln(a.err, "Another user keeps new evidence; "+remedy+".")
	}
	return key, err
}

// list prints what it can read, and then fails if anything was unreadable.
func (a *app) list(*cobra.Command, []string) error {
	key, err := a.key()
	if err != nil {
		return err
	}
	ids, err := listIDs(a.folder(), quarantine.Extension)
	if err != nil {
		return err
	}
	summaries := []summary{}
	var unreadable []error
	for _, id := range ids {
		if r, err := readRecord(a.folder(), id, key); err != nil {
			unreadable = append(unreadable, err)
		} else {
			summaries = append(summaries, summarise(r))
		}
	}
	slices.SortFunc(summaries, func(x, y summary) int { return y.Time.Compare(x.Time) })
	if a.asJSON {
		err = printJSON(a.out, summaries)
	} else if len(summaries) > 0 || len(unreadable) == 0 {
		err = printSummaries(a.out, summaries)
	}
	return errors.Join(append(unreadable, err)...)
}

func (a *app) show(_ *cobra.Command, args []string) error {
	key, err := a.key()
	if err != nil {
		return err
	}
	r, err := readRecord(a.folder(), args[0], key)
	if err != nil {
		return err
	}
	if a.asJSON {
		return printJSON(a.out, r)
	}
	return printRecord(a.out, r)
}

func (a *app) moveKey(_ *cobra.Command, args []string) error {
	if err := moveKey(a.home, args[0]); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.out, "The only copy of the key is now %s. Keep it off this machine, and pass it with --key.\n",
		visible.Line(args[0]))
	return err
}
