package guest

import (
	"errors"
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"

	"albert/internal/sandbox/inside"
)

const hostDescriptor = 3

// Every call starts a guest, which has no use for the initialisers that follow.
// Go runs this one as soon as its imports are ready, so they must stay light.
func init() { takeOver() }

// takeOver returns at once unless this process is the guest, and then never returns.
func takeOver() {
	switch {
	case len(os.Args) != 1:
		return
	case os.Args[0] == initName && os.Getpid() == 1:
		runInit()
	case os.Args[0] == starterName && os.Getppid() == 1:
		runStarter()
	case os.Args[0] != Name || os.Getpid() != 1:
		return
	}
	// The main goroutine is still tied to its thread, which makes it slow to wake.
	go func() {
		if conn, err := NewConn(hostDescriptor); err == nil {
			_ = conn.Send(Reply{Error: serve(conn).Error()}) // the host may be gone
			_, _ = conn.Receive(new(Request))                // an exit could overtake the reason; the host ends this process
		}
		os.Exit(1)
	}()
	select {}
}

// serve answers the host's requests, in their fixed order, until one fails.
func serve(conn *Conn) error {
	launcher := startLauncher(conn)
	var first, second Request
	if _, err := conn.Receive(&first); err != nil || first.Prepare == nil {
		return errors.New("expected Prepare")
	}
	scratch, proc, err := prepare(first.Prepare)
	if err = errors.Join(err, <-launcher.confined); err != nil {
		return err
	}
	if err := conn.Send(Reply{}, scratch, proc); err != nil {
		return err
	}
	closeAll(scratch, proc)

	if _, err := conn.Receive(&second); err != nil || second.Claim == nil {
		return errors.New("expected Claim")
	}
	var kernel *gVisor
	if first.Prepare.Runsc != "" {
		kernel = &gVisor{dir: second.Claim.Dir, processes: first.Prepare.Processes}
	}
	if err := claim(second.Claim, kernel != nil); err != nil {
		return err
	}
	if err := conn.Send(Reply{}); err != nil {
		return err
	}

	writable := append(inside.ScratchDirs(first.Prepare.Home), second.Claim.Workspaces...)
	launcher.writable <- append(writable, inside.CacheDir, inside.StateDir)
	for {
		var next Request
		streams, err := conn.Receive(&next)
		if err != nil || !next.Listen && !next.Terminal && (next.Run == nil || len(streams) != maxDescriptors) {
			os.Exit(1) // the connection is the launcher's to write now
		}
		launcher.jobs <- job{Request: next, streams: streams, gVisor: kernel}
	}
}

// prepare does all that can be done before a call arrives.
func prepare(p *Prepare) (scratch, proc int, err error) {
	tasks := p.Processes
	// After this step, no command can read this process's memory or descriptors.
	byKernel := step{"forbid tracing", func() error { return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }}
	if p.Runsc != "" {
		// Commands cannot see this process, and an untraceable one could not map runsc's ids.
		tasks, byKernel = hostTasks(tasks), step{"mount runsc", func() error { return stageRunsc(p.Runsc) }}
	}
	err = steps(
		step{"close inherited descriptors", func() error {
			return unix.CloseRange(hostDescriptor, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
		}},
		step{"map the owner's ids", func() error { return mapOwner(p.UID, p.GID) }},
		step{"set the host name", func() error { return unix.Sethostname([]byte("localhost")) }},
		step{"bring up loopback", raiseLoopback},
		step{"enter the staging area", enterStage},
		step{"set limits", func() error { return setLimits(tasks) }},
		byKernel,
		step{"mount /proc", mountProc},
		step{"mount /dev", mountDev},
		step{"write /etc/hosts", writeHosts},
		step{"mount scratch space", func() error { return mountScratch(p.Home, p.DiskMB) }},
		step{"mount the system", func() error { return mountSystem(p.System, p.Links, p.Masks) }},
	)
	if err != nil {
		return 0, 0, err
	}
	if scratch, err = openPath(scratchDir); err != nil {
		return 0, 0, err
	}
	proc, err = openPath("/proc")
	return scratch, proc, err
}

// mapOwner lets the owner keep their own ids; otherwise git would distrust its index.
func mapOwner(uid, gid int) error {
	write := func(name, content string) error { return os.WriteFile("/proc/self/"+name, []byte(content), 0) }
	same := func(id int) string { return fmt.Sprint(id, id, 1) }
	return errors.Join(write("setgroups", "deny"), write("gid_map", same(gid)), write("uid_map", same(uid)))
}

type step struct {
	name string
	do   func() error
}

// steps stops at the first failure, and names it.
func steps(list ...step) error {
	for _, s := range list {
		if err := s.do(); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}
