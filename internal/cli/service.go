package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"albert/internal/config"
	"albert/internal/secret"
	"albert/internal/service"
	"albert/internal/setup"
)

const anotherStore = "move to another store: `albert backup FILE`, move the home folder away, " +
	"then `albert restore FILE --secret-store systemd` (or file, on an encrypted disk)"

func (a *app) serviceCommand() *cobra.Command {
	var printOnly bool
	var credential string
	install := plainCommand("install", "Start Albert now and after each restart, with systemd or launchd",
		"albert service install\nalbert service install --print", func(ctx context.Context, _ []string) error {
			return a.installService(ctx, credential, printOnly)
		})
	install.Flags().BoolVar(&printOnly, "print", false, "print the unit or property list, and change nothing")
	install.Flags().StringVar(&credential, "credential", "/etc/albert.cred", "the encrypted credential of the systemd secret store")
	return group("service", "Keep Albert running in the background",
		plainCommand("status", "Exit with 0 only if the service runs and Albert is ready", "albert service status", a.serviceStatus),
		install,
		plainCommand("uninstall", "Stop the service and remove it; the home folder stays", "albert service uninstall", a.uninstallService))
}

// describeService reads the kind of store unsealed, since the systemd store opens only inside the service.
func (a *app) describeService(credential string) (service.Spec, service.Service, error) {
	files, err := setup.Read(a.home)
	if err != nil {
		return service.Spec{}, service.Service{}, err
	}
	c, err := config.Parse(files.Config)
	spec := service.Spec{Home: a.home, Store: c.SecretStore, UID: os.Getuid()}
	take := func(value string, failure error) string {
		err = errors.Join(err, failure)
		return value
	}
	spec.Program, spec.Credential = take(os.Executable()), take(filepath.Abs(credential))
	spec.UserHome, spec.UserConfig = take(os.UserHomeDir()), take(os.UserConfigDir())
	if initHasPassphraseFile() {
		spec.PassphraseFile = take(filepath.Abs(os.Getenv("ALBERT_PASSPHRASE_FILE")))
	}
	if err != nil {
		return spec, service.Service{}, err
	}
	described, err := service.New(runtime.GOOS, spec)
	return spec, described, err
}

// checkUnattended opens the set-up as the service will, so that it cannot fail in silence.
func (a *app) checkUnattended(spec service.Spec) error {
	switch {
	case spec.Store == "systemd":
		return nil
	case spec.Store == "passphrase" && spec.PassphraseFile == "":
		return errors.New("a service has nobody to ask for the vault's passphrase. Either put it in a file that only you can read " +
			"and run this again with ALBERT_PASSPHRASE_FILE set, or " + anotherStore)
	case spec.Store == "keychain" && secret.Available("keychain") != nil:
		return errors.New("the keychain is not open here, and no service can open it. Either run this in your desktop session, " +
			"to start Albert whenever you log in, or " + anotherStore)
	}
	sealed, err := setup.Open(a.home, a.passphrase)
	if err != nil {
		return err
	}
	if _, err := sealed.Layers(); err != nil {
		return err
	}
	if spec.Store == "passphrase" && agentReads(sealed, spec.PassphraseFile) {
		return fmt.Errorf("the agent can read %s; keep the passphrase outside its folders", spec.PassphraseFile)
	}
	return nil
}

func (a *app) installService(ctx context.Context, credential string, printOnly bool) error {
	spec, s, err := a.describeService(credential)
	if err == nil {
		err = a.checkUnattended(spec)
	}
	if err != nil {
		return err
	}
	if printOnly {
		_, err := io.WriteString(a.out, s.Text)
		return err
	}
	installed, err := s.Installed()
	if err != nil {
		return err
	}
	if _, running := a.running(ctx); running && !installed {
		return errors.New("an Albert is running in this home folder, so the service could not start; end it first (`albert status` names its process)")
	}
	if err := s.Write(); err != nil {
		return err
	}
	a.printf("Wrote %s.\n", s.Path)
	if s.Privileged {
		a.showCommands("The systemd store needs a system service. To install it:", s.Start)
		return nil
	}
	return a.startService(ctx, s)
}

func (a *app) startService(ctx context.Context, s service.Service) error {
	if s.Unload != nil {
		_ = manage(ctx, s.Unload) // It fails when nothing is loaded.
	}
	if err := manage(ctx, s.Start...); err != nil {
		return fmt.Errorf("%w\nThe service was not started. Run this again from a full login (ssh, not su or sudo)", err)
	}
	if s.Linger != nil {
		if err := manage(ctx, s.Linger); err != nil {
			a.warnOf([]string{fmt.Sprintf("Albert will stop when you log out, until you run `sudo %s` (%v)", s.Linger, err)})
		}
	}
	if s.AtLogin {
		a.printf("It starts each time you log in to your desktop, not at boot.\n")
	}
	a.printf("Started. `albert service status` checks it, and `%s` shows its log.\n", s.Log)
	return nil
}

func (a *app) uninstallService(ctx context.Context, _ []string) error {
	s, installed, err := a.installedService()
	if err != nil {
		return err
	}
	if !installed {
		a.printf("No service is installed.\n")
		return nil
	}
	defer a.ifSlow("Waiting for running turns to end.")()
	if s.Privileged {
		a.showCommands("To stop and remove the system service:", s.Stop)
	} else if err := manage(ctx, s.Stop...); err != nil {
		if manage(ctx, s.Active) == nil {
			return err
		}
		a.warnOf([]string{err.Error()})
	}
	if err := os.Remove(s.Path); err != nil {
		return err
	}
	a.printf("Removed %s.\n", s.Path)
	return nil
}

func (a *app) installedService() (s service.Service, installed bool, err error) {
	if _, s, err = a.describeService("/"); err == nil {
		installed, err = s.Installed()
	}
	return s, installed, err
}

func (a *app) serviceStatus(ctx context.Context, _ []string) error {
	s, installed, err := a.installedService()
	if err != nil {
		return err
	}
	if !installed {
		return errors.New("no service is installed; `albert service install` adds one")
	}
	if err := manage(ctx, s.Active); err != nil {
		return fmt.Errorf("the service is not running (%w); `%s` says why", err, s.Log)
	}
	status, err := a.status(ctx)
	if err != nil {
		return fmt.Errorf("the service runs, but Albert does not answer; `%s` says why", s.Log)
	}
	a.printf("The service is running, as process %d, since %s.\n", status.PID, when(status.Started))
	a.field("Log", s.Log.String())
	return nil
}

func (a *app) showCommands(heading string, commands []service.Command) {
	a.printf("%s\n", heading)
	for _, command := range commands {
		a.printf("  %s\n", command)
	}
}

// manage runs a service manager's commands, up to the first that fails.
func manage(ctx context.Context, commands ...service.Command) error {
	for _, command := range commands {
		//nolint:gosec // Package service names the program.
		if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("`%s`: %s", command, strings.TrimSpace(err.Error()+"\n"+string(output)))
		}
	}
	return nil
}
