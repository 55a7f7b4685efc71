package browser

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"albert/internal/home/hometest"
	"albert/internal/sandbox"
	"albert/internal/sandbox/namespaces"
	"albert/internal/sandbox/parser"
	"albert/internal/workspace"
)

func TestMain(m *testing.M) {
	parser.Main()
	os.Exit(m.Run())
}

func everywhere(string) bool { return true }

// rig is a real Chromium whose proxy serves pages itself, and dials nothing.
type rig struct {
	*Tab
	mu   sync.Mutex
	seen []string
}

func newRig(ctx context.Context, t *testing.T, pages map[string]string) *rig {
	program, err := Find("")
	if err != nil {
		t.Skip(err)
	}
	backend := namespaces.New(t.TempDir())
	t.Cleanup(func() { _ = backend.Close() })
	box, err := backend.Create(ctx, sandbox.Spec{Mounts: Mounts(program, workspace.Mounts{})})
	hometest.Must(t, err)
	listener, port, err := sandbox.Listener(box)
	hometest.Must(t, err)
	r := &rig{}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.seen = append(r.seen, request.Method+" "+request.Host+request.URL.Path+" "+string(body))
		r.mu.Unlock()
		page, found := pages[request.URL.Path]
		switch {
		case !found:
			w.WriteHeader(http.StatusNotFound)
		case request.URL.Path == "/file":
			w.Header().Set("Content-Disposition", "attachment")
		default:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
		}
		_, _ = io.WriteString(w, page)
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	r.Tab, err = Open(ctx, box, program, Proxy{URL: "http://127.0.0.1:" + strconv.Itoa(port)})
	hometest.Must(t, err)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) requests() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.seen)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

const form = `<p hidden>UNSEEN</p><div id=host></div><iframe src="http://other.test/frame"></iframe>
<form method=post action=/sent target=_blank onsubmit="return confirm('Sure?')">
<label>Name <input name=name required maxlength=9></label><label>Date: * <input name=day type=date></label><input name=off disabled>
<label>Size <select name=size><option value=s>Small<option value=l>Large</select></label>
<label><input type=checkbox name=agree style="display:none">I agree</label>
<input name=a placeholder=Line><input name=b placeholder=Line><button>Send</button></form>
<script>alert(1); host.attachShadow({mode: "open"}).innerHTML = "<b>" + "SHA" + "DOW</b>"
HTMLElement.prototype.click = () => {}; setTimeout(() => document.body.append("La" + "ter"), 500)</script>`

func TestFillingAForm(t *testing.T) {
	ctx := t.Context()
	r := newRig(ctx, t, map[string]string{"/": form, "/frame": "FRAMED", "/sent": "Thanks", "/file": "data"})
	hometest.Must(t, r.Visit(ctx, "http://shop.test/"))
	hometest.Must(t, r.WaitFor(ctx, everywhere, "later"))
	page, err := r.Read(ctx, everywhere)
	hometest.Must(t, err)
	wantIn(t, page.Frames[0].HTML+page.Frames[1].HTML, "SHADOW", "FRAMED")
	wantIn(t, page.Frames[0].Controls, `fill "Name" (text; required)`, `select "Size"`, "Small | Large", `click "I agree"`, `"Line (2)"`, "sends to shop.test")
	if strings.Contains(page.Frames[0].HTML, "UNSEEN") {
		t.Error("hidden text was read")
	}
	for _, step := range [][4]string{
		{"click", "Send", "", "invalid"}, {"fill", "Name", "far too long", "value"}, {"fill", "day", "tomorrow", "value"},
		{"fill", "off", "x", "disabled"}, {"fill", "Size", "x", "kind"}, {"select", "Size", "Huge", "option"},
		{"fill", "name", `Zoë "');`}, {"fill", "Date", "2030-12-31"}, {"select", "Size", "large"}, {"click", "I agree"},
		{"fill", "Line (2)", "two"}, {"click", "Send"},
	} {
		var got StepError
		if err := r.Do(ctx, everywhere, step[0], step[1], step[2]); err != nil && !errors.As(err, &got) || got != problems[step[3]] {
			t.Fatalf("%q: %v", step, err)
		}
	}
	page, err = r.Read(ctx, everywhere)
	hometest.Must(t, err)
	wantIn(t, page.URL+page.Frames[0].HTML, "shop.test/sent", "Thanks")
	wantIn(t, strings.Join(r.requests(), "\n"), "POST shop.test/sent name=Zo%C3%AB+%22%27%29%3B&day=2030-12-31&size=l&agree=on&a=&b=two")
	if err := r.Visit(ctx, "http://shop.test/file"); !errors.Is(err, ErrDownload) {
		t.Errorf("a download: %v", err)
	}
	for _, request := range r.requests() {
		if !strings.Contains(request, ".test/") {
			t.Errorf("Chromium made a request of its own: %s", request)
		}
	}
}

