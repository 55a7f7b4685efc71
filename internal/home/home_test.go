package home

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"albert/internal/home/hometest"
)

var must, wantError = hometest.Must, hometest.WantError

func TestDir(t *testing.T) {
	base := t.TempDir()
	t.Chdir(base)
	t.Setenv("ALBERT_HOME", "here")
	if dir, err := Dir(); err != nil || dir != filepath.Join(base, "here") {
		t.Errorf("with ALBERT_HOME: %q, %v", dir, err)
	}
	t.Setenv("ALBERT_HOME", "")
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("HOME", base)
	if dir, err := Dir(); err != nil || !strings.HasPrefix(dir, base) || filepath.Base(dir) != "albert" {
		t.Errorf("by default: %q, %v", dir, err)
	}
	if made, _ := os.ReadDir(base); len(made) != 0 {
		t.Errorf("Dir created %v", made)
	}
	t.Setenv("HOME", "")
	_, err := Dir()
	wantError(t, err, "set ALBERT_HOME")
}

func TestNewID(t *testing.T) {
	if a, b := NewID(), NewID(); a == b || !regexp.MustCompile(`^[a-z2-7]{12}$`).MatchString(a) {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestLockHasOneHolder(t *testing.T) {
	dir := t.TempDir()
	release, err := Lock(dir)
	must(t, err)
	if _, err := Lock(dir); !errors.Is(err, ErrLocked) {
		t.Fatalf("second Lock: %v", err)
	}
	release()
	again, err := Lock(dir)
	must(t, err)
	defer again()
	release()
	if _, err := Lock(dir); !errors.Is(err, ErrLocked) {
		t.Fatalf("a repeated release freed the next holder's lock: %v", err)
	}
}

func TestSocket(t *testing.T) {
	for name, folder := range map[string]string{"short": "s", "long": strings.Repeat("long", 50)} {
		t.Run(name, func(t *testing.T) {
			socket := filepath.Join(t.TempDir(), folder, AgentSocket)
			must(t, os.Mkdir(filepath.Dir(socket), 0o700))
			crashed, err := Listen(socket)
			must(t, err)
			if _, err := Listen(socket); !errors.Is(err, ErrLocked) {
				t.Fatalf("Listen on a live socket: %v", err)
			}
			must(t, crashed.(*listener).UnixListener.Close())

			l, err := Listen(socket)
			must(t, err)
			if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("socket: %v, %v", info, err)
			}
			wantConnected(t, l, socket)
			must(t, l.Close())
			if _, err := Dial(t.Context(), socket); !errors.Is(err, os.ErrNotExist) {
				t.Errorf("Dial after Close: %v", err)
			}
		})
	}
}

func wantConnected(t *testing.T, l net.Listener, socket string) {
	t.Helper()
	client, err := Dial(t.Context(), socket)
	must(t, err)
	defer client.Close()
	server, err := l.Accept()
	must(t, err)
	must(t, server.Close())
}

func TestListenKeepsAFileInItsWay(t *testing.T) {
	path := filepath.Join(t.TempDir(), AgentSocket)
	must(t, WriteFile(path, []byte("notes")))
	_, err := Listen(path)
	wantError(t, err, "not a socket")
}

func TestWriteFileOnAFullDiskKeepsTheOldFile(t *testing.T) {
	dir, fill := hometest.SmallDisk(t)
	path := filepath.Join(dir, Config)
	must(t, WriteFile(path, []byte("old")))
	free := fill()
	wantError(t, WriteFile(path, []byte("new")), path, "the disk is full")
	free()
	data, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); string(data) != "old" || len(files) != 1 {
		t.Errorf("left %q and %v", data, files)
	}
	hometest.WantPrivate(t, dir)
}

func TestText(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":     "é\n😀\n",
		"BOM, CRLF": "\ufeffé\r\n😀\r\n",
		"CR":        "é\r😀\r",
		"UTF-16LE":  "\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde\n\x00",
		"UTF-16BE":  "\xfe\xff\x00\xe9\x00\n\xd8\x3d\xde\x00\x00\n",
	} {
		if text, err := Text([]byte(saved)); err != nil || text != "é\n😀\n" {
			t.Errorf("%s: %q, %v", name, text, err)
		}
	}
	for saved, want := range map[string]string{"ok\ncaf\xe9\n": "line 2", "a\x00b\x00": "line 1", "\xff\xfea": "UTF-16"} {
		_, err := Text([]byte(saved))
		wantError(t, err, want, "UTF-8")
	}
}
