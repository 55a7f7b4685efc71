package store

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/ncruces/go-sqlite3"
)

// Explain adds the cause and the remedy to the database errors that an owner
// can meet, and returns any other unchanged. Open, Tx and Durably call it.
func Explain(err error) error {
	switch {
	case errors.Is(err, sqlite3.FULL), errors.Is(err, sqlite3.IOERR_SHMSIZE),
		errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk is full; free some space and try again (%w)", err)
	case errors.Is(err, sqlite3.NOTADB):
		return fmt.Errorf("the key does not open this database; use the secret store that it was made with, "+
			"or move the file away to start with no history (%w)", err)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.IOERR_DATA):
		return fmt.Errorf("the database is damaged; restore it from a backup, "+
			"or move it away to start with no history (%w)", err)
	}
	return err
}
