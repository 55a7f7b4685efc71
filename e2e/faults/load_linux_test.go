package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"albert/api"
	. "albert/internal/alberttest"
)

// footprint is what an idle orchestrator holds.
type footprint struct{ LiveMB, ResidentMB, Descriptors, Processes int }

// idleFootprint needs the log of a process that runs with GODEBUG=gctrace=1.
func idleFootprint(a *Albert, pid int, log string) (f footprint) {
	collection := regexp.MustCompile(`->(\d+) MB, \d+ MB goal, (\d+) MB stacks`)
	collections := func() [][]string { return collection.FindAllStringSubmatch(a.Read(log), -1) }
	// Refused requests make garbage. The third collection from now began in quiet, with empty pools.
	busy := len(collections())
	a.Until("it has collected its garbage", func() bool {
		_, _ = try(a, api.SearchMemory, api.MemoryQuery{Query: strings.Repeat("x", 50_000)})
		return len(collections()) >= busy+3
	})
	f.LiveMB = number(a, collections()[busy+2][1]) + number(a, collections()[busy+2][2])
	_, resident, _ := strings.Cut(a.Read(fmt.Sprintf("/proc/%d/status", pid)), "RssAnon:")
	f.ResidentMB = number(a, strings.Fields(resident)[0]) >> 10
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	Must(a.T, err)
	f.Descriptors, f.Processes = len(descriptors), descendants(strconv.Itoa(pid))
	return f
}

func number(a *Albert, digits string) int {
	n, err := strconv.Atoi(digits)
	Must(a.T, err)
	return n
}

// descendants counts zombies too.
func descendants(pid string) (count int) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // its thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			count += 1 + descendants(child)
		}
	}
	return count
}

func TestLongUseLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	const conversations, callsPerTurn = 50, 10
	a := New(t)
	a.Run("config", "set", "daily_tokens", "1000000000")
	log, err := os.Create(filepath.Join(a.User, "serve.log"))
	Must(t, err)
	defer log.Close()
	serve := a.Command(t.Context(), "albert", "serve")
	serve.Env, serve.Stderr = append(serve.Env, "GODEBUG=gctrace=1"), log
	Must(t, serve.Start())
	t.Cleanup(func() { _ = serve.Wait() })
	orders, talks := takeOrders(a), make([]api.Turn, conversations)

	wave := func(number int) {
		// No turn gets its first reply until all have begun.
		together := make(chan struct{})
		for i := range talks {
			name := fmt.Sprintf("%d/note-%d", i, number)
			look := Use("search_files", "pattern", name, "path", fmt.Sprint(i))
			if *full || i%5 == 0 {
				look = Shell("cat " + name + " | tee " + name + ".copy")
			}
			step := Together(write(name, name), look, Use("read_file", "path", name), Use("list_dir", "path", fmt.Sprint(i)),
				Use("recall", "query", name), write(name, name+" again"), Use("read_file", "path", "./"+name),
				Use("read_file", "path", name+".missing"), Use("read_file", "path", name+"/.env"), Use("nothing", "of", name))
			step.Hold = together
			talks[i] = Call(a, api.StartTurn, api.TurnRequest{Conversation: talks[i].Conversation, Text: orders.add(step)})
		}
		close(together)
		for _, turn := range talks {
			WantOutcomes(t, finish(a, turn), "done done done done done done done failed denied denied")
		}
	}
	wave(0)
	first, waves := idleFootprint(a, serve.Process.Pid, log.Name()), size(1, 20)
	for number := range waves {
		wave(1 + number)
	}
	last := idleFootprint(a, serve.Process.Pid, log.Name())
	t.Logf("after %d calls: %+v; after %d more: %+v", conversations*callsPerTurn, first, waves*conversations*callsPerTurn, last)
	// The margins are for rounding, a spare sandbox and idle connections.
	if last.LiveMB > first.LiveMB+1 || last.Descriptors > first.Descriptors+8 || last.Processes > first.Processes+2 {
		t.Error("it has grown")
	}
	a.Run("audit", "verify")
}
