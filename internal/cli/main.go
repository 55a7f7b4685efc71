package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"albert/client"
	"albert/internal/home"
	"albert/internal/setup"
	"albert/internal/terminal"
)

// Main runs one command line and gives its exit status.
func Main(args []string) int {
	a := &app{in: os.Stdin, out: os.Stdout, err: os.Stderr}
	var err error
	if a.home, err = home.Dir(); err != nil {
		return a.report(err)
	}
	return a.run(context.Background(), args)
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.commandsFor(args)
	if asksForCompletion(args) {
		teachCompletion(root)
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetOut(a.out)
	root.SetErr(a.err)
	return a.report(root.ExecuteContext(ctx))
}

// report says what went wrong, and gives the exit status for it.
func (a *app) report(err error) int {
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, terminal.ErrInterrupted):
		return 130
	case errors.Is(err, errReported):
	case errors.Is(err, client.ErrCut):
		a.warnf("albert: %v\nThe request may have taken effect. Look at `albert audit list` before you repeat it.\n", err)
	case errors.Is(err, client.ErrNotRunning):
		a.warnf("albert: %v\nIf another albert command is stuck, end it. `albert doctor` checks the set-up.\n", err)
	default:
		a.warnf("albert: %v\n", err)
	}
	return 1
}

// commandsFor spares the two commands that are waited for most the making of all the others.
func (a *app) commandsFor(args []string) *cobra.Command {
	quick := map[string]func() *cobra.Command{"ask": a.askCommand, "serve": a.serveCommand}
	if len(args) == 0 || quick[args[0]] == nil {
		return a.rootCommand()
	}
	root := a.bareRoot()
	root.AddCommand(quick[args[0]]())
	return root
}

func (a *app) bareRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "albert",
		Short: "A personal agent that you can hand your files to",
		Long:  "Albert is a personal agent that you can hand your files to.\nWith no command it opens the chat, after a short set-up the first time.",
		Example: `  albert
  albert ask "Sort the invoices in my workspace by year"
  albert undo`,
		Version:       version(),
		Args:          exactly(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := setup.Read(a.home); errors.Is(err, setup.ErrNotSetUp) {
				if err := a.firstRun(cmd.Context()); err != nil {
					return err
				}
			}
			return a.chat(cmd.Context(), resumption{})
		},
	}
	root.SetFlagErrorFunc(misuse)
	return root
}

func (a *app) rootCommand() *cobra.Command {
	root := a.bareRoot()
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	section("Talk", a.chatCommand(), a.openCommand(), a.askCommand(), a.jailCommand(), a.conversationsCommand(), a.memoryCommand(), a.jobsCommand(), a.remindersCommand())
	section("Review", a.approvalsCommand(), a.undoCommand(), a.changesCommand(), a.proposalsCommand(),
		a.grantsCommand(), a.alertsCommand(), a.auditCommand(), a.usageCommand())
	section("Set the rules", a.foldersCommand(), a.toolsCommand(), a.mcpCommand(), a.skillsCommand(), a.constitutionCommand(), a.explainCommand(), a.judgeCommand(),
		a.secretCommand(), a.accountCommand(), a.mailCommand(), a.contactsCommand(), a.channelCommand(), a.calendarCommand(), a.searchCommand(), a.browserCommand(), a.sandboxCommand(), a.configCommand(), a.sealCommand())
	section("Run", a.initCommand(), a.serveCommand(), a.statusCommand(), a.serviceCommand(), a.backupCommand(), a.restoreCommand(), a.importCommand(), a.doctorCommand(), a.selfcheckCommand(), a.versionCommand())
	root.AddCommand(a.packagingCommand(root))
	return root
}
