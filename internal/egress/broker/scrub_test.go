package broker

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"albert/internal/secret"
)

func packed(data []byte, pack func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := pack(&out)
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

func gzipped(data []byte) []byte {
	return packed(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

func encoded(body []byte, encodings ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header()["Content-Encoding"] = encodings
		_, _ = w.Write(body)
	}
}

func verbatim(reply string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, reply)
		_ = conn.Close()
	}
}

func TestRepliesAreScrubbed(t *testing.T) {
	body, stars := []byte("<"+decoy+">"), "<"+strings.Repeat("*", len(decoy))+">"
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		want    string
	}{
		"body":    {encoded(body), stars},
		"gzip":    {encoded(gzipped(body), "gzip"), stars},
		"deflate": {encoded(packed(body, func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }), "deflate"), stars},
		"twice":   {encoded(gzipped(gzipped(body)), "gzip", "gzip"), "cannot be checked"},
		"brotli":  {encoded(body, "br"), "cannot be checked"},
		"range": {func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
		}, stars},
		"byte by byte": {func(w http.ResponseWriter, _ *http.Request) {
			for i := range body {
				_, _ = w.Write(body[i : i+1])
				_ = http.NewResponseController(w).Flush()
			}
		}, stars},
		"unasked part": {verbatim("HTTP/1.1 206 Partial Content\r\n\r\n" + decoy[:20]), "cannot be checked"},
		"header":       {verbatim("HTTP/1.1 200 " + decoy + "\r\nX-Echo: <" + decoy + ">\r\n\r\n"), stars},
		"header name":  {verbatim("HTTP/1.1 200 OK\r\nX-" + hex.EncodeToString([]byte(decoy)) + ": 1\r\n\r\n"), "200 OK"},
		"early hints":  {verbatim("HTTP/1.1 103 Early Hints\r\nLink: " + decoy + "\r\n\r\nHTTP/1.1 200 OK\r\n\r\n"), "200 OK"},
		"trailer":      {verbatim("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nTrailer: X\r\n\r\n0\r\nX: " + decoy + "\r\n\r\n"), "200 OK"},
		"malformed":    {verbatim("<" + decoy + ">\r\n\r\n"), stars},
		"cut off":      {verbatim("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n" + decoy[:20]), "error: "},
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == "" {
				http.Redirect(w, r, "/?t="+url.QueryEscape(decoy), http.StatusFound)
			}
			_, _ = io.WriteString(w, strings.Join(strings.Split(r.URL.Query().Get("t"), ""), " "))
		}, "* * * *"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			server := f.host("https", c.handler)
			got := f.open(f.lend(server)).authorized(server.URL, "Range", "bytes=0-20", "Accept-Encoding", "br, zstd")
			f.contains(got, c.want)
			if all := got + f.reported(); strings.Contains(all, decoy[6:16]) || strings.Contains(all, hex.EncodeToString([]byte(decoy))) {
				t.Errorf("the client got %q", all)
			}
		})
	}
}

func TestAnEchoedBasicHeaderIsScrubbedWhole(t *testing.T) {
	f := newFixture(t)
	server := f.host("http", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("Authorization")+".")
	})
	s := f.open(f.lend(server))
	got := s.get(server.URL, "Authorization", basic("ada:"+s.standIn))
	f.contains(got, "Basic "+strings.Repeat("*", len(basic("ada:"+decoy))-len("Basic "))+".")
}

func TestAPackedReplyIsBoundedUnpacked(t *testing.T) {
	f := newFixture(t)
	f.limits.transfer = 1 << 20
	server := f.host("http", encoded(gzipped(make([]byte, 4<<20)), "gzip"))
	f.open(f.lend(server)).authorized(server.URL)
	f.contains(f.reported(), "size limit")
}

func TestEverySpellingIsFoundHoweverTheStreamIsCut(t *testing.T) {
	quoted, _ := json.Marshal(decoy)
	secrets := []string{
		decoy, string(quoted[1 : len(quoted)-1]), url.QueryEscape(decoy), strings.ReplaceAll(decoy, "/", `\/`),
		base64.StdEncoding.EncodeToString([]byte(decoy)), hex.EncodeToString([]byte(decoy)), strings.Join(strings.Split(decoy, ""), "\x00"),
	}
	harmless := []string{"\n", decoy[:9] + " ", "\xff\x00 ", strings.Repeat("-", 70)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var input, want string
		for range random.IntN(12) {
			if piece := harmless[random.IntN(len(harmless))]; random.IntN(2) == 0 {
				input, want = input+piece, want+piece
			} else {
				piece = secrets[random.IntN(len(secrets))]
				input, want = input+piece, want+strings.Repeat("*", len(piece))
			}
		}
		var got strings.Builder
		s := newScrubber(&got, needlesFor(secret.New(decoy)))
		for rest := []byte(input); len(rest) > 0; {
			n, _ := s.Write(rest[:min(len(rest), 1+random.IntN(40))])
			rest = rest[n:]
		}
		if err := s.finish(); err != nil || got.String() != want {
			t.Fatalf("%q became %q, %v", input, got.String(), err)
		}
	}
}

func TestWhatIsHeldBackDoesNotConfirmAGuess(t *testing.T) {
	passed := func(guess string) int {
		var out strings.Builder
		_, _ = newScrubber(&out, needlesFor(secret.New(decoy))).Write([]byte(strings.Repeat("-", 100) + guess))
		return out.Len()
	}
	if right, wrong := passed(decoy[:4]), passed("zzzz"); right != wrong {
		t.Errorf("%d bytes pass after a right guess and %d after a wrong one", right, wrong)
	}
}
