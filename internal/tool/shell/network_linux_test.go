package shell

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"albert/internal/secret"
)

const decoy = "decoy-token-7f3a9c1e5b"

var serverCertificate tls.Certificate

// trustTestServers makes a certificate for loopback, and the system's only root of it.
func trustTestServers() (cleanUp func()) {
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test server"}, NotAfter: time.Now().Add(time.Hour), NotBefore: time.Now().Add(-time.Hour),
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	serverCertificate = tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
	file, fileErr := os.CreateTemp("", "roots")
	if err := errors.Join(keyErr, signErr, fileErr, pem.Encode(file, &pem.Block{Type: "CERTIFICATE", Bytes: signed}), file.Close()); err != nil {
		panic(err)
	}
	_ = os.Setenv("SSL_CERT_FILE", file.Name())
	return func() { _ = os.Remove(file.Name()) }
}

func newTLSServer(handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{serverCertificate}}
	server.StartTLS()
	return server
}

// origin serves a page, a git repository, a Python index and an npm registry.
func origin(t *testing.T) http.Handler {
	repositories := t.TempDir()
	create := exec.Command("sh", "-c", `git init -q repo && cd repo && echo cloned >file && git add file &&
		git -c user.name=Ada -c user.email=ada@example.com commit -qm first && git config http.receivepack true`)
	create.Dir = repositories
	if output, err := create.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	git, _ := exec.LookPath("git")
	mux := http.NewServeMux()
	mux.Handle("/repo/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + repositories, "GIT_HTTP_EXPORT_ALL=1"}})
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "fetched\n") })
	mux.HandleFunc("/simple/demo/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!DOCTYPE html><a href="/demo-1.0-py3-none-any.whl">demo</a>`)
	})
	mux.HandleFunc("/demo-1.0-py3-none-any.whl", serveWheel)
	mux.HandleFunc("/demo", func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `{"name":"demo","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":`+
			`{"name":"demo","version":"1.0.0","dist":{"tarball":"https://%s/demo.tgz"}}}}`, r.Host)
	})
	mux.HandleFunc("/demo.tgz", serveTarball)
	return mux
}

func serveWheel(w http.ResponseWriter, _ *http.Request) {
	wheel := zip.NewWriter(w)
	defer wheel.Close()
	for name, content := range map[string]string{
		"demo.py":                     "print('installed')",
		"demo-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
		"demo-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"demo-1.0.dist-info/RECORD":   "",
	} {
		file, _ := wheel.Create(name)
		_, _ = io.WriteString(file, content)
	}
}

func serveTarball(w http.ResponseWriter, _ *http.Request) {
	packed := gzip.NewWriter(w)
	defer packed.Close()
	archive := tar.NewWriter(packed)
	defer archive.Close()
	for name, content := range map[string]string{"package.json": `{"name":"demo","version":"1.0.0"}`, "index.js": "console.log('installed')"} {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))})
		_, _ = io.WriteString(archive, content)
	}
}

