package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/terminal"
)

// ask reads one line. An empty answer gives the fallback.
func (a *app) ask(question, fallback string) (string, error) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	answer, err := a.readLine(question + ": ")
	if err == nil && answer == "" {
		answer = fallback
	}
	return answer, err
}

// confirm asks a question whose answer is no unless the owner says yes.
func (a *app) confirm(question string) (bool, error) {
	answer, err := a.readLine(question + " [y/N] ")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// agree asks about what the owner has just been shown, unless they said yes already.
func (a *app) agree(yes bool, question string) (err error) {
	if !yes && !a.interactive() {
		return errors.New("nothing was saved, as there is no terminal to ask on; add --yes")
	}
	if !yes {
		yes, err = a.confirm(question)
	}
	if err == nil && !yes {
		err = errors.New("nothing was saved")
	}
	return err
}

// readLine reads byte by byte, to leave what follows for the next reader.
func (a *app) readLine(prompt string) (string, error) {
	a.warnf("%s", prompt)
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := a.in.Read(next)
		if err != nil && len(line) == 0 {
			a.warnf("\n")
			return "", fmt.Errorf("the question got no answer (%w); run the command again in a terminal", err)
		}
		if err != nil || next[0] == '\n' {
			return strings.TrimSpace(string(line)), nil
		}
	}
}

// askSecret reads one line from the terminal without showing it.
func (a *app) askSecret(question string) (secret.Value, error) {
	console, err := terminal.Open(a.in, a.err)
	if err != nil {
		return secret.Value{}, err
	}
	defer console.Close()
	answer, err := console.ReadSecret(question + ": ")
	return secret.New(answer), err
}

// passphrase gives the vault's passphrase.
func (a *app) passphrase() (secret.Value, error) {
	const variable = "ALBERT_PASSPHRASE_FILE"
	name := os.Getenv(variable)
	if name == "" {
		value, err := a.askSecret("Passphrase for Albert's vault")
		if errors.Is(err, terminal.ErrNone) {
			err = errors.New("the vault needs its passphrase; run this in a terminal, or name a file that holds it in " + variable)
		}
		return value, err
	}
	return readPassphrase(name, variable)
}

// readPassphrase reads the file that a flag or variable names.
func readPassphrase(name, namedBy string) (secret.Value, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return secret.Value{}, fmt.Errorf("read %s: %w", namedBy, err)
	}
	text, err := home.Text(data)
	if err != nil {
		return secret.Value{}, fmt.Errorf("read %s: %w", namedBy, err)
	}
	return secret.New(strings.TrimRight(text, "\n")), nil
}
