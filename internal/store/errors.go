package store

import (
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"

	"albert/internal/home"
)

// Explain adds the cause and the remedy to the database errors that an owner
// can meet, and returns any other unchanged. This package's functions call it.
func Explain(err error) error {
	if _, done := errors.AsType[explained](err); done {
		return err
	}
	switch {
	case diskIsFull(err):
		return explained{"the disk is full; free some space and try again", err}
	case errors.Is(err, sqlite3.NOTADB):
		return explained{"the key does not open this database; use the secret store that it was made with, " +
			"or move the file away to start with no history", err}
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.IOERR_DATA):
		return explained{"the database is damaged; restore it from a backup, or move it away to start with no history", err}
	}
	return err
}

func diskIsFull(err error) bool {
	return errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR_SHMSIZE) || home.DiskFull(err)
}

// MayPass reports whether a write that failed could work later as it is.
func MayPass(err error) bool {
	return diskIsFull(err) || errors.Is(err, sqlite3.BUSY) || errors.Is(err, sqlite3.IOERR_WRITE) || errors.Is(err, sqlite3.IOERR_FSYNC)
}

type explained struct {
	advice string
	cause  error
}

func (e explained) Error() string { return fmt.Sprintf("%s (%v)", e.advice, e.cause) }
func (e explained) Unwrap() error { return e.cause }
