package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"albert/api"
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
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = completeArgument
	}
	for _, sub := range cmd.Commands() {
		teachCompletion(sub)
	}
}

// completeArgument goes by the name that the usage line gives to the next argument.
func completeArgument(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(cmd.Use, "COMMAND") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	names := strings.Fields(cmd.Use)[1:]
	if len(args) >= len(names) {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var values []string
	switch strings.Trim(names[len(args)], "[]") {
	case "FILE", "PROGRAM":
		return nil, cobra.ShellCompDirectiveDefault
	case "DIR", "FOLDER":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "MESSENGER":
		values = []string{string(api.Telegram), string(api.WhatsApp)}
	case "PROVIDER":
		values = []string{string(api.SearXNG), string(api.Brave)}
	case "SETTING":
		values = slices.Sorted(maps.Keys(settingFields(&api.Settings{})))
	case "NAME":
		if cmd.Parent().Name() == "sandbox" {
			values = backends.Names()
		}
	}
	return values, cobra.ShellCompDirectiveNoFileComp
}

// asksForCompletion reports whether a shell, and not a person, wrote the command line.
func asksForCompletion(args []string) bool {
	return len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)
}
