package idle

import (
	"testing"
	"time"
)

func TestOnlyAQuietProcessThatHasGrownIsTrimmed(t *testing.T) {
	var cpu time.Duration
	size, released := 30<<20, false
	trimmer := trimmer{
		cpu: func() time.Duration { return cpu }, resident: func() int { return size },
		release: func() { size, released, cpu = 10<<20, true, cpu+time.Second },
	}
	for _, step := range []struct {
		name   string
		work   time.Duration
		growth int
		want   bool
	}{
		{"at work", time.Second, 0, false},
		{"quiet", 0, 0, true},
		{"grown, and its own work does not count", 0, 2 * slack, true},
		{"barely grown", 0, slack / 2, false},
		{"grown at work", time.Second, slack, false},
		{"quiet again", time.Millisecond, 0, true},
	} {
		cpu, size, released = cpu+step.work, size+step.growth, false
		if trimmer.tick(); released != step.want {
			t.Errorf("%s: released is %v", step.name, released)
		}
	}
}
