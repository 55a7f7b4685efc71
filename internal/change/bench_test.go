package change

import (
	"fmt"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

func BenchmarkWriteOneFile(b *testing.B) {
	f := newFixture(b, "a")
	text := strings.Repeat("a line of a source file\n", 200)
	for i := 0; b.Loop(); i++ {
		f.origin.Turn = fmt.Sprint(i)
		f.apply(f.write("a", fmt.Sprint(i, text)))
	}
}

// BenchmarkLargeSet times Plan, Apply and Undo together.
func BenchmarkLargeSet(b *testing.B) {
	for _, op := range []Op{Write, Move, Delete} {
		for _, size := range []int{5_000, 50_000} {
			b.Run(fmt.Sprint(op, "/", size), func(b *testing.B) {
				f := newFixture(b)
				changes := make([]Change, size)
				for i := range changes {
					name := fmt.Sprint("from/", i/100, "/", i)
					f.put(name, name)
					changes[i] = map[Op]Change{Write: f.write(name, "new"), Move: f.move(name, "to/"+name), Delete: f.remove(name)}[op]
				}
				for b.Loop() {
					f.apply(changes...)
					f.undo("")
				}
			})
		}
	}
}

func BenchmarkLongHistory(b *testing.B) {
	f := fixtureIn(b, b.TempDir(), memoryDir(b))
	for i := range 10_000 {
		f.origin = Origin{fmt.Sprint(i), fmt.Sprint(i)}
		f.apply(f.mkdir(fmt.Sprint(i)))
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			f.reopen(1 << 30)
		}
	})
	b.Run("first plan", func(b *testing.B) {
		for b.Loop() {
			f.reopen(1 << 30)
			f.plan(f.write("a", "x"))
		}
	})
	b.Run("history", func(b *testing.B) {
		for b.Loop() {
			hometest.Value(f.History())
		}
	})
}
