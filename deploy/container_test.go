//go:build linux

package deploy

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "albert/internal/alberttest"
	"albert/internal/home"
	"albert/internal/home/hometest"
)

type object = map[string]any

// service is one service, as Compose itself reads the file.
type service struct {
	User        string
	ReadOnly    bool     `json:"read_only"`
	CapDrop     []string `json:"cap_drop"`
	CapAdd      []string `json:"cap_add"`
	Options     []string `json:"security_opt"`
	NetworkMode string   `json:"network_mode"`
	Privileged  bool
	Networks    object
	Volumes     []struct{ Type, Source string }
}

func composeServices(t *testing.T) map[string]service {
	need(t, "docker-compose")
	cmd := exec.Command("docker-compose", "-f", "docker/compose.yaml", "--profile", "*", "config", "--format", "json")
	cmd.Env = []string{"ALBERT_WORKSPACE=/workspace", fmt.Sprint("ALBERT_UID=", ownerID), fmt.Sprint("ALBERT_GID=", ownerID)}
	cmd.Stderr = t.Output()
	var file struct{ Services map[string]service }
	Must(t, json.Unmarshal(hometest.Value(cmd.Output()), &file))
	return file.Services
}

func TestComposeGrantsNoMoreThanTheManualSays(t *testing.T) {
	t.Parallel()
	services := composeServices(t)
	Want(t, "the number of services", len(services), 3)
	for name, s := range services {
		if s.Privileged || !s.ReadOnly || len(s.CapAdd) > 0 || !slices.Contains(s.CapDrop, "ALL") || s.User == "" ||
			!slices.Contains(s.Options, "no-new-privileges:true") || slices.Contains(s.Options, "seccomp=unconfined") {
			t.Errorf("%s is not confined: %+v", name, s)
		}
		for _, volume := range s.Volumes {
			if (volume.Type == "bind" && volume.Source != "/workspace") || (volume.Source == "evidence" && name != "quarantine") {
				t.Errorf("%s mounts %s", name, volume.Source)
			}
		}
	}
	Want(t, "the keeper's network", services["quarantine"].NetworkMode, "none")
	for network := range services["proxy"].Networks {
		_, shared := services["albert"].Networks[network]
		Want(t, "whether Albert is on "+network, shared, network == "webhooks")
	}
}

func TestTheImageIsNotBuiltForRoot(t *testing.T) {
	_, rest, _ := strings.Cut(string(hometest.Value(os.ReadFile("docker/Dockerfile"))), "ARG GID=1000\n")
	_, rest, _ = strings.Cut(rest, "\nRUN ")
	first, _, _ := strings.Cut(rest, "\n")
	for id, refused := range map[string]bool{"0": true, "1000": false} {
		cmd := exec.Command("/bin/sh", "-c", first)
		cmd.Env = []string{"UID=" + id, "PATH=" + t.TempDir()}
		said, err := cmd.CombinedOutput()
		Want(t, "whether user "+id+" is refused", err != nil && strings.Contains(string(said), "ALBERT_UID"), refused)
	}
}

// container is the part of a service's privileges that Docker would hand to runc.
type container struct {
	seccomp struct {
		DefaultAction   string   `json:"defaultAction"`
		DefaultErrnoRet int      `json:"defaultErrnoRet"`
		Syscalls        []object `json:"syscalls"`
	}
	masked []string
}

var coveredByDocker = []string{"/proc/kcore", "/proc/keys", "/proc/timer_list", "/proc/acpi"}

func albertsContainer(t *testing.T) (c container) {
	need(t, "runc")
	needRoot(t, "start runc as Docker does")
	c.masked = coveredByDocker
	for _, option := range composeServices(t)["albert"].Options {
		if profile, ok := strings.CutPrefix(option, "seccomp="); ok {
			Must(t, json.Unmarshal(hometest.Value(os.ReadFile(filepath.Join("docker", profile))), &c.seccomp))
		}
		if option == "systempaths=unconfined" {
			c.masked = nil
		}
	}
	return c
}

// enter gives a user whose every command runs in a new container. Its /usr is
// an overlay, as in an image. It shares the test's network, where the model is.
func (c container) enter(t *testing.T) *user {
	u, root := newUser(t, ownerID), t.TempDir()
	Must(t, os.Chmod(root, 0o755))
	Must(t, os.WriteFile(filepath.Join(root, ".dockerenv"), nil, 0o644))
	Must(t, os.Mkdir(filepath.Join(root, "tmp"), 0o777))
	Must(t, os.Chmod(filepath.Join(root, "tmp"), os.ModeSticky|0o777)) // runc gives its tmpfs this mode
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		Must(t, os.Symlink("usr/"+name, filepath.Join(root, name)))
	}
	mount := func(kind, source, destination string, options ...string) object {
		return object{"type": kind, "source": source, "destination": destination, "options": options}
	}
	u.command = func(ctx context.Context, line string) *exec.Cmd {
		bundle := t.TempDir()
		Must(t, os.WriteFile(filepath.Join(bundle, "config.json"), hometest.Value(json.Marshal(object{
			"ociVersion": "1.0.2",
			"root":       object{"path": root, "readonly": true},
			"process": object{
				"args": []string{"sh", "-ec", line}, "cwd": "/", "env": []string{"HOME=/home/albert", "PATH=/usr/bin"},
				"user": object{"uid": ownerID, "gid": ownerID}, "capabilities": object{}, "noNewPrivileges": true,
			},
			"mounts": []object{
				mount("proc", "proc", "/proc", "nosuid", "noexec", "nodev"), mount("tmpfs", "tmpfs", "/dev", "nosuid", "mode=755"),
				mount("overlay", "overlay", "/usr", "lowerdir="+installed+"/usr:/usr"),
				mount("tmpfs", "tmpfs", "/tmp", "nosuid", "noexec", "nodev"), mount("bind", u.home, "/home/albert", "bind"),
			},
			"linux": object{
				"namespaces": []object{{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "uts"}},
				"seccomp":    c.seccomp, "maskedPaths": c.masked,
			},
		})), 0o600))
		return exec.CommandContext(ctx, "runc", "--root", filepath.Join(bundle, "state"), "run", "--bundle", bundle, "albert-"+home.NewID())
	}
	return u
}

func TestAlbertDoesItsJobWithTheContainersPrivileges(t *testing.T) {
	t.Parallel()
	u := albertsContainer(t).enter(t)
	WantIn(t, u.run("cat /proc/self/status"), "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2")
	u.doMainJob(u.setUp())
}

func TestWithLessPrivilegeNoCommandRuns(t *testing.T) {
	t.Parallel()
	for name, tighten := range map[string]func(*container){
		"with parts of /proc covered": func(c *container) { c.masked = coveredByDocker },
		"with no mounts": func(c *container) {
			c.seccomp.Syscalls = slices.DeleteFunc(c.seccomp.Syscalls, func(rule object) bool { return slices.Contains(rule["names"].([]any), "mount") })
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := albertsContainer(t)
			tighten(&c)
			u := c.enter(t)
			model := u.setUp()
			WantIn(t, u.refuse("albert doctor"), "failed   sandbox", "this container")
			u.ask(model, Shell("touch ran"))
			Want(t, "the workspace", u.run("ls -A ~/Albert"), "")
		})
	}
}
