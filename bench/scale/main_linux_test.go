// Package scale times Albert's features at a usual size and at ten times it,
// through the CLI, the SDK and the web UI. docs/scale.md has the method and the figures.
package scale

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"albert/internal/alberttest"
	"albert/internal/wording"
)

var (
	program = flag.String("albert", "", "the full path of a built program named albert, to measure in place of the checkout's")
	repeats = flag.Int("repeats", 5, "how often to time what can be repeated")
)

func TestMain(m *testing.M) {
	flag.Parse()
	switch {
	case flag.Lookup("test.bench").Value.String() == "":
	case *program == "":
		alberttest.Main(m)
	default:
		alberttest.Bin = filepath.Dir(*program)
	}
	os.Exit(m.Run())
}

// cost is what one piece of work took. Memory is the peak of Albert's largest process, in bytes.
type cost struct {
	elapsed, cpu time.Duration
	memory       int64
}

func (c cost) String() string {
	return fmt.Sprintf("%s | %s | %d MB", rounded(c.elapsed), rounded(c.cpu), c.memory>>20)
}

func rounded(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d ms", d.Round(time.Millisecond).Milliseconds())
}

// table holds a cell for each size, in each row.
type table struct {
	rows  []string
	cells map[string][]string
}

func (t *table) add(row, cell string) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	t.cells[row] = append(t.cells[row], cell)
}

// compare runs a scenario on a new installation at each size, and prints its rows of the manual's table.
func compare(b *testing.B, unit string, usual int, scenario func(r *rig, size int)) {
	results := &table{cells: map[string][]string{}}
	heading := "**" + unit + "**"
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			results.add(heading, "**"+wording.Count(size)+"** | | ")
			scenario(&rig{Albert: alberttest.New(b), results: results}, size)
			b.ReportMetric(0, "ns/op")
		})
	}
	for _, row := range results.rows {
		fmt.Print("| ", row)
		for _, cell := range results.cells[row] {
			fmt.Print(" | ", cell)
		}
		fmt.Println(" |")
	}
}
