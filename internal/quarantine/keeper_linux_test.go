package quarantine

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/home"
	"albert/internal/home/hometest"
)

var must = hometest.Must

func startKeeper(t *testing.T, dir string) (socket string) {
	socket = filepath.Join(t.TempDir(), "add.sock")
	listener := hometest.Value(home.Listen(socket))
	done := make(chan error)
	go func() { done <- (&Keeper{Dir: dir, Recipient: "age1key"}).Serve(listener) }()
	t.Cleanup(func() {
		must(t, listener.Close())
		must(t, <-done)
	})
	return socket
}

func dial(t *testing.T, socket string) *net.UnixConn {
	conn := hometest.Value(home.Dial(t.Context(), socket))
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.UnixConn)
}

func TestAKeeperNamesEachPieceItself(t *testing.T) {
	dir := t.TempDir()
	socket := startKeeper(t, dir)
	if key, err := Recipient(socket); key != "age1key" {
		t.Errorf("the key is %q, %v", key, err)
	}
	ids := map[string]string{}
	for _, piece := range []string{"first", strings.Repeat("second\n", 1<<18)} {
		ids[piece] = hometest.Value(HandOver(socket, []byte(piece)))
	}
	for piece, id := range ids {
		kept, err := os.ReadFile(filepath.Join(dir, id+Extension))
		if string(kept) != piece || !strings.HasPrefix(id, fmt.Sprint(os.Geteuid(), "-")) {
			t.Errorf("%s holds %d bytes of %d: %v", id, len(kept), len(piece), err)
		}
	}
}

func TestAKeeperStoresNothingOfABadRequest(t *testing.T) {
	dir := t.TempDir()
	socket := startKeeper(t, dir)
	for request, want := range map[string]string{
		"": "only adds", "list\n": "only adds", "0\n": "only adds", "-1\n": "only adds", strings.Repeat("9", 5000): "only adds",
		fmt.Sprintln(maxPieceBytes + 1): "64 MiB", "10\ncut": "EOF",
	} {
		conn := dial(t, socket)
		hometest.Value(io.WriteString(conn, request))
		must(t, conn.CloseWrite())
		replies := bufio.NewReader(conn)
		hometest.Value(readReply(replies))
		_, err := readReply(replies)
		hometest.WantError(t, err, want)
	}
	if files := hometest.Value(os.ReadDir(dir)); len(files) > 0 {
		t.Errorf("stored %v", files)
	}
}

func TestAFullShareStopsOnlyItsUserAndDropsNothing(t *testing.T) {
	dir := t.TempDir()
	socket := startKeeper(t, dir)
	fill := func(user int) {
		name := filepath.Join(dir, fmt.Sprint(user, "-old", Extension))
		must(t, os.WriteFile(name, nil, 0o600))
		must(t, os.Truncate(name, maxUserBytes))
	}
	fill(os.Geteuid() + 1)
	hometest.Value(HandOver(socket, []byte("fits")))
	fill(os.Geteuid())
	_, err := HandOver(socket, make([]byte, 4<<20))
	hometest.WantError(t, err, "share is full")
	if files := hometest.Value(os.ReadDir(dir)); len(files) != 3 {
		t.Errorf("left %v", files)
	}
}

func TestOneUserCannotHoldEveryConnection(t *testing.T) {
	socket := startKeeper(t, t.TempDir())
	for range maxConnections {
		hometest.Value(readReply(bufio.NewReader(dial(t, socket))))
	}
	_, err := Recipient(socket)
	hometest.WantError(t, err, "too many connections")
}

func TestAKeeperOnAFullDiskSaysSo(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	free := fill()
	// Not through the socket: only this thread sees the small disk.
	hometest.WantError(t, (&Keeper{Dir: dir}).save("id", strings.NewReader("piece"), 5), "the disk is full")
	free()
	if files := hometest.Value(os.ReadDir(dir)); len(files) > 0 {
		t.Errorf("left %v", files)
	}
}
