package store

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"time"
)

// List runs a query and reads each row into the fields that columns points at.
func List[T any](db *DB, columns func(*T) []any, query string, arguments ...any) ([]T, error) {
	statement, err := db.prepared(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.Query(arguments...)
	if err != nil {
		return nil, Explain(err)
	}
	defer func() { _ = rows.Close() }()
	list := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(columns(&item)...); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, Explain(rows.Err())
}

// Column is List for a query of one column.
func Column[T any](db *DB, query string, arguments ...any) ([]T, error) {
	return List(db, func(item *T) []any { return []any{item} }, query, arguments...)
}

// ListJSON is List for a query of one column that holds JSON.
func ListJSON[T any](db *DB, query string, arguments ...any) ([]T, error) {
	return List(db, func(item *T) []any { return []any{JSON{item}} }, query, arguments...)
}

// Changed takes the results of an Exec, and reports whether it touched a row.
func Changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// JSON writes a value to a text column, or reads one into the value pointed at.
type JSON struct{ Of any }

// Value implements driver.Valuer.
func (j JSON) Value() (driver.Value, error) {
	text, err := json.Marshal(j.Of)
	return string(text), err
}

// Scan implements sql.Scanner. NULL leaves the value as it is.
func (j JSON) Scan(column any) error {
	var text sql.NullString
	if err := text.Scan(column); err != nil || !text.Valid {
		return err
	}
	return json.Unmarshal([]byte(text.String), j.Of)
}

// Millis reads a column of Unix milliseconds into a time.
type Millis struct{ Into *time.Time }

// Scan implements sql.Scanner.
func (m Millis) Scan(column any) error {
	millis, ok := column.(int64)
	if !ok {
		return fmt.Errorf("a stored time is a %T", column)
	}
	*m.Into = time.UnixMilli(millis)
	return nil
}
