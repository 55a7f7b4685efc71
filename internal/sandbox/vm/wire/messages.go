package wire

import (
	"io/fs"
	"time"

	"albert/internal/change"
	"albert/internal/sandbox"
	"albert/internal/workspace"
)

// Op says what a stream is for, and so what follows its Request.
type Op int

// The operations. Each but Files ends with a Reply.
const (
	// Create comes first, and once.
	Create Op = iota + 1
	// Files turns the roles round: the guest sends each Query, and the host answers.
	Files
	// Execute is followed by the command's input. Replies that hold Output come before the last.
	Execute
	// CopyIn is followed by the file's content.
	CopyIn
	Listen
	// Accept is answered when a command connects to Port. The stream is then that connection.
	Accept
	// CopyOut and CopyOutCache are answered by a Reply for each Change, each followed by its content.
	CopyOut
	CopyOutCache
	LeftInHome
)

// Request starts a stream.
type Request struct {
	Op        Op
	Claim     Claim    // Create
	Argv, Env []string // Execute
	Merged    bool     // Execute: both outputs share one pipe
	Name      string   // CopyIn
	Port      int      // Accept
}

// Claim turns a restored machine into one sandbox.
type Claim struct {
	Entropy []byte
	Now     Time
	Owner   Owner
	// Shares are all that the guest can read of the host. A Query names one by its index.
	Shares []Share
	// Mounts has no system folder that the image replaces, and only the masks that lie in those.
	Mounts workspace.Mounts
	Limits sandbox.Limits
}

// Owner is who commands run as.
type Owner struct {
	UID, GID, Umask int
	Groups          []int
	Home            string
}

// Share is a folder, file or link of the host.
type Share struct {
	Kind ShareKind
	// Point is where commands see it.
	Point string
}

// ShareKind tells which part of a sandbox.Spec a share comes from.
type ShareKind int

// The kinds of share.
const (
	Mounted ShareKind = iota
	Cache
	Pinned
)

// Reply is the guest's answer. None of it can be trusted.
type Reply struct {
	// More marks a reply that holds Output or a Change, and is not the last.
	More   bool
	Output []byte
	Stderr bool
	Change Change

	// Error says what failed. With Limit, it is the amount that was passed.
	Error string
	Limit sandbox.Resource
	Code  int
	Port  int
	Names []string
}

// MaxOutput is the most output that one Reply holds.
const MaxOutput = 32 << 10

// Change is a change.Change without its content.
type Change struct {
	Op               change.Op
	Path, Target     string
	Mode             fs.FileMode
	Size             int64
	Modified         Time
	Emptied, Propose bool
}

// Time is a moment, counted from 1970.
type Time struct{ Seconds, Nanoseconds int64 }

// TimeOf is the inverse of Time.Time.
func TimeOf(t time.Time) Time { return Time{t.Unix(), int64(t.Nanosecond())} }

// Time converts t.
func (t Time) Time() time.Time { return time.Unix(t.Seconds, t.Nanoseconds) }

// Verb is what a Query asks for. None of them changes anything.
type Verb int

// The verbs.
const (
	// Stat is answered with one entry.
	Stat Verb = iota + 1
	// List is answered with entries, again and again while More is set.
	List
	// Read is answered with data.
	Read
)

// MaxRead is the most that one Query may read.
const MaxRead = 128 << 10

// Query asks about a path in a share: "" for the share itself, else "/" and the names below it.
type Query struct {
	Verb  Verb
	Share int
	Path  string
	// Inode keeps a Read from mixing two files that had the same name in turn.
	Inode        uint64
	Offset, Size int64
}

// Answer answers a Query.
type Answer struct {
	Errno   int
	Entries []Entry
	More    bool
	Data    []byte
}

// Entry describes a regular file, a folder or a link.
type Entry struct {
	Name, Target      string
	Mode, UID, GID    uint32
	Inode, Links      uint64
	Size              int64
	Modified, Changed Time
}
