package seatbelt

import (
	"net"
	"os"
	"strconv"
	"testing"

	"albert/internal/sandbox"
)

func testKernel() kernel { return darwin{} }

// refuses checks that each script fails.
func (f *fixture) refuses(scripts ...string) {
	f.Helper()
	f.Equal(f.in(f.create(), `for s; do if (eval "$s") >/dev/null 2>&1; then echo "allowed: $s"; fi; done`, scripts...), "")
}

func TestSeatbeltHoldsTheLayers(t *testing.T) {
	f := newFixture(t)
	f.write(f.docs+"/note", "text")
	f.write(f.docs+"/script", "#!/bin/sh\n")
	f.Must(os.Chmod(f.docs+"/script", 0o755))
	f.write(f.home+"/undeclared", "DECOY")
	f.write(f.albert+"/store", "DECOY")
	f.write("nested/.git/HEAD", "")
	f.spec.Mounts.ReadOnly = []string{f.work + "/nested/.git"}
	f.hide(f.docs + "/key")

	f.Must(sandbox.Probe(f.Context(), f.backend))
	f.Must(f.checkMounts())
	f.Equal(f.in(f.create(), "cat ~/docs/note"), "text")
	f.refuses("echo x >>~/docs/note", "touch ~/docs/new", "chmod 600 ~/docs/note", "~/docs/script", "ln ~/docs/note mine",
		"cat ~/docs/key", "cat ~/docs/KEY", "cp -c ~/docs/key .", "cat /System/Volumes/Data"+f.docs+"/key",
		"cat "+f.home+"/undeclared", "cat "+f.albert+"/store", "touch "+f.home+"/./work/direct",
		"touch nested/.git/config", "touch nested/.GIT/config", "mv nested/.git old", "mv nested other", "kill -0 $PPID")
}

func TestSeatbeltKeepsServersOutOfReach(t *testing.T) {
	f := newFixture(t)
	tcp, err := net.Listen("tcp4", "127.0.0.1:0")
	f.Must(err)
	defer tcp.Close()
	f.refuses("exec 5<>/dev/tcp/127.0.0.1/" + strconv.Itoa(portOf(tcp.Addr())))
}
