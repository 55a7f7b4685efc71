package service

import (
	"fmt"
	"path/filepath"
	"strings"

	"albert/internal/secret"
)

const unitName = "albert.service"

const unitText = `# %s Change it with a drop-in: systemctl edit.
[Unit]
Description=Albert, a personal agent
%s
[Service]
Type=exec
ExecStart=%s serve
%sRestart=on-failure
RestartSec=%d
# SIGTERM goes to Albert alone, which lets running turns and their commands end.
KillMode=mixed
TimeoutStopSec=%d
# A sandboxed command that runs out of memory must not take Albert with it.
OOMPolicy=continue
LimitCORE=0
# Albert builds its sandbox from namespaces and mounts. RestrictNamespaces,
# SystemCallFilter, PrivateUsers, ProtectProc and ProtectKernel* would break it.

[Install]
WantedBy=%s
`

func systemd(s Spec) (Service, error) {
	if strings.ContainsAny(s.Program, `"'\`) {
		return Service{}, fmt.Errorf("systemd runs no program with a quote or backslash in its path; move %s", s.Program)
	}
	var settings, ordering string
	for _, variable := range s.environment() {
		settings += "Environment=" + quote(variable[0]+"="+variable[1]) + "\n"
	}
	service, target := userUnit(s), "default.target"
	switch s.Store {
	case "systemd":
		// This setting takes no quotes, and a last backslash would join the next line to it.
		if strings.Contains(s.Credential, `\`) || strings.TrimSpace(s.Credential) != s.Credential {
			return Service{}, fmt.Errorf("systemd cannot load a credential from %q; rename it", s.Credential)
		}
		service, target = systemUnit(s), "multi-user.target"
		ordering = "Wants=network-online.target\nAfter=network-online.target\n"
		settings += fmt.Sprintf("User=%d\nLoadCredentialEncrypted=%s:%s\n", s.UID, secret.Credential, strings.ReplaceAll(s.Credential, "%", "%%"))
	case "keychain":
		// The keychain is locked until the owner logs in.
		service.AtLogin, service.Linger, target = true, nil, "graphical-session.target"
		ordering = "After=graphical-session.target\n"
	}
	service.ownLine, _, _ = strings.Cut(settings, "\n")
	// The colon turns off the expansion of variables.
	service.Text = fmt.Sprintf(unitText, marker, ordering, quote(":"+s.Program), settings, restartSeconds, stopSeconds, target)
	return service, nil
}

// PackagedUnit is the user unit that a package installs for everyone. It names
// no home folder, so Albert takes each user's usual one.
func PackagedUnit(program string) string {
	return fmt.Sprintf(unitText, "Part of the albert package.", "", program, "", restartSeconds, stopSeconds, "default.target")
}

func userUnit(s Spec) Service {
	systemctl := func(arguments ...string) Command { return append(Command{"systemctl", "--user"}, arguments...) }
	return Service{
		Path:   filepath.Join(s.UserConfig, "systemd", "user", unitName),
		Start:  []Command{systemctl("daemon-reload"), systemctl("reenable", unitName), systemctl("restart", unitName)},
		Stop:   []Command{systemctl("disable", "--now", unitName)},
		Linger: Command{"loginctl", "enable-linger", fmt.Sprint(s.UID)},
		Active: systemctl("is-active", unitName),
		Log:    Command{"journalctl", "--user", "-u", unitName},

		enabledLink: filepath.Join(s.UserConfig, "systemd", "user", "default.target.wants", unitName),
	}
}

// systemUnit is drafted in Albert's home, where the agent cannot alter it before root installs it.
func systemUnit(s Spec) Service {
	const installed = "/etc/systemd/system/" + unitName
	draft, reload := filepath.Join(s.Home, unitName), Command{"sudo", "systemctl", "daemon-reload"}
	return Service{
		Path: draft, Privileged: true,
		Start:  []Command{{"sudo", "install", "-m", "644", draft, installed}, reload, {"sudo", "systemctl", "enable", "--now", unitName}},
		Stop:   []Command{{"sudo", "systemctl", "disable", "--now", unitName}, {"sudo", "rm", installed}, reload},
		Active: Command{"systemctl", "is-active", unitName},
		Log:    Command{"sudo", "journalctl", "-u", unitName},
	}
}

// quote makes one word of a unit file, with no specifier in it.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(text) + `"`
}
