package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"albert/internal/seal"
	"albert/internal/setup"
	"albert/internal/terminal"
)

func (a *app) sealCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "seal",
		Short: "Review and accept changes to the rules, the config or the binary",
		Long: "Shows what changed in config.toml, constitution.md, tools.json and the binary since\n" +
			"they were last sealed, and signs them. A running Albert restarts with the new rules.",
		Example: "  albert seal\n  albert seal --yes",
		Args:    exactly(),
		RunE: func(command *cobra.Command, _ []string) error {
			_, changed, err := a.sealAfterReview(command.Context(), yes)
			if err == nil && !changed {
				a.printf("Nothing has changed since the last seal.\n")
			}
			return err
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "sign what is shown without asking")
	return command
}

// sealAfterReview opens the set-up. If the seal is broken, it shows the owner
// why, and signs exactly the bytes that it showed.
func (a *app) sealAfterReview(ctx context.Context, yes bool) (sealed *setup.Sealed, changed bool, err error) {
	files, err := setup.Read(a.home)
	if err != nil {
		return nil, false, err
	}
	_, rules, err := setup.Parse(files)
	if err != nil {
		return nil, false, fmt.Errorf("%w\nNothing was sealed. Fix that file in %s, then run `albert seal`", err, a.home)
	}
	secrets, err := setup.OpenSecrets(a.home, files, a.passphrase)
	if err != nil {
		return nil, false, err
	}
	sealed, err = setup.Verify(a.home, files, secrets)
	mismatch, changed := errors.AsType[*seal.Mismatch](err)
	if !changed {
		a.warnOf(setup.IdleRules(rules))
		return sealed, false, err
	}
	if err := setup.Check(a.home, files); err != nil {
		return nil, false, fmt.Errorf("nothing was sealed: %w", err)
	}
	if err := a.sealConsent(mismatch, setup.IdleRules(rules), yes); err != nil {
		return nil, false, err
	}
	if err := setup.Accept(a.home, secrets, files, mismatch); err != nil {
		return nil, false, err
	}
	if files, err = setup.Read(a.home); err != nil {
		return nil, false, err
	}
	if sealed, err = setup.Verify(a.home, files, secrets); err != nil {
		return nil, false, fmt.Errorf("what you saw is sealed, but a file was edited again meanwhile: %w", err)
	}
	a.printf("Sealed.\n")
	return sealed, true, a.sealTakeEffect(ctx)
}

func (a *app) sealConsent(mismatch *seal.Mismatch, warnings []string, yes bool) error {
	a.printf("In %s, %s\n", a.home, mismatch.Summary())
	if mismatch.Diff != "" {
		terminal.NewScreen(a.out).Diff(mismatch.Diff)
	}
	a.warnOf(warnings)
	if yes {
		return nil
	}
	agreed, err := a.confirm("Did you make these changes, and should Albert follow them?")
	if err != nil {
		return fmt.Errorf("nothing was sealed: %w, or pass --yes", err)
	}
	if !agreed {
		return errors.New("nothing was sealed; take the changes back, or Albert will not start again")
	}
	return nil
}

func (a *app) sealTakeEffect(ctx context.Context) error {
	if _, running := a.running(ctx); !running {
		return nil
	}
	if err := a.restart(ctx); err != nil {
		return fmt.Errorf("restart the running Albert: %w", err)
	}
	a.printf("The running Albert has restarted.\n")
	return nil
}
