package orchestrator

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"time"

	"albert/api"
	"albert/internal/gate"
	"albert/internal/home"
	"albert/internal/secret"
	"albert/internal/server"
)

// lastRequests is how long requests under way may take once the turns have drained.
const lastRequests = 30 * time.Second

// listen opens the agent socket and then the admin socket, each with a new token.
func (c *core) listen(routes http.Handler) error {
	if err := c.serve(home.AgentSocket, home.AgentToken, server.Caller{Access: api.Agent, Channel: gate.SDK}, routes); err != nil {
		return err
	}
	return c.serve(home.AdminSocket, home.AdminToken, server.Caller{Access: api.Admin, Channel: gate.Terminal}, routes)
}

func (c *core) serve(socket, tokenFile string, caller server.Caller, routes http.Handler) error {
	token := secret.New(rand.Text())
	// A token dies with its process, so it needs no fsync.
	if err := os.Remove(c.path(tokenFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.WriteFile(c.path(tokenFile), []byte(token.Reveal()), 0o600); err != nil {
		return home.WriteError(tokenFile, err)
	}
	listener, err := home.Listen(c.path(socket))
	if err != nil {
		return err
	}
	service := server.Serve(listener, server.Bearer(token, caller, routes))
	c.closers = append(c.closers, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), lastRequests)
		defer cancel()
		return errors.Join(service.Close(ctx), os.Remove(c.path(tokenFile)))
	})
	return nil
}
