package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"albert/internal/config"
	"albert/internal/leak"
	"albert/internal/model/provider"
	"albert/internal/sandbox/backends"
	"albert/internal/setup"
)

const initWorkspace = "~/Albert"

// askUntil repeats a question until accept takes the answer, and gives what it made of it.
func (w *wizard) askUntil(question, fallback string, accept func(string) (string, error)) (string, error) {
	for {
		answer, err := w.ask(question, fallback)
		if err != nil {
			return "", err
		}
		if len(leak.Find(answer)) > 0 {
			w.warnf("That looks like a key, so it was not kept.\n")
			continue
		}
		if answer, err = accept(answer); err == nil {
			return answer, nil
		}
		w.warnf("%v\n", err)
	}
}

// pick offers numbered choices, each a name and what it means. The first is the default.
func (w *wizard) pick(question string, choices [][2]string) (string, error) {
	for i, choice := range choices {
		w.warnf("  %d  %-18s %s\n", i+1, choice[0], choice[1])
	}
	return w.askUntil(question, choices[0][0], func(answer string) (string, error) {
		for i, choice := range choices {
			if strings.EqualFold(answer, choice[0]) || answer == strconv.Itoa(i+1) {
				return choice[0], nil
			}
		}
		return "", fmt.Errorf("type a name from the list, or a number from 1 to %d", len(choices))
	})
}

func (w *wizard) chooseProvider() (err error) {
	if w.answers.Provider != "" {
		return nil
	}
	if !w.asking {
		return initMissing("the provider", "--provider "+strings.Join(config.Providers(), "|"))
	}
	var choices [][2]string
	for _, preset := range provider.Presets() {
		choices = append(choices, [2]string{preset.Name, preset.Title})
	}
	w.warnf("Who runs the model that Albert thinks with?\n")
	w.answers.Provider, err = w.pick("Provider", choices)
	return err
}

func (w *wizard) chooseAddress() error {
	switch {
	case w.answers.Resolved().BaseURL != "":
		return nil
	case !w.asking:
		return initMissing("the server's address", "--base-url URL")
	}
	return w.askAddress()
}

func (w *wizard) askAddress() error {
	address, err := w.askUntil("Server address", cmp.Or(w.answers.Resolved().BaseURL, "http://localhost:8080/v1"),
		func(answer string) (string, error) {
			answer = config.CompleteURL(answer)
			if err := config.CheckURL(answer); err != nil {
				return "", fmt.Errorf("the address %w", err)
			}
			return answer, nil
		})
	if err == nil && address != w.answers.Resolved().BaseURL {
		w.answers.BaseURL = address
	}
	return err
}

func (w *wizard) chooseModel(ctx context.Context) error {
	switch {
	case w.answers.Model != "":
		return nil
	case w.asking:
		suggested, err := w.offerModels(ctx)
		if err != nil {
			return err
		}
		return w.askModel("Model", suggested, &w.answers.Model)
	case w.preset().Model == "":
		return initMissing("the model's name", "--model NAME")
	}
	w.answers.Model = w.preset().Model
	return nil
}

func (w *wizard) askModel(question, fallback string, name *string) error {
	answer, err := w.askUntil(question, fallback, func(answer string) (string, error) {
		if answer == "" {
			return "", errors.New("type the name by which the server knows the model")
		}
		return answer, nil
	})
	*name = cmp.Or(answer, *name)
	return err
}

func (w *wizard) chooseFolders() (err error) {
	if len(w.answers.Workspaces) > 0 {
		return nil
	}
	var folder string
	if w.asking {
		folder, err = w.askUntil("Folder that Albert may work in", initWorkspace, w.usableFolder)
	} else {
		folder, err = w.usableFolder(initWorkspace)
	}
	if err == nil {
		w.answers.Workspaces = []string{folder}
	}
	return err
}

// givenFolders resolves the folders of a flag, or gives the old ones if it was left out.
func (w *wizard) givenFolders(given, old []string, accept func(string) (string, error)) (folders []string, err error) {
	if len(given) == 0 {
		return old, nil
	}
	for _, name := range given {
		folder, err := accept(name)
		if err != nil && w.asking {
			w.warnf("%v\n", err)
			folder, err = w.askUntil("Another folder", "", accept)
		}
		if err != nil {
			return nil, err
		}
		folders = append(folders, folder)
	}
	return folders, nil
}

func (w *wizard) usableFolder(name string) (string, error) {
	if strings.TrimSpace(name) == "" {
		return "", errors.New("a folder's name cannot be empty")
	}
	return setup.Folder(w.home, name)
}

func (w *wizard) existingFolder(name string) (string, error) {
	folder, err := w.usableFolder(name)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(folder); err != nil {
		return "", fmt.Errorf("there is no folder %q to read; check its name", folder)
	}
	return folder, nil
}

// chooseSandbox offers the strongest back end that works. Once set up, only the owner changes it.
func (w *wizard) chooseSandbox(ctx context.Context) (err error) {
	c := &w.answers.Config
	name := w.flags.sandbox
	if name == "" && w.before == nil {
		name, err = w.offerSandboxes(ctx)
	}
	if name != "" {
		*c = c.WithBackend(c.Backend().Switched(name))
	}
	return err
}

func (w *wizard) offerSandboxes(ctx context.Context) (string, error) {
	var working [][2]string
	w.surveyed = surveySandboxes(ctx, w.home, w.answers.Config)
	for _, row := range w.surveyed {
		if row.Works {
			working = append(working, [2]string{row.ID, "holds against " + row.Protects})
		}
	}
	switch {
	case len(working) == 0:
		return backends.Builtin().Name, nil
	case len(working) == 1 || !w.asking:
		return working[0][0], nil
	}
	w.warnf("What shall isolate commands? The first is the strongest, and the last the fastest.\n")
	return w.pick("Sandbox", working)
}
