// Package quarantine keeps the evidence of an adversarial halt. It can only
// add: each file is encrypted to a key that package forensics alone uses.
package quarantine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"albert/internal/home"
)

const (
	// FolderMode lets the owner's processes add files, and not list them.
	FolderMode fs.FileMode = 0o300
	// Extension ends the name of each complete file.
	Extension = ".age"
	// HeldExtension ends the name of one that a keeper has yet to take.
	HeldExtension = ".held"
)

// Evidence is what the judge was asked and what it answered.
type Evidence struct {
	Time         time.Time `json:"time"`
	Conversation string    `json:"conversation"`
	Turn         string    `json:"turn"`
	Channel      string    `json:"channel"`
	Failures     int       `json:"failure_count"`
	Input        []Call    `json:"raw_input"`
	// Outputs are the malformed replies, oldest first.
	Outputs []string `json:"judge_output"`
}

// Call is a call as it reached the judge, before any sanitising.
type Call struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
}

// MakeFolder creates the quarantine, or puts its mode right.
func MakeFolder(dir string) error {
	if err := os.Mkdir(dir, FolderMode); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.Chmod(dir, FolderMode)
}

// Add stores the evidence, encrypted to an age recipient. If dir has joined a
// keeper, the evidence goes there.
func Add(dir, recipient string, e Evidence) (id string, err error) {
	sealed, err := encrypt(recipient, e)
	if err != nil {
		return "", err
	}
	if !Joined(dir) {
		return store(dir, Extension, sealed)
	}
	id, refusal := HandOver(Link(dir), sealed)
	if refusal == nil {
		return id, nil
	}
	if _, err := store(dir, HeldExtension, sealed); err != nil {
		return "", errors.Join(refusal, err)
	}
	return "", fmt.Errorf("%w; it is held in %s, where it can be erased, until `albert-forensics join` hands it over", refusal, dir)
}

func encrypt(recipient string, e Evidence) ([]byte, error) {
	//nolint:staticcheck // Either kind of key will do, and set-up makes an X25519 one.
	keys, err := age.ParseRecipients(strings.NewReader(recipient))
	if err != nil {
		// The cause would quote the text, which may be a private key.
		return nil, errors.New("the quarantine key in config.toml is not an age recipient (age1…); run `albert init`")
	}
	var sealed bytes.Buffer
	plain, err := age.Encrypt(&sealed, keys...)
	if err == nil {
		err = errors.Join(json.NewEncoder(plain).Encode(e), plain.Close())
	}
	return sealed.Bytes(), err
}

func store(dir, extension string, sealed []byte) (id string, err error) {
	id = home.NewID()
	if err = MakeFolder(dir); err == nil {
		err = write(filepath.Join(dir, id+extension), bytes.NewReader(sealed), int64(len(sealed)))
	}
	if err != nil {
		return "", fmt.Errorf("add evidence to the quarantine: %w", err)
	}
	return id, nil
}

// write cannot use home.WriteFile, which opens the folder to sync it.
func write(name string, sealed io.Reader, size int64) error {
	partial := name + ".partial"
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o400)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, sealed, size)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, name)
}
