package workspace

import (
	"bytes"
	"crypto/sha1" //nolint:gosec // only its size is used
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

var errGitIndex = errors.New("its index is damaged or of an unknown version")

// readGitIndex lists the tracked files in order. See gitformat-index(5).
func readGitIndex(repo repository) ([]string, error) {
	data, err := readFile(join(repo.dir, "index"), maxGitIndexBytes)
	if isAbsent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	hashSize := hashSizeOf(repo)
	files, shared, err := parseGitIndex(data, hashSize)
	if err == nil && shared != "" {
		// A split index lists its changes to a shared one. Files that it
		// removes are kept here, which errs towards hiding.
		if data, err = readFile(join(repo.dir, "sharedindex."+shared), maxGitIndexBytes); err != nil {
			return nil, err
		}
		var more []string
		more, _, err = parseGitIndex(data, hashSize)
		files = append(files, more...)
	}
	slices.Sort(files)
	return files, err
}

func hashSizeOf(repo repository) int {
	config, _ := readFile(join(repo.common, "config"), maxGitSettingsBytes) // no settings means the default
	for line := range strings.Lines(strings.ToLower(string(config))) {
		if strings.Join(strings.Fields(line), "") == "objectformat=sha256" {
			return sha256.Size
		}
	}
	return sha1.Size
}

// parseGitIndex also returns the name of the shared index, if there is one.
func parseGitIndex(data []byte, hashSize int) (files []string, shared string, err error) {
	const headerSize = 12
	if len(data) < headerSize+hashSize || string(data[:4]) != "DIRC" {
		return nil, "", errGitIndex
	}
	version, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	if version < 2 || version > 4 {
		return nil, "", errGitIndex
	}
	data = data[headerSize : len(data)-hashSize]
	name := ""
	for range count {
		var size int
		if name, size = parseGitEntry(data, hashSize, version == 4, name); size == 0 || size > len(data) || len(name) > maxPathBytes {
			return nil, "", errGitIndex
		}
		if data = data[size:]; name != "" {
			files = append(files, name)
		}
	}
	return files, sharedIndex(data, hashSize), nil
}

// parseGitEntry returns an entry's name and size. The size of a damaged one is zero.
func parseGitEntry(data []byte, hashSize int, compressed bool, previous string) (name string, size int) {
	const statSize, flagsSize, extendedFlag = 40, 2, 0x40
	at := statSize + hashSize + flagsSize
	if len(data) >= at && data[at-flagsSize]&extendedFlag != 0 {
		at += flagsSize
	}
	if len(data) <= at {
		return "", 0
	}
	if compressed {
		drop, width := gitVarint(data[at:])
		if width == 0 || drop > len(previous) {
			return "", 0
		}
		name, at = previous[:len(previous)-drop], at+width
	}
	rest, _, ended := bytes.Cut(data[at:], []byte{0})
	if !ended {
		return "", 0
	}
	if size = at + len(rest) + 1; !compressed {
		size = (size + 7) &^ 7
	}
	return name + string(rest), size
}

// gitVarint decodes git's offset encoding, as far as a path's length needs.
func gitVarint(data []byte) (value, width int) {
	for i, b := range data[:min(len(data), 3)] {
		value |= int(b & 0x7f)
		if b < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

func sharedIndex(extensions []byte, hashSize int) string {
	for len(extensions) >= 8+hashSize {
		if hash := extensions[8 : 8+hashSize]; string(extensions[:4]) == "link" && len(bytes.Trim(hash, "\x00")) > 0 {
			return hex.EncodeToString(hash)
		}
		size := 8 + int64(binary.BigEndian.Uint32(extensions[4:]))
		extensions = extensions[min(size, int64(len(extensions))):]
	}
	return ""
}
