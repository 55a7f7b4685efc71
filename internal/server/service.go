package server

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"albert/api"
)

// Service serves one listener. It stands in for http.Server.Shutdown, which
// polls and waits seconds for a connection that has sent nothing.
type Service struct {
	server   *http.Server
	listener net.Listener
	busy     sync.WaitGroup
	// endStreams ends the requests that would otherwise never finish.
	endStreams context.CancelFunc

	mu      sync.Mutex
	closing bool
	active  map[net.Conn]bool
}

// Serve starts serving.
func Serve(listener net.Listener, handler http.Handler) *Service {
	s := &Service{listener: listener, active: map[net.Conn]bool{}}
	streams, endStreams := context.WithCancel(context.Background())
	s.endStreams = endStreams
	base := context.WithValue(context.Background(), closingKey{}, streams.Done())
	s.server = &http.Server{
		BaseContext:       func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ConnState:         s.track,
		// Otherwise OPTIONS * is answered before the handler has checked it.
		DisableGeneralOptionsHandler: true,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			closing := s.closing
			s.mu.Unlock()
			if closing {
				Fail(w, api.ErrRestarting)
				return
			}
			handler.ServeHTTP(w, r)
		}),
	}
	go func() { _ = s.server.Serve(listener) }() // returns when the listener closes
	return s
}

type closingKey struct{}

// serviceClosing is closed once the service of a request has begun to close.
func serviceClosing(ctx context.Context) <-chan struct{} {
	closing, _ := ctx.Value(closingKey{}).(<-chan struct{})
	return closing
}

func (s *Service) track(conn net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case state == http.StateActive && !s.closing:
		s.active[conn] = true
		s.busy.Add(1)
	case s.active[conn]:
		delete(s.active, conn)
		s.busy.Done()
	}
}

// Close stops listening and lets the requests under way finish, until ctx ends.
func (s *Service) Close(ctx context.Context) error {
	s.mu.Lock()
	s.closing = true
	s.mu.Unlock()
	err := s.listener.Close()
	s.endStreams()
	defer context.AfterFunc(ctx, func() { _ = s.server.Close() })()
	s.busy.Wait()
	_ = s.server.Close() // the listener is closed already
	return err
}

// Abort stops listening and cuts every connection, without waiting.
func (s *Service) Abort() {
	_ = s.listener.Close() // Serve may not have handed it to the server yet
	_ = s.server.Close()
}
