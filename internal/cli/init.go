package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"albert/internal/config"
	"albert/internal/model/provider"
	"albert/internal/sandbox/backends"
	"albert/internal/secret"
	"albert/internal/setup"
)

// initFlags are the answers given on the command line. Empty means not given.
type initFlags struct {
	provider, baseURL                             string
	model, judgeModel, readerModel, reporterModel string
	workspaces, references, trust                 []string
	secretStore, sandbox                          string
	webPort                                       *int
	contextTokens                                 int
	keyOnStdin, findToolchains, yes               bool
}

func (a *app) initCommand() *cobra.Command {
	var flags initFlags
	var port int
	command := &cobra.Command{
		Use:   "init",
		Short: "Set Albert up, or change its set-up",
		Long: "Asks for what the flags leave out, checks it with a real request, and seals it.\n" +
			"Run again, it changes only what you give it.",
		Example: "  albert init\n" +
			"  albert init --yes --provider anthropic --workspace ~/notes --api-key-stdin < key.txt",
		Args: exactly(),
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("web-port") {
				flags.webPort = &port
			}
			return a.initialise(command.Context(), flags)
		},
	}
	f := command.Flags()
	f.SortFlags = false
	f.StringVar(&flags.provider, "provider", "", strings.Join(config.Providers(), ", "))
	f.StringVar(&flags.baseURL, "base-url", "", "the `URL` of the provider's API, if not its usual one")
	f.BoolVar(&flags.keyOnStdin, "api-key-stdin", false, "read the API key from standard input")
	f.StringVar(&flags.model, "model", "", "the agent's model")
	f.StringVar(&flags.judgeModel, "judge-model", "", "the model that reviews calls (default: the provider's small one, or the agent's)")
	f.StringVar(&flags.readerModel, "reader-model", "", "the model that reads outside content (same default)")
	f.StringVar(&flags.reporterModel, "reporter-model", "", "the model that writes reports (same default)")
	f.IntVar(&flags.contextTokens, "context-tokens", 0, "the size of the model's context (default: what the server tells, else the provider's usual)")
	f.StringArrayVar(&flags.workspaces, "workspace", nil, "a `DIR` that the agent may change; repeat for more (replaces the list)")
	f.StringArrayVar(&flags.references, "reference", nil, "a `DIR` that the agent may only read; repeat for more (replaces the list)")
	f.StringArrayVar(&flags.trust, "trust", nil, "add a trusted `HOST[:PORT]` to the constitution; repeat for more")
	f.StringVar(&flags.secretStore, "secret-store", "", "where the master key is kept: "+strings.Join(config.SecretStores, ", "))
	f.StringVar(&flags.sandbox, "sandbox", "", "the sandbox back end: "+strings.Join(backends.Names(), ", ")+" (default: the strongest that works)")
	f.IntVar(&port, "web-port", 0, "the web UI's port; 0 picks a free one at each start")
	f.BoolVar(&flags.findToolchains, "find-toolchains", false, "look on PATH again for programs that commands may run")
	f.BoolVarP(&flags.yes, "yes", "y", false, "ask nothing, and take the defaults")
	return command
}

// firstRun is the set-up that comes before the first chat.
func (a *app) firstRun(ctx context.Context) error {
	if !a.interactive() {
		return setup.ErrNotSetUp
	}
	return a.initialise(ctx, initFlags{})
}

// wizard is one run of `albert init`.
type wizard struct {
	*app
	flags  initFlags
	asking bool
	// before is the set-up in force, or nil on a first run.
	before  *setup.Sealed
	answers initAnswers
	secrets *secret.Store
	// key is the chosen provider's, and may not be stored yet.
	key secret.Value
	// surveyed holds the back ends that this run has tried.
	surveyed []sandboxRow
}

func (a *app) initialise(ctx context.Context, flags initFlags) error {
	w := &wizard{app: a, flags: flags, asking: a.interactive() && !flags.yes}
	if err := w.load(ctx); err != nil {
		return err
	}
	if err := w.takeFlags(); err != nil {
		return err
	}
	for _, step := range []func() error{
		w.chooseProvider, w.chooseAddress, w.openStore, w.chooseKey, func() error { return w.chooseModel(ctx) }, w.chooseFolders,
	} {
		if err := cmp.Or(step(), w.keepAnswers()); err != nil {
			return err
		}
	}
	if err := w.checkModels(ctx); err != nil {
		return err
	}
	if err := w.learnContext(ctx); err != nil {
		return err
	}
	if err := w.chooseSandbox(ctx); err != nil {
		return err
	}
	return w.save(ctx)
}

func (w *wizard) preset() provider.Preset {
	preset, _ := provider.PresetOf(w.answers.Provider)
	return preset
}

// initMissing is the error for an answer that is needed and cannot be asked for.
func initMissing(what, flag string) error {
	return fmt.Errorf("%s is missing; run `albert init` again with %s", what, flag)
}
