// Package registry is the format of the sealed tools.json: other people's code
// that the owner has confirmed, with what each piece declares that it does.
package registry

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"albert/internal/home"
	"albert/internal/plainjson"
)

const version = 1

// File is the whole of tools.json: one section for each kind of code.
type File struct {
	Version  int           `json:"version"`
	Programs []ProgramTool `json:"program_tools,omitempty"`
	Search   *Search       `json:"search,omitempty"`
	Browser  *Browser      `json:"browser,omitempty"`
	Accounts []Account     `json:"accounts,omitempty"`
	Intakes  []Intake      `json:"mail_intakes,omitempty"`
	// Calendars are the private ones. The first takes new events by default.
	Calendars []PrivateCalendar `json:"private_calendars,omitempty"`
	Servers   []Server          `json:"mcp_servers,omitempty"`
	Skills    []Skill           `json:"skills,omitempty"`
	Channels  []Channel         `json:"channels,omitempty"`
}

// check holds each section to its own rules.
func (f File) check() error {
	return errors.Join(
		checkPrograms(f.Programs),
		checkSearch(f.Search),
		checkBrowser(f.Browser),
		checkAccounts(f.Accounts),
		checkIntakes(f.Intakes),
		checkCalendars(f.Calendars),
		checkServers(f.Servers, f.Programs),
		checkSkills(f.Skills),
		CheckChannels(f.Channels),
	)
}

// Parse reads tools.json strictly. An empty file confirms nothing.
func Parse(data []byte) (File, error) {
	file, err := decode(data)
	if err == nil {
		err = file.check()
	}
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", home.Tools, err)
	}
	return file, nil
}

func decode(data []byte) (file File, err error) {
	text, err := home.Text(data)
	if err != nil || strings.TrimSpace(text) == "" {
		return File{Version: version}, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&file)
	switch {
	case file.Version > version:
		return file, fmt.Errorf("it has version %d, and this Albert reads version %d; upgrade Albert", file.Version, version)
	case err != nil:
		return file, errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case file.Version != version:
		return file, fmt.Errorf(`it needs "version": %d`, version)
	}
	if _, err := decoder.Token(); err != io.EOF {
		return file, errors.New("it goes on after its JSON object")
	}
	return file, nil
}

// Update gives the text of tools.json after an edit, which must leave it valid.
func Update(data []byte, edit func(*File) error) ([]byte, error) {
	file, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if err := edit(&file); err != nil {
		return nil, err
	}
	if err := file.check(); err != nil {
		return nil, err
	}
	return plainjson.Indented(file)
}

// Hash is the SHA-256 of a value's JSON, whatever white space its raw parts have.
func Hash(value any) (string, error) {
	text, err := json.Marshal(value)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:]), err
}
