package audit

import (
	"bytes"
	"crypto/hmac"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"strconv"
	"time"

	"albert/internal/crypt"
)

// A line is a JSON object whose members come in a fixed order: the header,
// "summary", "detail" if there is one, and "mac", which covers all before it.
// The order lets a search skip what it does not need without parsing it.
const (
	seqMember     = `{"seq":`
	damagedMember = `,"kind":"` + KindDamaged + `"`
	prevMember    = `,"prev":"`
	summaryMember = `,"summary":"`
	detailMember  = `,"detail":"`
	macMember     = `,"mac":"`
	lineEnd       = "\"}\n"
	seqPrefix     = 32 // Enough of a line for seqOf.
	macBytes      = 16
	macTrailer    = len(macMember) + 2*macBytes + len(lineEnd)
)

var errEdited = errors.New("was changed")

type header struct {
	Seq          int64     `json:"seq"`
	Time         time.Time `json:"time"`
	Kind         string    `json:"kind"`
	Conversation string    `json:"conversation,omitempty"`
	Turn         string    `json:"turn,omitempty"`
	Call         string    `json:"call,omitempty"`
	Tool         string    `json:"tool,omitempty"`
	Verdict      string    `json:"verdict,omitempty"`
	Rule         string    `json:"rule,omitempty"`
	Outcome      string    `json:"outcome,omitempty"`
	// Prev is the mac of the entry before.
	Prev string `json:"prev"`
}

// link names one entry of the chain. The zero link comes before the first.
type link struct {
	Seq int64  `json:"seq"`
	MAC string `json:"mac"`
}

// keys are the log's keys, each for one use.
type keys struct {
	chain, anchor []byte
	box           crypt.Box
}

func deriveKeys(key []byte) keys {
	return keys{
		chain:  crypt.Sum(key, []byte("chain")),
		anchor: crypt.Sum(key, []byte("anchor")),
		box:    crypt.NewBox(crypt.Sum(key, []byte("content"))),
	}
}

// sign closes a JSON object, given without its last brace, with a mac.
func sign(key, body []byte) (line []byte, mac string) {
	mac = hex.EncodeToString(crypt.Sum(key, body)[:macBytes])
	return append(append(append(body, macMember...), mac...), lineEnd...), mac
}

// authenticate reports whether sign made the line.
func authenticate(key, line []byte) (mac string, ok bool) {
	return authenticateWith(crypt.NewSum(key), line)
}

// authenticateWith saves a reader of many lines the setting up of the key.
func authenticateWith(sum hash.Hash, line []byte) (mac string, ok bool) {
	if len(line) < macTrailer {
		return "", false
	}
	body, trailer := line[:len(line)-macTrailer], line[len(line)-macTrailer:]
	sum.Reset()
	sum.Write(body)
	mac = hex.EncodeToString(sum.Sum(nil)[:macBytes])
	return mac, hmac.Equal(trailer, []byte(macMember+mac+lineEnd))
}

// encrypt gives the members of a line that do not depend on its place in the chain.
func (k keys) encrypt(summary string, detail []byte) []byte {
	content := base64.StdEncoding.AppendEncode([]byte(summaryMember), k.box.Seal([]byte(summary)))
	if detail != nil {
		content = base64.StdEncoding.AppendEncode(append(content, `"`+detailMember...), k.box.Seal(detail))
	}
	return append(content, '"')
}

// encode gives the line of the entry that follows prev.
func (k keys) encode(e Entry, content []byte, prev link) ([]byte, link, error) {
	h := header{prev.Seq + 1, time.Now().UTC(), e.Kind, e.Conversation, e.Turn, e.Call, e.Tool, e.Verdict, e.Rule, e.Outcome, prev.MAC}
	object, err := json.Marshal(h)
	if err != nil {
		return nil, link{}, err
	}
	body := make([]byte, 0, len(object)+len(content)+macTrailer)
	line, mac := sign(k.chain, append(append(body, object[:len(object)-1]...), content...))
	return line, link{h.Seq, mac}, nil
}

// check authenticates a line, and gives its header and its place in the chain.
func (k keys) check(line []byte) (header, link, error) {
	mac, ok := authenticate(k.chain, line)
	if !ok {
		return header{}, link{}, errEdited
	}
	var h header
	err := json.Unmarshal(append(bytes.Clone(headerOf(line)), '}'), &h)
	return h, link{h.Seq, mac}, err
}

func (k keys) entry(line []byte) (Entry, error) {
	h, _, err := k.check(line)
	if err != nil {
		return Entry{}, err
	}
	summary, err := k.decrypt(line, summaryMember)
	return Entry{h.Seq, h.Time, h.Kind, h.Conversation, h.Turn, h.Call, h.Tool, h.Verdict, h.Rule, h.Outcome, string(summary)}, err
}

func (k keys) record(line []byte) (r Record, err error) {
	if r.Entry, err = k.entry(line); err == nil {
		r.Detail, err = k.decrypt(line, detailMember)
	}
	if err != nil {
		return Record{}, fmt.Errorf("%w: entry %d %w; run `albert audit verify`", ErrDamaged, seqOf(line), err)
	}
	return r, nil
}

// decrypt gives the content of a member, or nil if the line has none.
func (k keys) decrypt(line []byte, member string) ([]byte, error) {
	_, rest, ok := bytes.Cut(line, []byte(member))
	if !ok {
		return nil, nil
	}
	encoded, _, _ := bytes.Cut(rest, []byte(`"`))
	sealed, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil {
		return nil, err
	}
	return k.box.Open(sealed)
}

func headerOf(line []byte) []byte {
	h, _, _ := bytes.Cut(line, []byte(summaryMember))
	return h
}

// seqOf gives the number that a line claims, or 0 if it is no entry.
func seqOf(line []byte) int64 {
	rest, ok := bytes.CutPrefix(line, []byte(seqMember))
	if !ok {
		return 0
	}
	digits, _, whole := bytes.Cut(rest, []byte(","))
	seq, err := strconv.ParseInt(string(digits), 10, 64)
	if !whole || err != nil {
		return 0
	}
	return max(seq, 0)
}
