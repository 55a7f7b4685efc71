package idle

import (
	"testing"
	"time"
)

func TestAQuietProcessIsTrimmedAfterWorkOrGrowth(t *testing.T) {
	var cpu time.Duration
	size, did := 30<<20, ""
	trimmer := trimmer{
		cpu: func() time.Duration { return cpu }, resident: func() int { return size },
		freeHeap: func() { did, cpu = did+"free ", cpu+time.Second },
		unmap:    func() { did, size = did+"unmap", 10<<20 },
	}
	for _, step := range []struct {
		name   string
		work   time.Duration
		growth int
		want   string
	}{
		{"at work", time.Second, 0, ""},
		{"quiet", 0, 0, "free unmap"},
		{"grown, and its own work does not count", 0, 2 * slack, "unmap"},
		{"barely grown", 0, slack / 2, ""},
		{"grown at work", time.Second, slack, ""},
		{"quiet again", time.Millisecond, 0, "free unmap"},
	} {
		cpu, size, did = cpu+step.work, size+step.growth, ""
		if trimmer.tick(); did != step.want {
			t.Errorf("%s: it did %q, want %q", step.name, did, step.want)
		}
	}
}
