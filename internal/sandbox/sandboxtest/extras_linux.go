package sandboxtest

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/sandbox/inside"
)

func extraCases() []testCase {
	return []testCase{{"a port leads to its caller alone", ownPort}, {"the cache is written as a copy", cache}}
}

func ownPort(f *fixture) {
	const fetch = `bash -c 'cat </dev/tcp/127.0.0.1/'`
	box := f.create()
	socket, port, err := box.Listen()
	f.must(err)
	defer socket.Close()
	listener, err := net.FileListener(socket)
	f.must(err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
	f.equal(f.in(box, fetch+strconv.Itoa(port)), "hello")
	f.refuses(fetch + strconv.Itoa(port))
}

func cache(f *fixture) {
	dir := filepath.Join(f.albert, "cache")
	f.write(dir+"/kept", "old")
	box, err := f.backend.Create(f.Context(), sandbox.Spec{Mounts: f.mounts(), Cache: dir})
	f.must(err)
	f.Cleanup(func() { f.must(box.Destroy()) })
	f.equal(f.in(box, "cd "+inside.CacheDir+"; cat kept; echo new >kept; ls -A "+f.albert+" 2>/dev/null; true"), "old")

	set, err := box.CopyOut()
	f.must(err)
	written, err := box.CopyOutCache()
	f.must(err)
	if len(set.Changes) != 0 || len(written) != 1 || written[0].Op != change.Write {
		f.Fatalf("got the changes %v, and for the cache %v", set.Changes, written)
	}
	f.equal(written[0].Path+" "+f.content(written[0]), "/kept new")
	onHost, err := os.ReadFile(dir + "/kept")
	f.must(err)
	f.equal(string(onHost), "old")
}
