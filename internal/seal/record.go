package seal

import (
	"bytes"
	"crypto/hmac"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"albert/internal/crypt"
	"albert/internal/home"
)

// The seal file is a line with a keyed hash, and then the JSON of a record.
const (
	sealFile = "seal"
	lockFile = "seal.lock"
)

var (
	errMissing = errors.New("the seal is missing")
	errForged  = errors.New("the seal was changed, or was made with another key")
)

type record struct {
	Files Files
	// Stamp is that of a binary whose hash was found to be Files.Binary.
	Stamp string
	// Replacing holds, for each file that a Commit has yet to write, the digest
	// of its old content.
	Replacing map[string]string `json:",omitempty"`
}

// owes reports whether the file is as an unfinished Commit found it. One that
// the owner has edited since is not overwritten.
func (r record) owes(name string, content []byte) bool {
	old, ok := r.Replacing[name]
	return ok && old == digest(content)
}

func readSeal(dir string) (mac, body []byte, err error) {
	data, err := os.ReadFile(filepath.Join(dir, sealFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, errMissing
	}
	mac, body, _ = bytes.Cut(data, []byte("\n"))
	return mac, body, err
}

// peek reads the seal without checking it.
func peek(dir string) (r record, err error) {
	_, body, err := readSeal(dir)
	if err == nil {
		err = json.Unmarshal(body, &r)
	}
	return r, err
}

// load reads the seal if it is authentic.
func load(dir string, key []byte) (r record, err error) {
	mac, body, err := readSeal(dir)
	if err != nil {
		return r, err
	}
	if !hmac.Equal(mac, hex.AppendEncode(nil, crypt.Sum(key, body))) {
		return r, errForged
	}
	err = json.Unmarshal(body, &r)
	return r, err
}

func (r record) save(dir string, key []byte) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return home.WriteFile(filepath.Join(dir, sealFile), fmt.Appendf(nil, "%x\n%s", crypt.Sum(key, body), body))
}
