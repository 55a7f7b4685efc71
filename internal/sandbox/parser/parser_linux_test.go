package parser

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"albert/internal/sandbox/confined"
)

func TestMain(m *testing.M) {
	Main()
	os.Exit(m.Run())
}

type order struct {
	Do   string
	Data []byte
}

var obedient = New("obedient", func(in order) ([]byte, error) {
	switch in.Do {
	case "read":
		return os.ReadFile(string(in.Data))
	case "list the environment":
		return []byte(strings.Join(os.Environ(), " ")), nil
	case "panic":
		return in.Data[1:], nil
	case "hang":
		time.Sleep(time.Hour)
	case "grow":
		return make([]byte, 8<<30), nil
	case "lie":
		os.Stdout.WriteString("}")
	}
	return in.Data, nil
})

func TestBytesCrossUnchanged(t *testing.T) {
	data := bytes.Repeat([]byte{0, 0xff, '<', '\n'}, 100_000)
	if got, err := obedient.Run(t.Context(), order{Data: data}); err != nil || !bytes.Equal(got, data) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestTheChildHasNoFilesAndNoEnvironment(t *testing.T) {
	decoy := filepath.Join(t.TempDir(), "decoy")
	if err := os.WriteFile(decoy, []byte("decoy"), 0o600); err != nil {
		t.Fatal(err)
	}
	var failure confined.Failure
	if got, err := obedient.Run(t.Context(), order{"read", []byte(decoy)}); !errors.As(err, &failure) || !strings.Contains(err.Error(), "not permitted") {
		t.Errorf("read %q, %v", got, err)
	}
	t.Setenv("ALBERT_TEST_DECOY", "decoy")
	if got, err := obedient.Run(t.Context(), order{Do: "list the environment"}); err != nil || bytes.Contains(got, []byte("decoy")) {
		t.Errorf("saw %q, %v", got, err)
	}
}

func TestFailuresAreNamed(t *testing.T) {
	hurried, terse := obedient, obedient
	hurried.Limits.Time, terse.Limits.OutputBytes = 100*time.Millisecond, 1<<20
	for _, tc := range []struct {
		parser Parser[order, []byte]
		in     order
		want   string
	}{
		{obedient, order{Do: "panic"}, "malformed"},
		{obedient, order{Do: "grow"}, "too much memory"},
		{obedient, order{Do: "lie"}, "gave no answer"},
		{hurried, order{Do: "hang"}, "too long (the limit is 100ms)"},
		{terse, order{Data: make([]byte, 2<<20)}, "too much (the limit is 1 MB)"},
	} {
		if got, err := tc.parser.Run(t.Context(), tc.in); err == nil || !strings.Contains(err.Error(), tc.want) || got != nil {
			t.Errorf("%q gave %d bytes, %v; want %q", tc.in.Do, len(got), err, tc.want)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := obedient.Run(b.Context(), order{Data: []byte("x")}); err != nil {
			b.Fatal(err)
		}
	}
}
