package sandboxtest

import (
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
	port := f.Greeter(box)
	f.Equal(f.in(box, fetch+strconv.Itoa(port)), "hello")
	f.refuses(fetch + strconv.Itoa(port))
}

func cache(f *fixture) {
	dir := filepath.Join(f.albert, "cache")
	f.write(dir+"/kept", "old")
	box, err := f.backend.Create(f.Context(), sandbox.Spec{Mounts: f.mounts(), Cache: dir})
	f.Must(err)
	f.Cleanup(func() { f.Must(box.Destroy()) })
	f.Equal(f.in(box, "cd "+inside.CacheDir+"; cat kept; echo new >kept; ls -A "+f.albert+" 2>/dev/null; true"), "old")

	set, err := box.CopyOut()
	f.Must(err)
	written, err := box.CopyOutCache()
	f.Must(err)
	if len(set.Changes) != 0 || len(written) != 1 || written[0].Op != change.Write {
		f.Fatalf("got the changes %v, and for the cache %v", set.Changes, written)
	}
	f.Equal(written[0].Path+" "+f.content(written[0]), "/kept new")
	onHost, err := os.ReadFile(dir + "/kept")
	f.Must(err)
	f.Equal(string(onHost), "old")
}
