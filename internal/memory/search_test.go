package memory

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"albert/api"
	"albert/internal/conversation"
	"albert/internal/gate"
	"albert/internal/home"
	. "albert/internal/home/hometest"
)

// turn stores a turn as the agent does, and gives the function that ends it.
func (r *rig) turn(talk conversation.Conversation, text, reply string) (id string, end func()) {
	turn := conversation.Turn{Turn: api.Turn{ID: home.NewID(), Conversation: talk.ID, State: api.TurnRunning, Text: text}}
	save := func() {
		Must(r.t, conversation.Store{DB: r.db}.Save(conversation.Progress{Conversation: talk, Turn: &turn}))
	}
	save()
	return turn.ID, func() {
		turn.State, turn.Reply = api.TurnReplied, reply
		save()
	}
}

func (r *rig) talked(talk conversation.Conversation, text, reply string) {
	_, end := r.turn(talk, text, reply)
	end()
}

func chat(id string) conversation.Conversation {
	return conversation.Conversation{ID: id, Channel: gate.Terminal}
}

func (r *rig) bulk(count int, text func(i int) string) {
	for from := 0; from < count; from += api.MaxImportedMemories {
		texts := make([]string, min(count-from, api.MaxImportedMemories))
		for i := range texts {
			texts[i] = text(from + i)
		}
		_, err := r.Import("a test", texts)
		Must(r.t, err)
	}
}

func TestSearchIgnoresCaseAccentsAndEndings(t *testing.T) {
	r := newRig(t)
	for text, queries := range map[string][]string{
		"Zoë runs the CAFÉ":  {"zoe", "running", "cafes", "Cafe\u0301", "who is running it?"},
		"Straße in Łódź":     {"STRASSE", "lodz"},
		"Ёлка в Москве":      {"елка", "МОСКВЕ"},
		"我喜欢咖啡和tea":          {"咖啡", "tea"},
		"मुझे किताब पसंद है": {"किताब"},
		"ada@example.com":    {"Ada", "example.com"},
		"To be or not to be": {"to be"},
	} {
		r.note(text)
		for _, query := range queries {
			want(t, r.found(query), text)
		}
	}
}

func TestAQueryStaysText(t *testing.T) {
	r := newRig(t)
	r.note("green tea")
	for _, query := range []string{`"tea`, `NOT tea`, `tea AND`, `NEAR(tea`, `words:tea`, `-tea`, `^tea*`, `{x}: tea`, "tea\x00'; DROP TABLE memories --", "\xfftea"} {
		want(t, r.found(query), "green tea")
	}
	for _, query := range []string{"", " ", `""`, "*", "te*", "🙂", strings.Repeat("x", 2000)} {
		want(t, r.found(query))
	}
	_, err := r.Search(t.Context(), Query{Text: strings.Repeat("x ", 1001), Limit: 1})
	WantError(t, err, "use a few words")
}

func TestOldGoodMatchesBeatAFloodOfNewOnes(t *testing.T) {
	r := newRig(t)
	r.fact("I keep the garden key")
	r.note("garden meeting")
	r.note("quince garden")
	r.note("quince jam")
	r.bulk(6*depth, func(i int) string { return fmt.Sprintf("%s %d", []string{"garden", "meeting", "invoice"}[i%3], i) })
	want(t, r.found("garden")[:1], "I keep the garden key")
	want(t, r.found("meetings in the garden"), "garden meeting")
	want(t, r.found("quince garden"), "quince garden", "quince jam")
}

func TestEveryPairOfCommonWordsIsFound(t *testing.T) {
	r := newRig(t)
	r.note("garden meeting")
	r.bulk(7*depth, func(i int) string {
		return fmt.Sprintf("%s %d", []string{"garden", "meeting", "invoice", "garden", "meeting"}[i%5], i)
	})
	want(t, r.found("invoice garden meeting")[:1], "garden meeting")
}

