package terminal

import (
	"context"
	"fmt"
	"time"
)

// progressEvery is also how long work can take without any line.
const progressEvery = 500 * time.Millisecond

// Progress keeps one line on a terminal, with the time so far, until over is
// called. Nothing else may write meanwhile. A file or pipe gets nothing.
func (s *Screen) Progress(text func() string) (over func()) {
	if !s.moves {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	cleared := make(chan struct{})
	go func() {
		defer close(cleared)
		defer s.draw(nil, nil)
		for began := time.Now(); ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressEvery):
				status := fmt.Sprintf("%ds · %s", int(time.Since(began).Seconds()), text())
				s.draw(nil, []line{line{dim.of(status)}.clip(s.width())})
			}
		}
	}()
	return func() {
		cancel()
		<-cleared
	}
}
