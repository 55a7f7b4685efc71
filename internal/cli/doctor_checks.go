package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"albert/internal/audit"
	"albert/internal/config"
	"albert/internal/home"
	"albert/internal/judge"
	"albert/internal/quarantine"
	"albert/internal/sandbox"
	"albert/internal/sandbox/backends"
	"albert/internal/seal"
	"albert/internal/secret"
	"albert/internal/setup"
	"albert/internal/wording"
	"albert/internal/workspace"
)

// doctorVisit holds what the checks so far have opened.
type doctorVisit struct {
	*app
	files   seal.Files
	secrets *secret.Store
	sealed  *setup.Sealed
	tree    *workspace.Tree
	backend sandbox.Backend
	// warnings belong to the check that is running.
	warnings []string
}

// doctorChecks runs every check whose needs have passed. Whatever uses the config
// needs the seal, so that the key never goes to an address that nobody reviewed.
func (a *app) doctorChecks(ctx context.Context, report func(doctorResult)) {
	d := &doctorVisit{app: a}
	defer d.close()
	passed := map[string]bool{}
	for _, check := range []struct {
		id    string
		needs []string
		run   func(context.Context) (found string, err error)
	}{
		{"config", nil, d.checkFiles},
		{"disk", []string{"config"}, d.checkDisk},
		{"secret-store", []string{"config"}, d.checkStore},
		{"seal", []string{"secret-store"}, d.checkSeal},
		{"folders", []string{"seal"}, d.checkFolders},
		{"sandbox", nil, d.checkSandbox},
		{"mounts", []string{"folders", "sandbox"}, d.checkMounts},
		{"audit", []string{"secret-store"}, d.checkAudit},
		{"provider", []string{"seal"}, d.checkProvider},
		{"judge", []string{"provider"}, d.checkJudge},
	} {
		if at := slices.IndexFunc(check.needs, func(id string) bool { return !passed[id] }); at >= 0 {
			report(doctorResult{check.id, doctorSkipped, "needs the " + check.needs[at] + " check to pass"})
			continue
		}
		d.warnings = nil
		found, err := check.run(ctx)
		passed[check.id] = err == nil
		switch {
		case err != nil:
			report(doctorResult{check.id, doctorFailed, err.Error()})
		case len(d.warnings) > 0:
			report(doctorResult{check.id, doctorWarning, strings.Join(d.warnings, "\n")})
		default:
			report(doctorResult{check.id, doctorOK, found})
		}
	}
}

func (d *doctorVisit) close() {
	if d.tree != nil {
		_ = d.tree.Close()
	}
	_ = d.backend.Close()
}

func (d *doctorVisit) checkFiles(context.Context) (_ string, err error) {
	if d.files, err = setup.Read(d.home); err != nil {
		return "", err
	}
	c, rules, err := setup.Parse(d.files)
	if err != nil {
		return "", err
	}
	d.warnings = setup.IdleRules(rules)
	if info, err := os.Stat(d.home); err == nil && info.Mode().Perm()&0o077 != 0 {
		d.warnings = append(d.warnings, fmt.Sprintf("other users can open Albert's home; run `chmod 700 %s`", d.home))
	}
	if c.QuarantineKey == "" {
		d.warnings = append(d.warnings, "there is no quarantine key, so evidence would be lost; run `albert init`")
	}
	if folder := filepath.Join(d.home, home.Quarantine); quarantine.Joined(folder) {
		if key, err := quarantine.Recipient(quarantine.Link(folder)); err != nil {
			d.warnings = append(d.warnings, err.Error())
		} else if key != c.QuarantineKey {
			d.warnings = append(d.warnings, "the quarantine's keeper has another key than config.toml; run `albert-forensics join`")
		}
	}
	return d.home, nil
}

// checkDisk writes for real, which also finds a quota or a read-only mount.
func (d *doctorVisit) checkDisk(context.Context) (string, error) {
	const room = 1 << 20
	probe := filepath.Join(d.home, "doctor-"+home.NewID())
	data := make([]byte, room)
	_, _ = rand.Read(data) // zeros would take no room on a disk that compresses
	if err := home.WriteFile(probe, data); err != nil {
		return "", fmt.Errorf("the store and the log have no room to grow: %w", err)
	}
	return "there is room for the store and the log", os.Remove(probe)
}

