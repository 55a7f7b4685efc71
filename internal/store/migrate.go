package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3/driver"
)

//go:embed migrations
var migrations embed.FS

type migration struct {
	number int
	file   string
}

// migrate runs the migrations that the database lacks. SQLite's user_version
// holds the number of the last one that ran.
func (db *DB) migrate(schema fs.FS) error {
	steps, latest, err := listMigrations(schema)
	if err != nil {
		return err
	}
	var version int
	if err := db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > latest {
		return fmt.Errorf("a newer release of Albert wrote this database (schema %d; this release knows %d); upgrade Albert",
			version, latest)
	}
	if version == 0 {
		if err := db.format(); err != nil {
			return err
		}
	}
	for _, step := range steps {
		if step.number <= version {
			continue
		}
		if err := transact(db.DB, func(tx *sql.Tx) error { return step.run(tx, schema) }); err != nil {
			return fmt.Errorf("migration %s: %w", path.Base(step.file), err)
		}
	}
	return nil
}

// format sets what a database file remembers: page checksums and the write-ahead log.
func (db *DB) format() error {
	conn, err := db.Conn(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driverConn any) error {
		raw := driverConn.(driver.Conn).Raw()
		if err := raw.EnableChecksums("main"); err != nil {
			return err
		}
		return raw.Exec("PRAGMA journal_mode=WAL")
	})
}

func (m migration) run(tx *sql.Tx, schema fs.FS) error {
	script, err := fs.ReadFile(schema, m.file)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(string(script)); err != nil {
		return err
	}
	_, err = tx.Exec("PRAGMA user_version=" + strconv.Itoa(m.number))
	return err
}

func listMigrations(schema fs.FS) (steps []migration, latest int, err error) {
	files, err := fs.Glob(schema, "migrations/*.sql")
	if err != nil {
		return nil, 0, err
	}
	for _, file := range files {
		digits, _, _ := strings.Cut(path.Base(file), "_")
		number, err := strconv.Atoi(digits)
		if err != nil || number <= latest {
			return nil, 0, fmt.Errorf("migration %s does not start with a number of its own", file)
		}
		steps, latest = append(steps, migration{number, file}), number
	}
	return steps, latest, nil
}