func behindPassword(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != decoy && r.Header.Get("Authorization") != "Bearer "+decoy {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server, handler http.Handler) (host string) {
	server := start(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestRealClientsWorkThroughTheProxy(t *testing.T) {
	f, files := newFixture(t), origin(t)
	public, private := serve(t, newTLSServer, files), serve(t, newTLSServer, behindPassword(files))
	public = strings.Replace(public, "127.0.0.1", "localhost", 1)
	f.bind("TOKEN", private)
	for program, c := range map[string]struct{ command, want string }{
		"curl": {`curl -fsS -H "Authorization: Bearer $TOKEN" https://$HOST/page`, "fetched\n"},
		"git":  {`git clone -q https://ada:$TOKEN@$HOST/repo && cd repo && git push -q origin HEAD:refs/heads/b$$$RANDOM && cat file`, "cloned\n"},
		"pip3": {`$(python3 -c "import sys; print(sys.executable)") -m pip install -qq --retries 0 -t . -i https://ada:$TOKEN@$HOST/simple demo && python3 demo.py`, "installed\n"},
		"npm":  {`npm install --silent --no-audit --fetch-retries 0 --registry https://$HOST --//$HOST/:_authToken=${TOKEN:-none} demo && node node_modules/demo`, "installed\n"},
	} {
		for way, args := range map[string]arguments{
			"tunnelled":         {Command: "HOST=" + public, Hosts: []string{public}},
			"with a credential": {Command: "HOST=" + private, Credentials: []string{"TOKEN"}},
		} {
			t.Run(program+" "+way, func(t *testing.T) {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(program + " is not installed")
				}
				args.Command += "; cd /tmp; " + c.command
				if result, err := f.run(t.Context(), args); err != nil || result.Text != c.want {
					t.Errorf("got %q, %v", result.Text, err)
				}
			})
		}
	}
}

func (f fixture) bind(name string, hosts ...string) {
	if err := f.secrets.Set(name, secret.New(decoy), hosts); err != nil {
		f.Fatal(err)
	}
}

func TestANetworkCallDeclaresItsReach(t *testing.T) {
	f := newFixture(t)
	f.bind("TOKEN", "api.a.test")
	f.bind("UNBOUND")
	action, err := f.describe(arguments{Command: "true", Hosts: []string{"B.test:8443"}, Credentials: []string{"TOKEN"}})
	effects := action.Effects
	if got := fmt.Sprint(effects.Destinations, effects.Credentials); err != nil || action.Contained || !effects.Irreversible ||
		got != "[{site b.test:8443} {site api.a.test}] [TOKEN]" {
		t.Errorf("got %+v, %v", action, err)
	}
	if text := f.newTool().Description; !strings.HasSuffix(text, ": TOKEN (api.a.test).") {
		t.Errorf("the description is %q", text)
	}
	f.bind("TOKEN", "api.a.test", "c.test")
	if _, err := action.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "hosts changed") {
		t.Errorf("a call ran with more hosts than it declared: %v", err)
	}
}

func TestTheProxyIsTheOnlyWayOut(t *testing.T) {
	f := newFixture(t)
	granted := serve(t, httptest.NewServer, origin(t))
	other := serve(t, newTLSServer, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request got through") }))
	for command, want := range map[string]string{
		"curl -s http://" + granted + "/page":               "fetched\n",
		"curl -s --noproxy '*' http://" + granted + "/page": "[exit status 7]",
		"curl -s https://" + other + " https://" + other: `[network: ` + other + ` is not granted to this call; ask again with "` + other + `" among its hosts]` +
			"\n[exit status 56]",
	} {
		if result, err := f.run(t.Context(), arguments{Command: command, Hosts: []string{granted}}); err != nil || result.Text != want {
			t.Errorf("%s: got %q, %v", command, result.Text, err)
		}
	}
}

func TestTheSandboxNeverHoldsTheCredential(t *testing.T) {
	f := newFixture(t)
	host := serve(t, newTLSServer, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _ = r.Write(w) }))
	f.bind("TOKEN", host)
	f.scope.MaxResult = 1 << 20
	result, err := f.run(t.Context(), arguments{Credentials: []string{"TOKEN"},
		Command: `env; cat /sandbox/input/*; curl -siS --compressed -H "X-Api-Key: $TOKEN" https://` + host})
	if text := result.Text; err != nil || strings.Contains(text, decoy) || strings.Contains(text, "PRIVATE KEY") ||
		!strings.Contains(text, "X-Api-Key: "+strings.Repeat("*", len(decoy))) {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestTheCacheIsSharedByCallsOfTheSameReach(t *testing.T) {
	f := newFixture(t)
	hosts := []string{serve(t, httptest.NewServer, http.NotFoundHandler())}
	want := func(command, text string, hosts ...string) {
		t.Helper()
		result, err := f.run(t.Context(), arguments{Command: `cd "$XDG_CACHE_HOME" && ` + command, Hosts: hosts})
		if err != nil || result.Text != text || len(result.Changes.Changes) > 0 {
			t.Errorf("%s: got %+v, %v", command, result, err)
		}
	}
	want("mkdir d && echo echo kept >d/run && chmod +x d/run && ln -s d/run link && touch gone; exit 1", "[exit status 1]")
	want("./link && rm gone", "kept\n")
	want("ls; touch fetched", "[no output]", hosts...)
	want("ls", "fetched\n", hosts...)
	want("ls", "d\nlink\n")
	if err := os.WriteFile(f.work+"/.env", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	want("ls", "[no output]")
}
