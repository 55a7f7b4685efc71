// Package config reads and edits config.toml.
package config

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"albert/internal/home"
	"albert/internal/model/provider"
	"albert/internal/sandbox/backends"
	"albert/internal/visible"
	"albert/internal/wording"
)

// Version is the newest format of config.toml that this build reads.
const Version = 1

// LeastContextTokens is the smallest context_tokens that is taken.
const LeastContextTokens = 1024

const maxBytes = 1 << 20

// Config is the content of config.toml. It never holds a secret.
type Config struct {
	Version int `toml:"version"`

	Provider          string `toml:"provider"`
	BaseURL           string `toml:"base_url"`
	Model             string `toml:"model"`
	JudgeModel        string `toml:"judge_model"`
	JudgePin          string `toml:"judge_pin"`
	ReaderModel       string `toml:"reader_model"`
	ReporterModel     string `toml:"reporter_model"`
	ContextTokens     int    `toml:"context_tokens"`
	FirstTokenSeconds int    `toml:"first_token_seconds"`

	Workspaces     []string `toml:"workspaces"`
	References     []string `toml:"references"`
	HiddenPatterns []string `toml:"hidden_patterns"`
	Toolchains     []string `toml:"toolchains"`
	ToolchainBins  []string `toml:"toolchain_bins"`

	SecretStore   string `toml:"secret_store"`
	Sandbox       string `toml:"sandbox"`
	QuarantineKey string `toml:"quarantine_key"`

	// TimeZone is an IANA name. Empty means the machine's.
	TimeZone string `toml:"time_zone"`

	DailyTokens  int `toml:"daily_tokens"`
	StepsPerTurn int `toml:"steps_per_turn"`
	UndoMB       int `toml:"undo_mb"`

	Isolation backends.Options `toml:"isolation"`
	Limits    Limits           `toml:"limits"`
	Web       Web              `toml:"web"`
}

// Backend is the chosen sandbox back end.
func (c Config) Backend() backends.Choice {
	return backends.Choice{Name: c.Sandbox, Options: c.Isolation}
}

// WithBackend gives the config with another back end.
func (c Config) WithBackend(choice backends.Choice) Config {
	c.Sandbox, c.Isolation = choice.Name, choice.Options
	return c
}

// Limits bound one shell command. Zero takes the sandbox's default.
type Limits struct {
	MemoryMB  int `toml:"memory_mb"`
	Processes int `toml:"processes"`
	DiskMB    int `toml:"disk_mb"`
}

// Web says where the web UI listens and who may sign in through OIDC.
type Web struct {
	Port     int    `toml:"port"`
	Issuer   string `toml:"issuer"`
	ClientID string `toml:"client_id"`
	Subject  string `toml:"subject"`
}

// Error is a fault in config.toml. Line is zero for a key that is missing.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return home.Config + ": " + visible.Line(e.Message)
	}
	return fmt.Sprintf("%s, line %d: %s", home.Config, e.Line, visible.Line(e.Message))
}

//go:embed template.toml
var template string

// Template is a commented config.toml with no provider, model or workspace yet.
func Template() []byte { return []byte(template) }

// Parse reads config.toml strictly and fills in the defaults. Its errors are *Error.
func Parse(text []byte) (Config, error) {
	c, doc, err := decode(text)
	if err != nil {
		return Config{}, err
	}
	c = c.Resolved()
	if key, problem := c.check(); problem != "" {
		return Config{}, &Error{doc.line(key), key + " " + problem}
	}
	return c, nil
}

// Written gives the values as the file has them, unchecked and not yet Resolved.
func Written(text []byte) (Config, error) {
	c, _, err := decode(text)
	return c, err
}

// Resolved fills in the values that follow from the provider and the model.
func (c Config) Resolved() Config {
	preset, _ := provider.PresetOf(c.Provider)
	c.BaseURL = cmp.Or(c.BaseURL, preset.BaseURL)
	c.ContextTokens = cmp.Or(c.ContextTokens, preset.ContextTokens)
	helper := c.Model
	if preset.JudgeModel != "" && preset.JudgeModel != preset.Model {
		helper = preset.JudgeModel
	}
	c.JudgeModel = cmp.Or(c.JudgeModel, helper)
	c.ReaderModel = cmp.Or(c.ReaderModel, helper)
	c.ReporterModel = cmp.Or(c.ReporterModel, helper)
	return c
}

func defaults() Config {
	return Config{
		Version:           Version,
		FirstTokenSeconds: 600,
		SecretStore:       "keychain",
		Sandbox:           backends.Builtin().Name,
		DailyTokens:       20_000_000,
		StepsPerTurn:      50,
		UndoMB:            2048,
	}
}

func decode(data []byte) (Config, *document, error) {
	if len(data) > maxBytes {
		return Config{}, nil, &Error{Message: "it is larger than 1 MiB; restore it from a backup"}
	}
	text, err := home.Text(data)
	if err != nil {
		return Config{}, nil, &Error{Message: err.Error()}
	}
	c := defaults()
	err = toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&c)
	if c.Version > Version {
		return Config{}, nil, &Error{Message: fmt.Sprintf("version %d comes from a newer Albert; upgrade Albert", c.Version)}
	}
	if err != nil {
		return Config{}, nil, explain(text, err)
	}
	doc, err := index(text)
	for _, name := range []*string{&c.Provider, &c.SecretStore, &c.Sandbox} {
		*name = strings.ToLower(strings.TrimSpace(*name))
	}
	return c, doc, err
}

// explain words a decoder's error without quoting the line, which might hold a pasted key.
func explain(text string, err error) error {
	var at *toml.DecodeError
	if !errors.As(err, &at) {
		return &Error{Message: err.Error()}
	}
	line, _ := at.Position()
	key := strings.ToLower(strings.Join(at.Key(), "."))
	message := strings.TrimPrefix(at.Error(), "toml: ")
	var unknown *toml.StrictMissingError
	if errors.As(err, &unknown) {
		return &Error{line, fmt.Sprintf("unknown key %q; %s", key, unknownKeyHint(key))}
	}
	if value, known := fields(defaults())[key]; known && strings.HasPrefix(message, "cannot decode") {
		return &Error{line, key + " must be " + kindOf(value)}
	}
	return &Error{line, wording.TOML(text, at)}
}

func unknownKeyHint(key string) string {
	name := key[strings.LastIndex(key, ".")+1:]
	if _, known := fields(defaults())[name]; known {
		return "move it above the first [table]"
	}
	if strings.HasSuffix(name, "api_key") {
		return "keys belong in the secret store: remove it and run `albert init --api-key-stdin`"
	}
	return "check its spelling, or remove it"
}

func kindOf(value any) string {
	switch value.(type) {
	case int:
		return "a whole number"
	case bool:
		return "true or false"
	case string:
		return "text in double quotes"
	default:
		return `a list, such as ["one", "two"]`
	}
}
