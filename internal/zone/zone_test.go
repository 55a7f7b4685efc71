package zone

import (
	"os"
	"path/filepath"
	"testing"

	"albert/internal/home/hometest"
)

func TestTheMachinesZoneIsFoundByName(t *testing.T) {
	etc := t.TempDir()
	want := func(name string) {
		t.Helper()
		if got := machineName(etc); got != name {
			t.Errorf("got %q, want %q", got, name)
		}
	}
	for value, name := range map[string]string{"": "UTC", ":Asia/Tokyo": "Asia/Tokyo", "/usr/share/zoneinfo/Asia/Seoul": "Asia/Seoul"} {
		t.Setenv("TZ", value)
		want(name)
	}
	hometest.Must(t, os.Unsetenv("TZ"))
	want("UTC")
	link := filepath.Join(etc, "localtime")
	hometest.Must(t, os.Symlink("../usr/share/zoneinfo/America/Lima", link))
	want("America/Lima")
	hometest.Must(t, os.Remove(link))
	hometest.Must(t, os.WriteFile(link, []byte("TZif"), 0o600))
	want("")
	hometest.Must(t, os.WriteFile(filepath.Join(etc, "timezone"), []byte("Europe/Oslo\r\n"), 0o600))
	want("Europe/Oslo")
}

func TestNoZoneIsGuessed(t *testing.T) {
	for _, name := range []string{"", "Local", "localtime", "Berlin", "EST", "MST", "+02:00", "../../etc/passwd"} {
		if _, err := Load(name); err == nil {
			t.Errorf("%q was taken", name)
		}
	}
	t.Setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
	_, err := Owner("")
	hometest.WantError(t, err, "time_zone")
	if zone, err := Owner("Asia/Tokyo"); err != nil || zone.String() != "Asia/Tokyo" {
		t.Errorf("got %v, %v", zone, err)
	}
}
