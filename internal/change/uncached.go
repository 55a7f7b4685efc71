package change

import (
	"bufio"
	"io"
	"os"
)

// cacheWindow is how much of one saved content stays in the page cache. A large
// one is seldom read again, so it would only push the owner's files out.
const cacheWindow = 16 << 20

// window follows a content through its pack, and drops what lies behind.
type window struct {
	pack         *os.File
	offset, done int64
}

// fills reports whether n more bytes complete a window.
func (w *window) fills(n int) bool {
	w.done += int64(n)
	return w.done%cacheWindow < int64(n)
}

// packWriter appends to a pack.
type packWriter struct {
	*bufio.Writer
	file *os.File
}

// content takes the content that starts at offset.
func (p packWriter) content(offset int64) io.Writer {
	return &uncachedWriter{p.Writer, window{pack: p.file, offset: offset}}
}

type uncachedWriter struct {
	out *bufio.Writer
	window
}

func (w *uncachedWriter) Write(data []byte) (int, error) {
	n, err := w.out.Write(data)
	if err == nil && w.fills(n) {
		err = uncache(descriptor(w.pack), w.offset, w.done)
	}
	return n, err
}

// packReader gives the contents that packs saved, one at a time. It keeps the
// latest pack open, since the next content is likely to be in it too.
type packReader struct{ open *os.File }

func (p *packReader) content(path string, offset, size int64) source {
	return func() (io.ReadCloser, error) {
		if p.open == nil || p.open.Name() != path {
			p.close()
			var err error
			if p.open, err = os.Open(path); err != nil { //nolint:gosec // a name in the journal
				return nil, errDamaged
			}
		}
		return io.NopCloser(&uncachedReader{io.NewSectionReader(p.open, offset, size), window{pack: p.open, offset: offset}}), nil
	}
}

func (p *packReader) close() {
	_ = p.open.Close() // it was opened for reading, or is nil
	p.open = nil
}

type uncachedReader struct {
	in io.Reader
	window
}

func (r *uncachedReader) Read(buffer []byte) (int, error) {
	n, err := r.in.Read(buffer)
	if r.fills(n) {
		_ = uncache(descriptor(r.pack), r.offset, r.done) // the hash tells whether the content is sound
	}
	return n, err
}
