package clock

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestExpired(t *testing.T) {
	for left, want := range map[time.Duration]bool{
		-time.Second: true, time.Minute: false, time.Hour: false, time.Hour + slack/2: false, 2 * time.Hour: true, 1 << 62: true,
	} {
		if got := Current().Expired(time.Now().Add(left), time.Hour); got != want {
			t.Errorf("a deadline of an hour with %v left: expired is %t", left, got)
		}
	}
}

func TestSettingTheClockBackGainsADeadlineNothing(t *testing.T) {
	now := Current()
	for name, tc := range map[string]struct {
		then Setting
		want bool
	}{
		"as it was":               {now, false},
		"set back a little":       {Setting{now.Boot, now.Booted.Add(10 * time.Minute)}, false},
		"set back into its life":  {Setting{now.Boot, now.Booted.Add(time.Hour)}, true},
		"set forward":             {Setting{now.Boot, now.Booted.Add(-time.Hour)}, false},
		"the machine restarted":   {Setting{"another", now.Booted}, true},
		"from an earlier release": {Setting{}, false},
	} {
		deadline := time.Now().Add(30 * time.Minute)
		if got := tc.then.Expired(deadline, time.Hour); got != tc.want || tc.then.Carry(deadline).After(deadline) {
			t.Errorf("%s: expired is %t, and %v becomes %v", name, got, deadline, tc.then.Carry(deadline))
		}
	}
}

func TestAWitnessBelievesALeapOnlyAfterADay(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, days := range map[string][][2]int{ // what the clock says, and what is believed
		"daily use":             {{0, 0}, {1, 1}, {2, 2}, {3, 3}, {4, 4}},
		"a leap that is undone": {{0, 0}, {900, 2}, {900, 2}, {0, 0}, {1, 1}},
		"a long absence":        {{0, 0}, {90, 2}, {91, 91}},
		"a step back":           {{0, 0}, {-900, -900}, {0, -898}, {1, 1}},
	} {
		path := filepath.Join(t.TempDir(), "clock")
		if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
			t.Fatal(err)
		}
		for step, day := range days {
			restarted := &Witness{Path: path}
			if got, want := restarted.Settle(start.AddDate(0, 0, day[0])), start.AddDate(0, 0, day[1]); !got.Equal(want) {
				t.Errorf("%s, step %d: got %v, want %v", name, step, got, want)
			}
		}
	}
}
