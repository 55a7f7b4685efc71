// Package service describes Albert to systemd and launchd. It writes the
// description and names the commands that act on it; it runs none.
package service

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"albert/internal/home"
)

const (
	// marker tells a file that Albert may replace from one that the owner wrote.
	marker = "Written by albert service install."
	// stopSeconds is how long running turns get to end.
	stopSeconds = 600
	// restartSeconds keeps a start that cannot succeed from filling the log.
	restartSeconds = 30
)

// Spec is what a service runs, and for whom. Its paths are absolute.
type Spec struct {
	Program, Home string
	// Store is the kind of secret store. PassphraseFile and Credential are
	// what the passphrase store and the systemd store need.
	Store, PassphraseFile, Credential string
	UID                               int
	// UserHome and UserConfig are the owner's home and configuration folders.
	UserHome, UserConfig string
}

// Command is a program and its arguments.
type Command []string

// String gives the command as a shell takes it.
func (c Command) String() string {
	words := make([]string, len(c))
	for i, word := range c {
		if words[i] = word; strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Service is a description with its place and its commands.
type Service struct {
	// Path is where Write puts Text.
	Path, Text string
	// Privileged says that the commands need root, and so are for the owner to run.
	Privileged bool
	// AtLogin says that it runs only while the owner is logged in.
	AtLogin     bool
	Start, Stop []Command
	// Unload, if set, comes before Start and fails when nothing is loaded. Linger,
	// if set, keeps the service running with nobody logged in.
	Unload, Linger Command
	// Active succeeds if the service manager has it going, and Log shows its output.
	Active, Log Command
	// ownLine is the part of Text that names the home folder.
	ownLine string
	// enabledLink, if set, is the link that enabling a unit of this name makes.
	enabledLink string
}

// New describes the service for an operating system, as runtime.GOOS names it.
func New(system string, s Spec) (Service, error) {
	for _, path := range []string{s.Program, s.Home, s.PassphraseFile, s.Credential} {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return Service{}, fmt.Errorf("no service can name %q, which has a control character or is not UTF-8; rename it", path)
		}
	}
	switch {
	case system == "linux":
		return systemd(s)
	case system == "darwin" && s.Store != "systemd":
		return launchd(s), nil
	}
	return Service{}, fmt.Errorf("there is no service for %s with the %s store; run `albert serve` from your own service manager", system, s.Store)
}

// environment lists names and values. None is a secret.
func (s Spec) environment() [][2]string {
	variables := [][2]string{{"ALBERT_HOME", s.Home}}
	if s.Store == "passphrase" {
		variables = append(variables, [2]string{"ALBERT_PASSPHRASE_FILE", s.PassphraseFile})
	}
	return variables
}

// Installed reports whether Path holds this home's service. Any other file there is an error.
func (s Service) Installed() (bool, error) {
	text, err := os.ReadFile(s.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && s.packagedUnitEnabled():
		return false, errors.New("the package's own unit is enabled; see `systemctl --user status albert`, " +
			"or run `systemctl --user disable --now albert` before `albert service install`")
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, err
	case !strings.Contains(string(text), marker):
		return false, fmt.Errorf("%s was not written by Albert, and is left alone; move it away first", s.Path)
	case !strings.Contains(string(text), s.ownLine):
		return false, fmt.Errorf("%s serves another home folder; uninstall it with ALBERT_HOME set to that one", s.Path)
	}
	return true, nil
}

// packagedUnitEnabled follows the link, since one to a file that is gone enables nothing.
func (s Service) packagedUnitEnabled() bool {
	_, err := os.Stat(s.enabledLink)
	return err == nil
}

// Write saves the description, in place of an earlier one for the same home.
func (s Service) Write() error {
	if _, err := s.Installed(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o700); err != nil {
		return err
	}
	return home.WriteFile(s.Path, []byte(s.Text))
}
