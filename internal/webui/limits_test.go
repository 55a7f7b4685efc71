package webui

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"albert/api"
	"albert/internal/audit"
	"albert/internal/clock"
)

func TestALogoutEndsOpenStreams(t *testing.T) {
	r := newRig(t)
	open, ended := make(chan struct{}), make(chan struct{})
	r.core.Routes.(*http.ServeMux).HandleFunc(api.WatchTurn.Path, func(_ http.ResponseWriter, request *http.Request) {
		close(open)
		<-request.Context().Done()
		close(ended)
	})
	go r.send("POST", api.WatchTurn.Path, "{}", "Authorization", "Bearer "+r.token())
	<-open
	r.want(http.StatusOK, api.Logout.Path, r.token())
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Error("the stream is still open")
	}
}

func TestRefusedLoginsAreRecordedUpToALimit(t *testing.T) {
	r := newRig(t)
	for range 3 * refusalsPerHour {
		r.redeem("DECOY")
	}
	entries, _, err := r.core.Audit.Search(audit.Query{Text: "refused"})
	if err != nil || len(entries) != refusalsPerHour || !strings.Contains(entries[0].Summary, "not recorded") {
		t.Fatalf("got %+v, %v", entries, err)
	}
	if r.token() == "" {
		t.Error("the refusals locked the owner out")
	}
}

func TestOnlyARecentAuthTimeIsFresh(t *testing.T) {
	now := float64(time.Now().Unix())
	for authTime, want := range map[float64]bool{0: false, now - 3600: false, now: true, now + 60: true, now * 1000: false} {
		if fresh := time.Since(provenAt(authTime)) < freshLife; fresh != want {
			t.Errorf("%f: fresh is %v", authTime, fresh)
		}
	}
}

func TestALoginIsNotFreshAgainWhenTheClockIsSetBack(t *testing.T) {
	u, earlier := &UI{}, clock.Current()
	earlier.Booted = earlier.Booted.Add(time.Hour)
	for setting, want := range map[clock.Setting]api.Access{clock.Current(): api.Admin, earlier: api.Owner} {
		token := u.sessions.add(session{time.Now().Add(freshLife), setting}, time.Now().Add(sessionLife))
		if got := u.access(&http.Request{Header: http.Header{"Authorization": {"Bearer " + token}}}); got != want {
			t.Errorf("under %v the access is %v", setting, got)
		}
	}
}

func TestTheServedPortIsOneThatWasReserved(t *testing.T) {
	r := newRig(t)
	defer r.Close()
	reserved := r.Reserve(0)
	origin, err := r.Listen()
	if err != nil || !slices.Equal(reserved, []string{origin}) || !slices.Equal(r.Reserve(0), reserved) {
		t.Errorf("reserved %v, served %q: %v", reserved, origin, err)
	}
	// The old port stays open if the new one is busy.
	if got := r.Reserve(testPort); !slices.Equal(got, []string{origin, testOrigin}) {
		t.Errorf("got %v", got)
	}
}
