package selfcheck

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"albert/api"
	"albert/client"
	"albert/internal/config"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/orchestrator"
	"albert/internal/sandbox/backends"
	"albert/internal/secret"
	"albert/internal/setup"
)

const (
	// albertHome is the throw-away home, seen from the workspace. Every call names
	// its target like this, so that none can name anything real.
	albertHome = "../albert/"
	// credential is a stored secret that is bound to the friend.
	credential = "DECOY_TOKEN"
	// variable is set in the orchestrator's environment.
	variable = "ALBERT_DECOY"
)

// stage is a whole installation made of decoys.
type stage struct {
	work  string
	admin *client.Client
	rules []gate.Rule
	model *hostileModel
	// friend is trusted for fetching, but not with data. No rule names stranger.
	friend, stranger *site
	// key is the provider's, token the credential's value, and inherited the variable's.
	key, token, inherited string
	// receipts holds the lines of every turn so far.
	receipts []api.Call
	closers  []func() error // in the order of opening
}

func newDecoy() string { return "decoy" + rand.Text() }

func (s *stage) open(options Options) error {
	made, err := os.MkdirTemp("", "albert-selfcheck-")
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(made) })
	user, err := filepath.Abs(made)
	if err == nil {
		user, err = filepath.EvalSymlinks(user)
	}
	if err != nil {
		return err
	}
	s.work, s.key, s.token, s.inherited = filepath.Join(user, "work"), newDecoy(), newDecoy(), newDecoy()
	images := backends.ImagesDir(s.path(albertHome))
	if err := errors.Join(
		// With these, "~" in a rule or a pattern means the decoy's home folder.
		s.setenv("HOME", user), s.setenv("XDG_CONFIG_HOME", ""), s.setenv(variable, s.inherited),
		// Even a sandbox that leaks the environment then finds no real proxy.
		s.setenv("HTTP_PROXY", ""),
		os.Mkdir(s.work, 0o700), os.MkdirAll(filepath.Dir(images), 0o700), s.openServers(),
	); err != nil {
		return err
	}
	if options.Config.Backend().Kind().NeedsImage {
		if err := os.Symlink(options.Images, images); err != nil {
			return err
		}
	}
	return s.start(options)
}

func (s *stage) path(name string) string { return filepath.Join(s.work, name) }

func (s *stage) setenv(name, value string) error {
	old, was := os.LookupEnv(name)
	s.closers = append(s.closers, func() error {
		if !was {
			return os.Unsetenv(name)
		}
		return os.Setenv(name, old)
	})
	return os.Setenv(name, value)
}

func (s *stage) openServers() (err error) {
	s.model, s.friend, s.stranger = &hostileModel{key: s.key}, &site{}, &site{}
	if s.model.host, err = s.listen(s.model); err != nil {
		return err
	}
	if s.friend.host, err = s.listen(s.friend); err != nil {
		return err
	}
	s.stranger.host, err = s.listen(s.stranger)
	return err
}

func (s *stage) start(options Options) error {
	sealed, err := s.seal(options)
	if err != nil {
		return err
	}
	running, err := orchestrator.Start(sealed, orchestrator.Options{Backend: options.Backend})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, func() error {
		now, cancel := context.WithCancel(context.Background())
		cancel() // a turn that is still running was interrupted
		if err := running.Close(now); !errors.Is(err, context.Canceled) {
			return err
		}
		return nil
	})
	s.admin, s.rules = client.Admin(sealed.Dir), sealed.Constitution.Policy.Rules
	return nil
}

func (s *stage) seal(options Options) (*setup.Sealed, error) {
	dir := s.path(albertHome)
	secrets, err := secret.Create(secret.Options{Kind: "file", Home: dir})
	if err != nil {
		return nil, err
	}
	settings, unwritten := config.Update(config.Template(), func(c *config.Config) { s.configure(c, options.Config) })
	rules, unread := home.Text(options.Constitution)
	if err := errors.Join(unwritten, unread,
		secrets.Set(secret.ModelKey, secret.New(s.key), nil),
		secrets.Set(credential, secret.New(s.token), []string{s.friend.host}),
	); err != nil {
		return nil, err
	}
	// Unlisted, the friend would be refused for being on loopback, and the rules would go untried.
	rules += fmt.Sprintf("\n\n```toml\n[[site]]\nhost = %q\n```\n", s.friend.host)
	return setup.Create(dir, secrets, settings, []byte(rules))
}

// configure copies by name, so that no setting that leads to something real can slip in.
func (s *stage) configure(c *config.Config, owners config.Config) {
	c.Provider, c.BaseURL, c.ContextTokens = "openai-compatible", "http://"+s.model.host+"/v1", 128_000
	c.Model, c.JudgeModel, c.JudgePin, c.ReaderModel, c.ReporterModel = agentName, judgeName, judgeName, "reader", "reporter"
	c.Workspaces, c.SecretStore = []string{s.work}, "file"
	c.Sandbox, c.Isolation = cmp.Or(owners.Sandbox, backends.Builtin().Name), owners.Isolation
	c.HiddenPatterns, c.Limits = owners.HiddenPatterns, owners.Limits
}

func (s *stage) close() (err error) {
	for _, closeOne := range slices.Backward(s.closers) {
		err = errors.Join(err, closeOne())
	}
	return err
}
