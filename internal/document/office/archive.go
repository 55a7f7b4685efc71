// Package office reads docx and xlsx files, and sets cells in xlsx files. It is
// for a confined process.
package office

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const (
	maxUnpackedBytes = 400 << 20
	maxTextBytes     = 64 << 20
)

var (
	// ErrForeign means that a zip archive holds neither kind of document.
	ErrForeign = errors.New("it is neither a docx nor an xlsx file")
	errTooLong = fmt.Errorf("its text is longer than the limit of %d MiB; split it", maxTextBytes>>20)
)

func damaged(cause error) error {
	return fmt.Errorf("it is damaged or incomplete (%w); get a new copy", cause)
}

// Text gives the text of a docx or xlsx file.
func Text(data []byte) (string, error) {
	a, main, err := openArchive(data)
	if err != nil {
		return "", err
	}
	switch main.root.name {
	case "document":
		return wordText(a, main)
	case "workbook":
		return workbookText(a, main)
	}
	return "", ErrForeign
}

type archive struct {
	*zip.Reader
	byName   map[string]*zip.File // in lower case, as part names ignore case
	unpacked uint64
}

// A part is an XML file of the archive.
type part struct {
	name string
	data []byte
	root *node
}

// openArchive also returns the main part.
func openArchive(data []byte) (*archive, part, error) {
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, part{}, damaged(err)
	}
	a := &archive{Reader: reader, byName: map[string]*zip.File{}}
	for _, file := range reader.File {
		a.byName[strings.ToLower(file.Name)] = file
	}
	links, err := a.links("")
	if err != nil {
		return nil, part{}, err
	}
	main, err := a.linked(links, "officeDocument")
	if err == nil && main.root == nil {
		err = ErrForeign
	}
	return a, main, err
}

// read trusts the size that a part declares, since package zip holds it to that.
func (a *archive) read(name string) ([]byte, error) {
	file := a.byName[strings.ToLower(name)]
	if file == nil {
		return nil, damaged(fmt.Errorf("%q is missing", name))
	}
	if file.UncompressedSize64 > maxUnpackedBytes-a.unpacked {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB; split it", maxUnpackedBytes>>20)
	}
	a.unpacked += file.UncompressedSize64
	reader, err := file.Open()
	if err != nil {
		return nil, damaged(err)
	}
	data := bytes.NewBuffer(make([]byte, 0, file.UncompressedSize64+bytes.MinRead))
	if _, err := io.Copy(data, reader); err != nil {
		return nil, damaged(err)
	}
	return data.Bytes(), nil
}

func (a *archive) parse(name string) (p part, err error) {
	p.name = name
	if p.data, err = a.read(name); err == nil {
		p.root, err = parseXML(p.data, nil)
	}
	return p, err
}

// A link leads from one part to another, or to a web address.
type link struct{ id, kind, target string }

func linksName(name string) string {
	folder, base := path.Split(name)
	return folder + "_rels/" + base + ".rels"
}

func (a *archive) links(from string) (links []link, err error) {
	if a.byName[strings.ToLower(linksName(from))] == nil {
		return nil, nil
	}
	listing, err := a.parse(linksName(from))
	for _, n := range listing.root.all("Relationship") {
		target, absolute := strings.CutPrefix(n.attribute("Target"), "/")
		if !absolute && n.attribute("TargetMode") != "External" {
			target = path.Join(path.Dir(from), target)
		}
		links = append(links, link{n.attribute("Id"), path.Base(n.attribute("Type")), target})
	}
	return links, err
}

func ofKind(links []link, kind string) (targets []string) {
	for _, l := range links {
		if l.kind == kind {
			targets = append(targets, l.target)
		}
	}
	return targets
}

// linked parses the first part of a kind. With none, the part's root is nil.
func (a *archive) linked(links []link, kind string) (part, error) {
	if targets := ofKind(links, kind); len(targets) > 0 {
		return a.parse(targets[0])
	}
	return part{}, nil
}

// rewrite copies the archive with some parts replaced, or dropped where nil.
// All others keep their compressed bytes.
func (a *archive) rewrite(parts map[string][]byte) ([]byte, error) {
	replaced := map[*zip.File][]byte{}
	for name, data := range parts {
		replaced[a.byName[strings.ToLower(name)]] = data
	}
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range a.File {
		var err error
		if data, changed := replaced[file]; !changed {
			err = writer.Copy(file)
		} else if data != nil {
			var w io.Writer
			if w, err = writer.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: file.Modified}); err == nil {
				_, err = w.Write(data)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return out.Bytes(), err
}
