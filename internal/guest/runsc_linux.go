package guest

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// runscConfig is the same for every command. The first process may only change ids.
const runscConfig = `{
	"ociVersion": "1.0.2",
	"hostname": "localhost",
	"root": {"path": "` + bootDir + `"},
	"process": {
		"args": ["` + initName + `"],
		"env": ["GOMAXPROCS=1"],
		"cwd": "/",
		"user": {"uid": 0, "gid": 0},
		"capabilities": {
			"bounding": ["CAP_SETUID", "CAP_SETGID", "CAP_SETFCAP"],
			"permitted": ["CAP_SETUID", "CAP_SETGID", "CAP_SETFCAP"],
			"effective": ["CAP_SETUID", "CAP_SETGID", "CAP_SETFCAP"]
		}
	}
}`

// startRunsc boots gVisor, with this binary as its first process. runsc is root
// in a user namespace below the guest's, from which no mount can be loosened.
func startRunsc(networked bool, report int, streams []int) (pid int, err error) {
	self, err := os.Open("/proc/self/exe")
	if err != nil {
		return 0, err
	}
	defer self.Close()
	log, err := os.Create(runscLog)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer null.Close()

	network := "none"
	if networked {
		network = "host" // the guest's, which has only loopback
	}
	files := []uintptr{null.Fd(), null.Fd(), log.Fd(), self.Fd()}
	argv := []string{
		"runsc", "--root=/tmp/state", "--platform=systrap", "--network=" + network, "--overlay2=none", "--ignore-cgroups",
		"run", "--bundle=" + bundleDir, "--exec-fd=3",
	}
	for i, fd := range append([]int{report}, streams...) {
		argv = append(argv, fmt.Sprintf("--pass-fd=%d:%d", len(files), reportDescriptor+i))
		files = append(files, uintptr(fd))
	}
	return syscall.ForkExec(runscProgram, append(argv, "albert"), &syscall.ProcAttr{
		Dir:   "/",
		Files: files,
		Sys: &syscall.SysProcAttr{
			Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		},
	})
}

// runscComplaint is the start of what runsc printed, to end an error with.
func runscComplaint() string {
	log, err := os.Open(runscLog)
	if err != nil {
		return ""
	}
	defer log.Close()
	start, _ := io.ReadAll(io.LimitReader(log, 500)) // the error stands without it
	if len(start) == 0 {
		return ""
	}
	return fmt.Sprintf(", and it said %q", strings.TrimSpace(string(start)))
}