func TestPastTurnsComeWithTheirLabels(t *testing.T) {
	r := newRig(t)
	tainted := chat("tainted")
	tainted.Labels = gate.Untrusted
	r.talked(tainted, "Which plumber?", strings.Repeat("filler ", 500)+"The boilers go to Ana. "+strings.Repeat("filler ", 500))
	r.talked(conversation.Conversation{ID: "program", Channel: gate.SDK}, "boiler", "")
	r.talked(chat("halted"), "boiler", "")
	Must(t, conversation.Store{DB: r.db}.Halt("halted"))
	r.turn(chat("running"), "boiler", "")

	search := func(from string) []Entry {
		found, err := r.Search(t.Context(), Query{Text: "boiler", Limit: 8, From: from})
		Must(t, err)
		return found
	}
	found := search("")
	if len(found) != 1 || found[0].Labels != gate.Private|gate.Untrusted || found[0].Trusted || found[0].Conversation != "tainted" ||
		!strings.Contains(found[0].Text, "boilers go to Ana") || len(found[0].Text) > 2*excerptChars {
		t.Fatalf("got %+v", found)
	}
	want(t, r.texts(search("tainted"), nil))
	Must(t, conversation.Store{DB: r.db}.Summarise("tainted", "a summary", 1))
	want(t, r.texts(search("tainted"), nil), found[0].Text)
}

func TestWhatIsForgottenLeavesTheIndex(t *testing.T) {
	r := newRig(t)
	r.note("expires first, which must leave deletion secure")
	r.pass(noteLifetime)
	Must(t, r.Tidy(t.Context()))
	id, end := r.turn(chat("a"), "The gym gave me zqxjkv.", "Noted.")
	e := r.must(r.Add(Draft{Text: "Remember that my locker code is zqxjkv.", Trusted: true, Origin: Origin{Turn: id}}))
	r.talked(chat("b"), "Which code?", "Your locker code is zqxjkv.")
	r.must(r.Edit(e.ID, "My locker code is wvkjxq."))
	want(t, r.found("wvkjxq"), "My locker code is wvkjxq.")
	r.talked(chat("c"), "And now?", "The locker's code is wvkjxq.")
	r.talked(chat("d"), "Where is the locker?", "Upstairs.")
	Must(t, r.Forget(e.ID))
	end()
	want(t, r.found("locker zqxjkv wvkjxq"), "Message: Where is the locker?\nReply: Upstairs.")
	WantError(t, r.Forget(e.ID), "there is no memory")
	for _, on := range shelves {
		var traces int
		Must(t, r.db.QueryRow(`SELECT count(*) FROM `+string(on)+`_data
			WHERE instr(block, CAST('qxjkv' AS BLOB)) OR instr(block, CAST('vkjxq' AS BLOB))`).Scan(&traces))
		if traces > 0 {
			t.Errorf("%s still holds the word", on)
		}
	}
}

// BenchmarkSearch has 100,000 memories of 12 words, drawn from 20,000 by Zipf's
// law: w0 is in most of them. Each also has "left" or "right", never both.
func BenchmarkSearch(b *testing.B) {
	r := newRig(b)
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, 20_000)
	sentence := func(i int) string {
		text := []string{"left", "right"}[i%2]
		for range 11 {
			text += fmt.Sprintf(" w%d", zipf.Uint64())
		}
		return text
	}
	r.bulk(100_000, sentence)
	for i := range 1000 {
		r.talked(chat(fmt.Sprint(i)), sentence(0), sentence(0)+sentence(0))
	}
	for i := range 200 {
		r.fact(sentence(i))
	}
	Must(b, r.Tidy(b.Context()))
	for _, tc := range [][2]string{
		{"rare", "w15000"}, {"commonest", "w0"}, {"three-common", "w0 w1 w2"}, {"middling", "w100 w200 w300 w400"},
		{"question", "what is the w3 of my w40 w900 in w12000"}, {"never-together", "left right"},
		{"sixteen-words", "w0 w1 w2 w4 w8 w16 w32 w64 w128 w256 w512 w1024 w2048 w4096 w8192 w16384"},
	} {
		b.Run(tc[0], func(b *testing.B) {
			defer reportCPU(b, cpuTime(b))
			for b.Loop() {
				if len(r.found(tc[1])) == 0 {
					b.Fatal("nothing was found")
				}
			}
		})
	}
	b.Run("add", func(b *testing.B) {
		defer reportCPU(b, cpuTime(b))
		for i := 0; b.Loop(); i++ {
			r.note(sentence(i))
		}
	})
	r.pass(importLifetime)
	before := cpuTime(b)
	Must(b, r.Tidy(b.Context()))
	b.Logf("expiring them all took %v of CPU time", cpuTime(b)-before)
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	Must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// reportCPU adds a figure that other work on the machine does not inflate.
func reportCPU(b *testing.B, before time.Duration) {
	b.ReportMetric((cpuTime(b)-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}
