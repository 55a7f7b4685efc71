package vmguest

import (
	"context"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fs"
	"github.com/hanwen/go-fuse/v2/fuse"

	"albert/internal/sandbox/vm/wire"
)

// maxFileStreams is more than the host opens.
const maxFileStreams = 64

// hostFiles holds the idle streams on which the host answers queries.
type hostFiles chan *wire.Stream

func (h hostFiles) ask(query wire.Query) (wire.Answer, syscall.Errno) {
	stream := <-h
	defer func() { h <- stream }()
	if wire.Send(stream, query) != nil {
		return wire.Answer{}, syscall.EIO
	}
	var entries []wire.Entry
	for {
		answer, err := wire.Receive[wire.Answer](stream, wire.FromHost)
		if err != nil {
			return answer, syscall.EIO
		}
		if entries = append(entries, answer.Entries...); !answer.More {
			answer.Entries = entries
			return answer, syscall.Errno(answer.Errno)
		}
	}
}

// mountShares shows the host's shares under dir. What was once looked at is
// remembered, as an overlay would remember it anyway.
func mountShares(dir string, host hostFiles) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	forever := 365 * 24 * time.Hour
	_, err := fs.Mount(dir, &shares{host: host}, &fs.Options{
		EntryTimeout: &forever, AttrTimeout: &forever, NegativeTimeout: &forever, NullPermissions: true,
		MountOptions: fuse.MountOptions{
			Name: "albert", FsName: "host", AllowOther: true, DirectMountStrict: true,
			DirectMountFlags: syscall.MS_RDONLY | syscall.MS_NOSUID | syscall.MS_NODEV,
			MaxWrite:         wire.MaxRead, DisableXAttrs: true, DisableSplice: true, EnableSymlinkCaching: true,
		},
	})
	return err
}

// shares is the mount's root, in which each share is named by its index.
type shares struct {
	fs.Inode
	host  hostFiles
	nodes atomic.Uint64
}

func (s *shares) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	out.Mode = 0o555
	return 0
}

func (s *shares) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	index, err := strconv.Atoi(name)
	if err != nil {
		return nil, syscall.ENOENT
	}
	return s.child(ctx, &s.Inode, name, &node{shares: s, share: index}, out)
}

// child returns the inode that parent already has under that name, or else makes n one.
func (s *shares) child(ctx context.Context, parent *fs.Inode, name string, n *node, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	if known := parent.GetChild(name); known != nil {
		if old, ok := known.Operations().(*node); ok {
			old.describe(&out.Attr)
			return known, 0
		}
	}
	if n.entry.Mode == 0 {
		answer, errno := n.ask(wire.Query{Verb: wire.Stat})
		if errno != 0 {
			return nil, errno
		}
		n.entry = answer.Entries[0]
	}
	n.describe(&out.Attr)
	// The number is the host's, which git's index records. Two disks can use the same one.
	return parent.NewInode(ctx, n, fs.StableAttr{Mode: n.entry.Mode, Ino: n.entry.Inode, Gen: s.nodes.Add(1)}), 0
}

// node is a file, folder or link of the host.
type node struct {
	fs.Inode
	shares *shares
	share  int
	path   string
	entry  wire.Entry
	listed sync.Map // a folder's entries by name, which spare a query for each
}

func (n *node) ask(query wire.Query) (wire.Answer, syscall.Errno) {
	query.Share, query.Path, query.Inode = n.share, n.path, n.entry.Inode
	return n.shares.host.ask(query)
}

func (n *node) describe(out *fuse.Attr) {
	const block = 512
	e := n.entry
	out.Ino, out.Mode, out.Nlink, out.Uid, out.Gid = e.Inode, e.Mode, uint32(e.Links), e.UID, e.GID
	out.Size, out.Blocks = uint64(e.Size), uint64(e.Size+block-1)/block
	modified, changed := e.Modified.Time(), e.Changed.Time()
	out.SetTimes(&modified, &modified, &changed)
}

func (n *node) Getattr(_ context.Context, _ fs.FileHandle, out *fuse.AttrOut) syscall.Errno {
	n.describe(&out.Attr)
	return 0
}

func (n *node) Lookup(ctx context.Context, name string, out *fuse.EntryOut) (*fs.Inode, syscall.Errno) {
	child := &node{shares: n.shares, share: n.share, path: n.path + "/" + name}
	listed, _ := n.listed.LoadAndDelete(name)
	child.entry, _ = listed.(wire.Entry)
	return n.shares.child(ctx, &n.Inode, name, child, out)
}

func (n *node) Readdir(context.Context) (fs.DirStream, syscall.Errno) {
	answer, errno := n.ask(wire.Query{Verb: wire.List})
	if errno != 0 {
		return nil, errno
	}
	entries := []fuse.DirEntry{{Name: ".", Mode: syscall.S_IFDIR, Ino: n.entry.Inode}, {Name: "..", Mode: syscall.S_IFDIR}}
	for _, entry := range answer.Entries {
		n.listed.Store(entry.Name, entry)
		entries = append(entries, fuse.DirEntry{Name: entry.Name, Mode: entry.Mode, Ino: entry.Inode})
	}
	return fs.NewListDirStream(entries), 0
}

func (n *node) Readlink(context.Context) ([]byte, syscall.Errno) { return []byte(n.entry.Target), 0 }

// Open tells the kernel that it need not ask again.
func (*node) Open(context.Context, uint32) (fs.FileHandle, uint32, syscall.Errno) {
	return nil, 0, syscall.ENOSYS
}

// Flush does likewise.
func (*node) Flush(context.Context, fs.FileHandle) syscall.Errno { return syscall.ENOSYS }

func (n *node) Read(_ context.Context, _ fs.FileHandle, into []byte, offset int64) (fuse.ReadResult, syscall.Errno) {
	answer, errno := n.ask(wire.Query{Verb: wire.Read, Offset: offset, Size: int64(len(into))})
	return fuse.ReadResultData(answer.Data), errno
}
