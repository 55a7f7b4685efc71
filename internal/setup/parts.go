package setup

import (
	"errors"
	"time"

	"albert/internal/config"
	"albert/internal/model"
	"albert/internal/model/provider"
	"albert/internal/sandbox"
	"albert/internal/sandbox/namespaces"
	"albert/internal/secret"
)

// ErrNoKey means that the provider needs an API key and none is stored.
var ErrNoKey = errors.New("no API key is stored for the provider; run `albert init`")

// Model returns the configured provider's model of that name. Zero attempts
// takes the provider's usual number.
func (s *Sealed) Model(name string, attempts int) (model.Model, error) {
	return NewModel(s.Config, s.Secrets, name, attempts)
}

// NewModel is Sealed.Model for a resolved config that is not sealed yet.
func NewModel(c config.Config, secrets *secret.Store, name string, attempts int) (model.Model, error) {
	preset, _ := provider.PresetOf(c.Provider)
	return provider.New(provider.Options{
		Provider:      c.Provider,
		BaseURL:       c.BaseURL,
		Model:         name,
		ContextTokens: c.ContextTokens,
		FirstToken:    time.Duration(c.FirstTokenSeconds) * time.Second,
		Attempts:      attempts,
		Key: func() (secret.Value, error) {
			key, err := secrets.Get(secret.ModelKey)
			switch {
			case !errors.Is(err, secret.ErrNotFound):
				return key, err
			case preset.NeedsKey:
				return secret.Value{}, ErrNoKey
			}
			return secret.Value{}, nil
		},
	})
}

// Backend returns a new sandbox back end, which the caller closes.
func (s *Sealed) Backend() sandbox.Backend { return namespaces.New(s.Dir) }

// SandboxLimits gives the configured limits of one command.
func (s *Sealed) SandboxLimits() sandbox.Limits {
	limits := s.Config.Limits
	return sandbox.Limits{MemoryMB: limits.MemoryMB, Processes: limits.Processes, DiskMB: limits.DiskMB}
}
