package store

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/ncruces/go-sqlite3"
)

// Snapshot copies the database at path, as of one moment, to a new file under
// the same key. Another process can go on writing. Both paths are absolute.
func Snapshot(path, to string, key []byte) error {
	if err := createPrivate(to); err != nil {
		return err
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: "vfs=adiantum"}
	conn, err := sqlite3.OpenFlags(source.String(), sqlite3.OPEN_READWRITE|sqlite3.OPEN_URI)
	if err != nil {
		return fmt.Errorf("open %s: %w", path, Explain(err))
	}
	if err = configure(conn, key); err == nil {
		// Backup opens the copy itself, so here the key can only go in the URI.
		target := url.URL{Scheme: "file", Path: to, RawQuery: fmt.Sprintf("vfs=adiantum&hexkey=%x", key)}
		err = conn.Backup("main", target.String())
	}
	if err = errors.Join(err, conn.Close()); err != nil {
		return fmt.Errorf("copy %s: %w", path, Explain(err))
	}
	return nil
}
