package clock

import (
	"encoding/json"
	"os"
	"sync"
	"time"

	"albert/internal/home"
)

// probation is how long a reading of the clock has to stand before it is believed.
const probation = 24 * time.Hour

// Witness remembers what the clock has said. It is safe for concurrent use.
type Witness struct {
	// Path is its file, which is read on first use and written about once a day.
	Path string

	mu       sync.Mutex
	readings readings
}

type readings struct {
	Believed time.Time `json:"believed"`
	// Latest is believed once the clock has gone a probation past it.
	Latest time.Time `json:"latest"`
}

// Settle gives the time by which to delete things for their age. That is now,
// unless the clock has leapt ahead within the last day, as it also seems to
// after Albert was not used for a while. A nil Witness believes any clock.
func (w *Witness) Settle(now time.Time) time.Time {
	if w == nil {
		return now
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	now = now.Round(0)
	if w.readings.Latest.IsZero() {
		stored, _ := os.ReadFile(w.Path)
		_ = json.Unmarshal(stored, &w.readings) // with none, it starts from now
	}
	switch latest := w.readings.Latest; {
	case latest.IsZero(), now.Before(latest.Add(-slack)):
		w.note(readings{now, now})
	case now.Sub(latest) >= probation:
		w.note(readings{latest, now})
	}
	if limit := w.readings.Believed.Add(2 * probation); now.After(limit) {
		return limit
	}
	return now
}

func (w *Witness) note(r readings) {
	w.readings = r
	if text, err := json.Marshal(r); err == nil {
		_ = home.WriteFile(w.Path, text) // on a full disk it goes by what it remembers
	}
}
