package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spf13/cobra"

	"albert/api"
	"albert/client"
	"albert/internal/constitution"
	"albert/internal/home"
	"albert/internal/seal"
	"albert/internal/setup"
	"albert/internal/terminal"
	"albert/internal/wording"
)

func (a *app) constitutionCommand() *cobra.Command {
	show := a.command("show", "Print the constitution in force", "albert constitution show",
		func(ctx context.Context, c *client.Client, _ []string) error {
			document, err := client.Call(ctx, c, api.GetConstitution, api.None{})
			a.printf("%s", document.Text)
			a.warnOfEdits(ctx, c)
			return err
		})
	check := plainCommand("check [FILE]", "Check a draft, and show the recent calls that it would decide differently",
		"albert constitution check draft.md", func(ctx context.Context, args []string) error {
			return a.checkConstitution(ctx, append(args, filepath.Join(a.home, home.Constitution))[0])
		})
	edit := a.command("edit", "Edit it in $VISUAL or $EDITOR; then check, confirm, reseal and restart", "albert constitution edit",
		func(ctx context.Context, c *client.Client, _ []string) error { return a.editConstitution(ctx, c) })
	return group("constitution", "Read and change the rules that every call must pass", show, check, edit)
}

// readDraft reads a constitution, checks that it parses, and warns of rules that guard nothing.
func (a *app) readDraft(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := readText(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	user, err := setup.UserHome()
	if err != nil {
		return "", err
	}
	rules, err := constitution.Parse([]byte(text), user)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	a.warnOf(setup.IdleRules(rules))
	return text, nil
}

func (a *app) checkConstitution(ctx context.Context, name string) error {
	text, err := a.readDraft(name)
	if err != nil {
		return err
	}
	err = a.connected(ctx, func(c *client.Client) error { return a.replay(ctx, c, text) })
	if _, ok := errors.AsType[*seal.Mismatch](err); ok {
		a.printf("The text is valid. No calls were replayed, because a sealed file has changed; `albert seal` shows how.\n")
		return nil
	}
	return err
}

// replay shows what a draft would have done to recent calls.
func (a *app) replay(ctx context.Context, c *client.Client, text string) error {
	review, err := client.Call(ctx, c, api.CheckConstitution, api.Document{Text: text})
	if err != nil {
		return err
	}
	if review.Problem != "" {
		return fmt.Errorf("line %d: %s", review.Line, review.Problem)
	}
	a.printf("The text is valid. Of %s, it would decide %d differently.\n", wording.Plural(review.Replayed, "recent call"), len(review.Changed))
	if len(review.Changed) > 0 {
		table(a, "BEFORE AFTER RULE TOOL SUMMARY", review.Changed, func(v api.ChangedVerdict) []string {
			return []string{v.Before, v.After, v.Rule, v.Tool, brief(v.Summary)}
		})
	}
	return nil
}

// constitutionDraft gives the path of the draft. It lies in Albert's home, which
// no tool can reach, and stays until it is saved, so that a mistake loses no work.
func (a *app) constitutionDraft(ctx context.Context, c *client.Client) (string, error) {
	draft := filepath.Join(a.home, "constitution.draft.md")
	kept, err := os.Stat(draft)
	if err == nil {
		a.warnf("Going on with your unsaved draft, %s.\n", draft)
		if rules, err := os.Stat(filepath.Join(a.home, home.Constitution)); err == nil && rules.ModTime().After(kept.ModTime()) {
			a.warnOf([]string{"the constitution has changed since, and saving this draft would take that back; to start afresh, delete the draft"})
		}
		return draft, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	current, err := client.Call(ctx, c, api.GetConstitution, api.None{})
	if err != nil {
		return "", err
	}
	return draft, home.WriteFile(draft, []byte(current.Text))
}

func (a *app) editConstitution(ctx context.Context, c *client.Client) error {
	draft, err := a.constitutionDraft(ctx, c)
	if err != nil {
		return err
	}
	if err := a.runEditor(ctx, draft); err != nil {
		return errors.Join(err, dropIfUntouched(ctx, c, draft))
	}
	if err := a.saveDraft(ctx, c, draft); err != nil {
		return fmt.Errorf("%w\nYour draft is kept; `albert constitution edit` opens it again", err)
	}
	return os.Remove(draft)
}

// dropIfUntouched removes a draft that holds no work, and would only go stale.
func dropIfUntouched(ctx context.Context, c *client.Client, draft string) error {
	current, err := client.Call(ctx, c, api.GetConstitution, api.None{})
	if text, _ := os.ReadFile(draft); err != nil || string(text) != current.Text {
		return err
	}
	return os.Remove(draft)
}

func (a *app) runEditor(ctx context.Context, name string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	if needsTerminal(editor) && (!a.interactive() || !terminal.Is(a.out)) {
		return fmt.Errorf("the editor %q needs a terminal; run this in one, or name another in EDITOR", editor)
	}
	// By convention the variable is a shell command, such as `code --wait`.
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", editor+` "$1"`, "sh", name)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.in, a.out, a.err
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor %q failed (%w); name another in EDITOR", editor, err)
	}
	return nil
}

// needsTerminal knows the editors that would hang without one. Scripts and windowed editors do not.
func needsTerminal(editor string) bool {
	program, _, _ := strings.Cut(strings.TrimSpace(editor), " ")
	return slices.Contains([]string{"vi", "vim", "nvim", "nano", "pico", "micro", "hx", "kak", "joe", "editor"}, filepath.Base(program))
}

func (a *app) saveDraft(ctx context.Context, c *client.Client, draft string) error {
	text, err := a.readDraft(draft)
	if err != nil {
		return err
	}
	current, err := client.Call(ctx, c, api.GetConstitution, api.None{})
	if err != nil {
		return err
	}
	before, err := home.Text([]byte(current.Text))
	if err != nil {
		return err
	}
	if text == before {
		a.printf("Nothing changed.\n")
		return nil
	}
	terminal.NewScreen(a.out).Diff(udiff.Unified("in force", "draft", before, text))
	if err := a.replay(ctx, c, text); err != nil {
		return err
	}
	if yes, err := a.confirm("Put this in force?"); err != nil {
		return err
	} else if !yes {
		return fmt.Errorf("nothing was changed; to start afresh, delete %s", draft)
	}
	return reseal(ctx, a, c, api.SetConstitution, api.Document{Text: text}, "The new constitution is sealed and in force.")
}