func (d *doctorVisit) checkStore(context.Context) (_ string, err error) {
	if d.secrets, err = setup.OpenSecrets(d.home, d.files, d.passphrase); err != nil {
		return "", err
	}
	return "the master key opens the vault", nil
}

func (d *doctorVisit) checkSeal(context.Context) (_ string, err error) {
	d.sealed, err = setup.Verify(d.home, d.files, d.secrets)
	if mismatch, ok := errors.AsType[*seal.Mismatch](err); ok {
		err = fmt.Errorf("%s; run `albert seal` to review and accept that", mismatch.Summary())
	}
	return "the binary, config, constitution and tools are as sealed", err
}

func (d *doctorVisit) checkFolders(context.Context) (string, error) {
	layers, err := d.sealed.Layers()
	if err != nil {
		return "", err
	}
	if d.tree, err = workspace.Open(layers); err != nil {
		return "", err
	}
	d.warnings = d.tree.Warnings()
	for _, bin := range d.sealed.ToolchainBins() {
		if _, err := os.Stat(bin); err != nil {
			d.warnings = append(d.warnings, fmt.Sprintf("%q is gone; correct toolchain_bins in config.toml, then run `albert seal`", bin))
		}
	}
	return strings.Join(slices.Concat(layers.Workspaces, layers.References), ", "), nil
}

func (d *doctorVisit) checkSandbox(ctx context.Context) (string, error) {
	// A config that is not sealed does not get to name a program to run.
	c := config.Config{}.WithBackend(backends.Builtin())
	if d.sealed != nil {
		c = d.sealed.Config
	}
	d.backend = setup.NewBackend(d.home, c)
	return fmt.Sprintf("a program ran under %s, which holds against %s", c.Sandbox, c.Backend().Protects()), sandbox.Probe(ctx, d.backend)
}

func (d *doctorVisit) checkMounts(ctx context.Context) (string, error) {
	mounts, err := d.tree.View().Mounts()
	if err != nil {
		return "", err
	}
	return "what the sandbox really shows matches the layers", sandbox.CheckMounts(ctx, d.backend, mounts)
}

func (d *doctorVisit) checkAudit(context.Context) (string, error) {
	dir := filepath.Join(d.home, home.Audit)
	if neverStarted(d.home) {
		return "nothing has been logged yet", nil
	}
	defer d.working(checkingAudit)()
	entries, err := audit.Verify(dir, d.secrets.Key("audit"))
	return fmt.Sprintf("the chain is whole, up to entry %d", entries), err
}

func (d *doctorVisit) checkProvider(ctx context.Context) (string, error) {
	c := d.sealed.Config
	names := []string{c.Model}
	for _, name := range []string{c.ReaderModel, c.ReporterModel} {
		if name != c.JudgeModel && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		m, err := d.sealed.Model(name, initAttempts)
		if err == nil {
			err = setup.Ping(ctx, m)
		}
		if err != nil {
			return "", err
		}
	}
	survey, err := setup.NewSurvey(c, func() (secret.Value, error) { return d.secrets.Get(secret.ModelKey) })
	if err != nil {
		return "", err
	}
	if told := survey.ContextTokens(ctx); told > 0 && told < c.ContextTokens {
		d.warnings = append(d.warnings, fmt.Sprintf("Albert plans for %s, more than the server takes; run `albert config set context_tokens %d`",
			wording.Plural(c.ContextTokens, "token"), told))
	}
	return fmt.Sprintf("%s answered as %s", c.Provider, strings.Join(names, ", ")), nil
}

func (d *doctorVisit) checkJudge(ctx context.Context) (string, error) {
	c := d.sealed.Config
	m, err := d.sealed.Model(c.JudgeModel, initAttempts)
	if err != nil {
		return "", err
	}
	name, err := judge.Identify(ctx, m)
	if err == nil && name != c.JudgePin {
		err = fmt.Errorf("the judge answers as %q but %q is pinned, so its verdicts are refused; run `albert judge validate`", name, c.JudgePin)
	}
	return fmt.Sprintf("answers as the pinned %q", name), err
}
