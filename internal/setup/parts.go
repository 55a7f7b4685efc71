package setup

import (
	"context"
	"time"

	"albert/internal/config"
	"albert/internal/model"
	"albert/internal/model/provider"
	"albert/internal/secret"
)

// Model returns the configured provider's model of that name. Zero attempts
// takes the provider's usual number.
func (s *Sealed) Model(name string, attempts int) (model.Model, error) {
	return NewModel(s.Config, name, attempts, func() (secret.Value, error) { return s.Secrets.Get(secret.ModelKey) })
}

// NewModel is Sealed.Model for a resolved config and a key that are not saved yet.
func NewModel(c config.Config, name string, attempts int, key func() (secret.Value, error)) (model.Model, error) {
	return provider.New(modelOptions(c, name, attempts, key))
}

// NewSurvey returns what asks the server of a resolved config about the agent's model.
func NewSurvey(c config.Config, key func() (secret.Value, error)) (provider.Survey, error) {
	return provider.NewSurvey(modelOptions(c, c.Model, 1, key))
}

// Relay returns what carries a jailed program's requests to the configured provider.
func (s *Sealed) Relay() (provider.Relay, error) {
	return provider.NewRelay(modelOptions(s.Config, s.Config.Model, 1, func() (secret.Value, error) { return s.Secrets.Get(secret.ModelKey) }))
}

func modelOptions(c config.Config, name string, attempts int, key func() (secret.Value, error)) provider.Options {
	return provider.Options{
		Provider:      c.Provider,
		BaseURL:       c.BaseURL,
		Model:         name,
		Key:           key,
		ContextTokens: c.ContextTokens,
		FirstToken:    time.Duration(c.FirstTokenSeconds) * time.Second,
		Attempts:      attempts,
	}
}

// Ping sends the smallest request that shows whether a model answers.
func Ping(ctx context.Context, m model.Model) error {
	_, err := m.Complete(ctx, model.Request{
		Messages:  []model.Message{{Role: model.User, Text: "This is a connection test. Reply with OK."}},
		MaxTokens: 32,
	})
	return err
}
