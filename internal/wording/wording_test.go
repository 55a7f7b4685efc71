package wording

import (
	"errors"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

func TestSentences(t *testing.T) {
	for _, tc := range [][2]string{
		{Plural(1, "file"), "1 file"},
		{Plural(1440, "file"), "1,440 files"},
		{Because("It ended", "The owner stopped it."), "It ended. The owner stopped it."},
		{Because("It ended", "the disk is full"), "It ended: the disk is full"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %q, want %q", tc[0], tc[1])
		}
	}
}

func TestTOMLNamesTheCure(t *testing.T) {
	for line, want := range map[string]string{
		`model = “decoy”`:        "straight quotes (",
		`model = ["decoy”]`:      "straight quotes (",
		`model = decoy`:          "put text in straight quotes",
		`model = fdecoy`:         "put text in straight quotes",
		`path = ~/decoy`:         "put text in straight quotes",
		`tokens = 1,000,000`:     "remove the commas",
		`tokens = 32k`:           "digits only",
		`path = "decoy", "b"`:    "in brackets",
		`path = [decoy]`:         "each item",
		`model: "decoy"`:         `write "="`,
		`model =`:                "missing",
		`flag = True`:            "lower case",
		`model = "decoy`:         "closing quote",
		`path = "C:\decoy"`:      "backslash",
		"model\u00a0= \"decoy\"": "U+00A0",
		`first = 2`:              "already",
	} {
		text := "first = 1\n" + line + "\n"
		fault, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(text), new(map[string]any)))
		if !ok {
			t.Errorf("%s is no syntax error", line)
		} else if got := TOML(text, fault); !strings.Contains(got, want) || strings.Contains(got, "decoy") {
			t.Errorf("%s: %s", line, got)
		}
	}
}

func TestSize(t *testing.T) {
	for bytes, want := range map[int64]string{1023: "1023 B", 1024: "1.0 kB", 1<<20 - 1: "1.0 MB", 2048 << 20: "2.0 GB", 1<<63 - 1: "8.0 EB"} {
		if got := Size(bytes); got != want {
			t.Errorf("Size(%d) = %q, want %q", bytes, got, want)
		}
	}
}
