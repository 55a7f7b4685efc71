package terminal

import (
	"fmt"
	"time"
)

// Timer says what is being done and, on a terminal, counts the seconds. Nothing
// else may write until over has returned.
func (s *Screen) Timer(doing string) (over func()) {
	if !s.moves {
		s.print(line{plain.of(doing)})
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticks := time.NewTicker(time.Second)
		defer ticks.Stop()
		for seconds := 0; ; seconds++ {
			shown := line{plain.of(doing), dim.of(fmt.Sprintf(" %ds", seconds))}.wrap(s.width())
			s.draw(nil, shown)
			select {
			case <-ticks.C:
			case <-stop:
				s.print(shown...)
				return
			}
		}
	}()
	return func() {
		close(stop)
		<-stopped
	}
}
