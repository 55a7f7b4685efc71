package idle

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyUnchangedPartsOfTheProgramAreUnmapped(t *testing.T) {
	const program = "/opt/my tools/albert"
	var smaps string
	for i, m := range []struct {
		access, file       string
		anonymous, swapped int
	}{
		{"r-xp", program, 0, 0},
		{"r--p", program, 0, 0},
		{"r--p", program, 4, 0},
		{"r--p", program, 0, 4},
		{"rw-p", program, 0, 0},
		{"r--p", "/other" + program, 0, 0},
		{"r--p", "", 0, 0},
	} {
		smaps += fmt.Sprintf("%x000-%x000 %s 00000000 fe:00 7      %s\nRss: 4 kB\nAnonymous: %d kB\nSwap: %d kB\nVmFlags: rd\n",
			i+10, i+11, m.access, m.file, m.anonymous, m.swapped)
	}
	if got, want := unchanged(smaps, program), []region{{0xa000, 0xb000}, {0xb000, 0xc000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
	if got := unchanged(smaps, ""); got != nil {
		t.Errorf("with no program, got %x", got)
	}
}

func TestUnmappingShrinksTheProcessWhichGoesOn(t *testing.T) {
	before := resident()
	unmapProgram()
	if after := resident(); after >= before {
		t.Errorf("resident memory went from %d to %d bytes", before, after)
	}
}
