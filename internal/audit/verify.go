package audit

import (
	"bytes"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"
	"time"

	"albert/internal/crypt"
)

// maxProblems is how many problems a verification spells out.
const maxProblems = 10

// Verify checks every entry of the log in dir, the chain and the anchor, and
// counts the authentic entries. A damaged log gives ErrDamaged, with the place
// of each problem. It changes nothing, and the log may be open elsewhere.
func Verify(dir string, key []byte) (entries int64, err error) {
	k := deriveKeys(key)
	a, err := k.readAnchor(dir)
	return verify(dir, k, a.head(), err)
}

// Verify is the package's Verify, against the head that this process remembers.
func (l *Log) Verify() (entries int64, err error) {
	l.mu.Lock()
	_, err = l.keys.readAnchor(l.dir)
	head := l.head
	l.mu.Unlock()
	return verify(l.dir, l.keys, head, err)
}

type verifier struct {
	keys keys
	sum  hash.Hash
	head link
	// last is the authentic entry with the highest number so far.
	last link
	// edited counts the lines since last that were not authentic.
	edited   int64
	entries  int64
	problems []string
	more     int
}

func verify(dir string, k keys, head link, anchorErr error) (int64, error) {
	v := verifier{keys: k, sum: crypt.NewSum(k.chain), head: head}
	if anchorLost(anchorErr) {
		v.report("%v", anchorErr)
	} else if anchorErr != nil {
		return 0, anchorErr
	}
	segments, strays, err := listSegments(dir)
	if err != nil {
		return 0, err
	}
	for _, name := range strays {
		v.report("%q is not a file of the log; move it out of %s", name, dir)
	}
	for i, s := range segments {
		if err := v.segment(s, i == len(segments)-1); err != nil {
			return v.entries, err
		}
	}
	if v.last.Seq+v.edited < head.Seq {
		v.report("%v", shortfall(v.last, head))
	}
	if v.more > 0 {
		v.problems = append(v.problems, fmt.Sprintf("and %d more problems", v.more))
	}
	if len(v.problems) > 0 {
		return v.entries, fmt.Errorf("%w: %s", ErrDamaged, strings.Join(v.problems, "; "))
	}
	return v.entries, nil
}

func (v *verifier) segment(s segment, isLast bool) error {
	info, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	number, unread := 0, info.Size()
	for line, err := range s.from(0) {
		if err != nil {
			return err
		}
		number, unread = number+1, unread-int64(len(line))
		if problem := v.line(line); problem != nil {
			v.report("%s line %d: %v", filepath.Base(s.path), number, problem)
		} else if number == 1 && v.last.Seq != s.first {
			v.report("%s starts with entry %d, so it was renamed", filepath.Base(s.path), v.last.Seq)
		}
	}
	// Only the last file can be in the middle of a write, or torn by a crash.
	if unread > 0 && !isLast {
		v.report("%s line %d is not a whole entry", filepath.Base(s.path), number+1)
	}
	return nil
}

// line parses no JSON, which would take most of the time: an authentic line is as encode wrote it.
func (v *verifier) line(line []byte) error {
	mac, authentic := authenticateWith(v.sum, line)
	if !authentic {
		v.edited++
		return fmt.Errorf("entry %d %w", v.last.Seq+v.edited, errEdited)
	}
	this, header := link{seqOf(line), mac}, headerOf(line)
	v.entries++
	if this.Seq <= v.last.Seq {
		return fmt.Errorf("entry %d is out of order, after entry %d", this.Seq, v.last.Seq)
	}
	last, edited := v.last, v.edited
	v.last, v.edited = this, 0
	switch {
	case this.Seq > last.Seq+edited+1:
		return missing(last.Seq+edited+1, this.Seq-1)
	case this.Seq == last.Seq+1 && !bytes.HasSuffix(header, []byte(prevMember+last.MAC+`"`)):
		return fmt.Errorf("entry %d belongs to another history than entry %d", this.Seq, last.Seq)
	case this.Seq == v.head.Seq && this != v.head:
		return shortfall(this, v.head)
	case bytes.Contains(header, []byte(damagedMember)):
		e, _ := v.keys.entry(line) // The line is authentic.
		return fmt.Errorf("on %s Albert found that %s", e.Time.Format(time.DateOnly), e.Summary)
	}
	return nil
}

func (v *verifier) report(format string, args ...any) {
	if len(v.problems) == maxProblems {
		v.more++
		return
	}
	v.problems = append(v.problems, fmt.Sprintf(format, args...))
}

// shortfall describes a log that ends at last instead of head.
func shortfall(last, head link) error {
	if last.Seq == head.Seq {
		return fmt.Errorf("entry %d is not the one that was anchored", head.Seq)
	}
	return fmt.Errorf("the end of the log was cut off: %w", missing(last.Seq+1, head.Seq))
}

func missing(from, to int64) error {
	if from == to {
		return fmt.Errorf("entry %d is missing", from)
	}
	return fmt.Errorf("entries %d to %d are missing", from, to)
}
