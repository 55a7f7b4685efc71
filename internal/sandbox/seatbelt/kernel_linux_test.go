package seatbelt

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"albert/internal/layer"
)

// standIn confines nothing. It knows a call's processes by their working
// folder, which is enough to test all that is built on the kernel.
type standIn struct{}

func testKernel() kernel { return standIn{} }

func (standIn) launcher(*profile) ([]string, error) { return nil, nil }

func (standIn) processes() (pids []int, err error) {
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids, err
}

func (standIn) inside(pid int, c call) bool {
	dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	return err == nil && layer.Within(dir, c.root())
}

func (standIn) usage(pid int) (threads int, bytes int64) {
	var size, resident int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	_, _ = fmt.Sscan(string(statm), &size, &resident)
	return 1, resident * int64(os.Getpagesize())
}

func (standIn) connected(pid, from, to int) bool {
	table, _ := os.ReadFile("/proc/net/tcp")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for line := range strings.Lines(string(table)) {
		if !strings.Contains(line, fmt.Sprintf(":%04X 0100007F:%04X ", from, to)) {
			continue
		}
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); target == "socket:["+strings.Fields(line)[9]+"]" {
				return true
			}
		}
	}
	return false
}

func TestOnlyAMacHasSeatbelt(t *testing.T) {
	f := newFixture(t)
	_, err := New(f.albert).Create(t.Context(), f.spec)
	f.unavailable(err, "only macOS")
}

func TestCheckMountsNoticesAProfileThatHoldsNothing(t *testing.T) {
	f := newFixture(t)
	f.hide(f.docs + "/key")
	err := f.checkMounts()
	for _, want := range []string{`/docs" should be read-only`, `/docs/key" should be hidden`, `/work" should be hidden`, `/albert" should be hidden`} {
		f.fails(err, want)
	}
}
