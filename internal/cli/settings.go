package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/home"
)

// changeSettings saves a change, and waits for the restart that puts it in force.
func (a *app) changeSettings(ctx context.Context, c *client.Client, change func(*api.Settings) error) error {
	// Two commands at once would each save a copy that lacks the other's change.
	release, err := home.WaitLock(filepath.Join(a.home, "settings.lock"))
	if err != nil {
		return err
	}
	defer release()
	settings, err := client.Call(ctx, c, api.GetSettings, api.None{})
	if err != nil {
		return err
	}
	if err := change(&settings); err != nil {
		return err
	}
	return callRestarting(ctx, a, c, api.SetSettings, settings)
}

// settingFields names the settings. Each is a *string, an *int or a *[]string.
func settingFields(s *api.Settings) map[string]any {
	return map[string]any{
		"model": &s.Model, "reporter_model": &s.ReporterModel, "hidden_patterns": &s.HiddenPatterns, "time_zone": &s.TimeZone,
		"daily_tokens": &s.DailyTokens, "steps_per_turn": &s.StepsPerTurn, "undo_mb": &s.UndoMB, "context_tokens": &s.ContextTokens,
	}
}

// initFields names the settings that only `albert init` changes, since it checks them with the server.
func initFields(s *api.Settings) map[string]any {
	return map[string]any{"provider": &s.Provider, "base_url": &s.BaseURL, "judge_model": &s.JudgeModel}
}

func (a *app) configCommand() *cobra.Command {
	show := view(a, "show", "Print the settings in force", "albert config show", the(api.GetSettings), func(settings api.Settings) {
		fields := settingFields(&settings)
		maps.Copy(fields, initFields(&settings))
		table(a, "SETTING VALUE", slices.Sorted(maps.Keys(fields)), func(key string) []string {
			return []string{key, settingText(fields[key])}
		})
		a.printf("\nFor folders, see `albert folders`, and for the provider and the judge, `albert init --help`.\nFor all else, edit %s and run `albert seal`.\n", filepath.Join(a.home, home.Config))
	})

	set := a.command("set SETTING VALUE...", "Change a setting, reseal and restart",
		"albert config set daily_tokens 500000\nalbert config set hidden_patterns '*.kdbx' 'diary/**'",
		func(ctx context.Context, c *client.Client, args []string) error {
			err := a.changeSettings(ctx, c, func(s *api.Settings) error { return setSetting(s, args[0], args[1:]) })
			if err == nil {
				a.printf("Saved %s.\n", args[0])
			}
			return err
		})
	set.Long = set.Short + ".\nThe values replace a list whole, and one empty value clears it."
	set.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) >= 2 {
			return nil
		}
		return exactly("SETTING", "VALUE")(cmd, args)
	}
	return group("config", "Show and change the everyday settings", show, set)
}

func settingText(field any) string {
	switch value := field.(type) {
	case *int:
		return strconv.Itoa(*value)
	case *[]string:
		return strings.Join(*value, " ")
	}
	return *field.(*string)
}

func setSetting(settings *api.Settings, key string, values []string) (err error) {
	if key == "sandbox" {
		return errors.New("set that with `albert sandbox use NAME`, which tries it first")
	}
	if initFields(settings)[key] != nil {
		return fmt.Errorf("set that with `albert init --%s VALUE`, which checks it first", strings.ReplaceAll(key, "_", "-"))
	}
	fields := settingFields(settings)
	switch field := fields[key].(type) {
	case *[]string:
		*field = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		return nil
	case *int:
		if *field, err = strconv.Atoi(values[0]); err != nil || *field < 1 {
			return fmt.Errorf("%s takes a whole number above 0, in digits only, not %q", key, values[0])
		}
	case *string:
		*field = values[0]
	default:
		return fmt.Errorf("%q cannot be set here; choose from %s, or edit %s and run `albert seal`",
			key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "), home.Config)
	}
	if len(values) > 1 {
		return fmt.Errorf("%s takes one value", key)
	}
	return nil
}
