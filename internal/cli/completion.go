package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"albert/internal/config"
	"albert/internal/sandbox/backends"
)

// teachCompletion tells the shell what values a command and those below it take.
// It opens no store and asks for no passphrase, so it offers no ids.
func teachCompletion(cmd *cobra.Command) {
	choices := map[string][]string{"provider": config.Providers(), "secret-store": config.SecretStores, "sandbox": backends.Names()}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		// Registering fails only for a flag that a group shares with its first command, and has already.
		if values, ok := choices[flag.Name]; ok {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
		} else if value, _ := pflag.UnquoteUsage(flag); value == "DIR" {
			_ = cmd.MarkFlagDirname(flag.Name)
		}
	})
	if takesNoArguments := !strings.Contains(cmd.Use, " "); takesNoArguments && cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	for _, sub := range cmd.Commands() {
		teachCompletion(sub)
	}
}

// asksForCompletion reports whether a shell, and not a person, wrote the command line.
func asksForCompletion(args []string) bool {
	return len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)
}
