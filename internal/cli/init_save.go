package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/config"
	"albert/internal/constitution"
	"albert/internal/forensics"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/layer"
	"albert/internal/sandbox"
	"albert/internal/seal"
	"albert/internal/setup"
	"albert/internal/wording"
)

// save writes and seals the checked answers.
func (w *wizard) save(ctx context.Context) (err error) {
	c := &w.answers
	if w.before == nil || len(w.flags.workspaces) > 0 {
		for _, folder := range c.Workspaces {
			if err := os.MkdirAll(folder, 0o755); err != nil {
				return fmt.Errorf("make the workspace: %w; run `albert init` again with another --workspace", err)
			}
		}
	}
	if c.QuarantineKey == "" {
		if c.QuarantineKey, err = forensics.NewKey(w.home, c.SecretStore == "keychain"); err != nil {
			return err
		}
	}
	if w.before == nil || w.flags.findToolchains {
		if err := w.findToolchains(); err != nil {
			return err
		}
	}
	write := w.create
	if w.before != nil {
		write = w.update
	}
	sealed, err := write(ctx)
	if err != nil {
		return err
	}
	w.unlocked = sealed
	w.summarise(ctx, sealed)
	return nil
}

func (w *wizard) configText(old []byte) ([]byte, error) {
	return config.Update(old, func(c *config.Config) { *c = w.answers.Config })
}

func (w *wizard) create(ctx context.Context) (*setup.Sealed, error) {
	text, err := w.configText(config.Template())
	if err != nil {
		return nil, err
	}
	sites, err := initNewSites(nil, w.answers.Trust)
	if err != nil {
		return nil, err
	}
	sealed, err := setup.Create(w.home, w.secrets, text, constitution.Default(sites...))
	_, foreign := errors.AsType[*seal.Mismatch](err)
	if err != nil && !foreign {
		return nil, err
	}
	_ = os.Remove(filepath.Join(w.home, initDraft)) // with a config in place it is never read
	if foreign && w.asking {
		sealed, _, err = w.sealAfterReview(ctx, false)
	}
	return sealed, err
}

func (w *wizard) update(ctx context.Context) (_ *setup.Sealed, err error) {
	files := w.before.Files
	if files.Config, err = w.configText(files.Config); err != nil {
		return nil, err
	}
	if files.Constitution, err = w.constitutionText(); err != nil {
		return nil, err
	}
	if files.Digest() == w.before.Files.Digest() {
		return w.before, w.storeKey()
	}
	if err := w.before.Announce("the owner asked `albert init` to change the set-up"); err != nil {
		return nil, err
	}
	if err := w.before.Replace(files); err != nil {
		return nil, err
	}
	// Keys are read for each request. The old one goes before the restart and the
	// new one comes after it, so that neither reaches the other's provider.
	if err := w.shelveKey(); err != nil {
		return nil, err
	}
	if err := errors.Join(w.restart(ctx), w.storeKey()); err != nil {
		return nil, fmt.Errorf("the change is sealed, but not in force yet: %w", err)
	}
	return w.before.Reload()
}

// findToolchains declares the programs on the owner's PATH that the system folders lack.
func (w *wizard) findToolchains() error {
	user, err := setup.UserHome()
	if err != nil {
		return err
	}
	c := &w.answers
	roots, bins := sandbox.Toolchains(user, os.Getenv("PATH"))
	roots = slices.DeleteFunc(roots, func(root string) bool {
		err := layer.CheckFolder(root, user, w.home)
		// Declaring one inside a workspace would make it read-only.
		return err != nil || layer.WithinAny(root, c.Workspaces)
	})
	c.Toolchains, c.ToolchainBins = withNew(c.Toolchains, roots), withNew(c.ToolchainBins, bins)
	return nil
}

// withNew adds the folders that a list lacks.
func withNew(list, folders []string) []string {
	for _, folder := range folders {
		if !slices.ContainsFunc(list, sameFolder(folder)) {
			list = append(list, folder)
		}
	}
	return list
}

// constitutionText is the constitution in force, with a block for newly trusted sites.
func (w *wizard) constitutionText() ([]byte, error) {
	old := w.before.Files.Constitution
	sites, err := initNewSites(w.before.Constitution.Policy.Sites, w.answers.Trust)
	if err != nil || len(sites) == 0 {
		return old, err
	}
	text, err := home.Text(old)
	text = strings.TrimRight(text, "\n") + "\n\n```toml"
	for _, site := range sites {
		text += fmt.Sprintf("\n[[site]]\nhost = %q\nmay_receive_data = false\n", site)
	}
	return []byte(text + "```\n"), err
}

// initNewSites checks hosts, and leaves out repeats and those already trusted.
func initNewSites(trusted []gate.TrustedSite, hosts []string) (sites []string, err error) {
	seen := map[gate.Address]bool{}
	for _, site := range trusted {
		seen[site.Address] = true
	}
	for _, host := range hosts {
		address, err := gate.ParseAddress(host)
		if err != nil || address.Kind() != gate.Site {
			return nil, fmt.Errorf("--trust %q is not a HOST or HOST:PORT, such as docs.example.com", host)
		}
		if !seen[address] {
			seen[address] = true
			sites = append(sites, host)
		}
	}
	return sites, nil
}

func (w *wizard) summarise(ctx context.Context, sealed *setup.Sealed) {
	c := sealed.Config
	w.printf("\nAlbert is set up and sealed.\n")
	for _, row := range [][2]string{
		{"model", c.Model + " (" + c.Provider + ")"},
		{"context", wording.Plural(c.ContextTokens, "token")},
		{"judge", cmp.Or(c.JudgePin, c.JudgeModel)},
		{"may change", strings.Join(c.Workspaces, ", ")},
		{"may read", strings.Join(c.References, ", ")},
		{"toolchains", strings.Join(c.Toolchains, ", ")},
		{"sandbox", c.Sandbox},
		{"secret store", c.SecretStore},
		{"your rules", filepath.Join(w.home, home.Constitution)},
	} {
		if row[1] != "" {
			w.printf("  %-13s %s\n", row[0], row[1])
		}
	}
	if c.SecretStore == "passphrase" && !initHasPassphraseFile() {
		w.printf("\nEach command asks for the passphrase, unless a chat or `albert serve` is running,\nor ALBERT_PASSPHRASE_FILE names a file that holds it.\n")
	}
	if slices.ContainsFunc(w.surveyed, func(row sandboxRow) bool { return row.ID == c.Sandbox && row.Works }) {
		return
	}
	if err := setup.ProbeBackend(ctx, w.home, c); err != nil {
		w.warnf("\nThe shell is off: %v\n", err)
	}
}