func TestBadPagesFailClearly(t *testing.T) {
	ctx := t.Context()
	r := newRig(ctx, t, map[string]string{
		"/huge":   `<body><script>document.body.hidden = true; document.documentElement.append("x ".repeat(3e6)); document.documentElement.style.contentVisibility = "hidden"</script>`,
		"/local":  `<iframe src="file:///etc/passwd"></iframe><script>location = "file:///etc/passwd"</script>`,
		"/reload": `<script>location.reload()</script>`,
		"/spin":   `<script>for (;;);</script>`,
	})
	hometest.Must(t, r.Visit(ctx, "http://bad.test/huge"))
	if _, err := r.Read(ctx, everywhere); !errors.Is(err, errHuge) {
		t.Errorf("a huge page: %v", err)
	}
	hometest.Must(t, r.Visit(ctx, "http://bad.test/local"))
	page, err := r.Read(ctx, everywhere)
	hometest.Must(t, err)
	for _, frame := range page.Frames {
		if strings.Contains(frame.HTML, "root:") {
			t.Error("a page opened a file")
		}
	}
	r.pages = maxPages - 3
	if err := r.Visit(ctx, "http://bad.test/reload"); !errors.Is(err, errLoops) {
		t.Errorf("a page that reloads itself: %v", err)
	}
	r.pages = 0
	late := errors.New("late")
	ctx, cancel := context.WithTimeoutCause(ctx, time.Second, late)
	defer cancel()
	if err := r.Visit(ctx, "http://bad.test/spin"); !errors.Is(err, late) {
		t.Errorf("a script that never ends: %v", err)
	}
}

func TestUnprivileged(t *testing.T) {
	if _, err := Find(""); err != nil || os.Getuid() != 0 {
		t.Skip("it takes Chromium, and root to change user; otherwise the other tests already run unprivileged")
	}
	dir, err := os.MkdirTemp("", "unprivileged")
	hometest.Must(t, err)
	defer os.RemoveAll(dir)
	binary, err := os.ReadFile("/proc/self/exe")
	hometest.Must(t, errors.Join(err, os.Chmod(dir, 0o755), os.WriteFile(dir+"/test", binary, 0o755)))
	child := exec.CommandContext(t.Context(), dir+"/test", "-test.v", "-test.run=^TestFillingAForm$")
	child.Dir, child.Env = dir, []string{}
	child.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if output, err := child.CombinedOutput(); err != nil || !strings.Contains(string(output), "--- PASS") {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestABrowserThatTalksNonsenseIsDropped(t *testing.T) {
	for _, output := range []string{"SITE-WORDS\x00", strings.Repeat(" ", maxMessage+1)} {
		p := pipe{life: t.Context()}
		if err := p.receive(strings.NewReader(output)); !errors.Is(err, errGarbled) {
			t.Errorf("%.20q: %v", output, err)
		}
	}
}

func TestTheOwnersFoldersAreNotMounted(t *testing.T) {
	got := Mounts("/opt/chrome/chrome", workspace.Mounts{
		System: []string{"/home/ada/.cargo"}, Workspaces: []string{"/home/ada/work", "/usr/src/app"},
		Masks: []workspace.Mask{{Path: "/usr/etc/npmrc"}, {Path: "/usr/src/app/.env"}, {Path: "/home/ada/work/.env"}},
	})
	masks := []workspace.Mask{{Path: "/usr/etc/npmrc"}, {Path: "/usr/src/app", Dir: true}}
	if !slices.Equal(got.System, append(sandbox.SystemRoots(), "/opt/chrome")) || !slices.Equal(got.Masks, masks) || got.Workspaces != nil {
		t.Errorf("%+v", got)
	}
	own := t.TempDir() + "/chrome"
	hometest.Must(t, os.WriteFile(own, nil, 0o755))
	_, err := Find(own)
	hometest.WantError(t, err, "none of your folders")
}
