package store

import (
	"database/sql"
)

// Statement is one SQL statement with its arguments.
type Statement struct {
	Text      string
	Arguments []any
}

// SQL makes a Statement.
func SQL(text string, arguments ...any) Statement { return Statement{text, arguments} }

// prepared parses a text once, since that costs more than running it. All are
// kept until Close, so data belongs in arguments and never in the text.
func (db *DB) prepared(text string) (*sql.Stmt, error) {
	kept, found := db.statements.Load(text)
	if !found {
		fresh, err := db.Prepare(text) //nolint:sqlclosecheck // closing the database closes it
		if err != nil {
			return nil, Explain(err)
		}
		if kept, found = db.statements.LoadOrStore(text, fresh); found {
			_ = fresh.Close()
		}
	}
	statement, _ := kept.(*sql.Stmt)
	return statement, nil
}

// Exec runs one statement, or several that take no arguments, and explains a failure.
func (db *DB) Exec(text string, arguments ...any) (sql.Result, error) {
	if len(arguments) == 0 {
		result, err := db.DB.Exec(text)
		return result, Explain(err)
	}
	statement, err := db.prepared(text)
	if err != nil {
		return nil, err
	}
	result, err := statement.Exec(arguments...)
	return result, Explain(err)
}

// ExecAll is a Tx that runs statements in order.
func (db *DB) ExecAll(statements ...Statement) (err error) {
	// The transaction will hold the one connection, so all are prepared first.
	parsed := make([]*sql.Stmt, len(statements))
	for i, statement := range statements {
		if parsed[i], err = db.prepared(statement.Text); err != nil {
			return err
		}
	}
	return db.Tx(func(tx *sql.Tx) error {
		for i, statement := range statements {
			if _, err := tx.Stmt(parsed[i]).Exec(statement.Arguments...); err != nil {
				return err
			}
		}
		return nil
	})
}
