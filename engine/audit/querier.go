package audit

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"strings"
)

// querier runs statements on a pool or in a transaction, within the dialect's time limit.
type querier struct {
	on interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
		QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
	}
	limit         func() context.Context
	inTransaction bool
}

func (q querier) Exec(query string, args ...any) (sql.Result, error) {
	return q.on.ExecContext(q.limit(), query, storable(args)...)
}

func (q querier) Query(query string, args ...any) (*sql.Rows, error) {
	return q.on.QueryContext(q.limit(), query, storable(args)...)
}

func (q querier) QueryRow(query string, args ...any) *sql.Row {
	return q.on.QueryRowContext(q.limit(), query, storable(args)...)
}

// storable replaces what PostgreSQL refuses in text. So a text that must stay distinct from all others is stored as
// its digest.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
		}
	}
	return args
}

const replacement = "\uFFFD"

// digest stands for a text of any length and content in an indexed column.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func affected(outcome sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := outcome.RowsAffected()
	return rows > 0, err
}

func column(rows *sql.Rows, err error) (values []string, _ error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var value string
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// decoded reads a column of JSON.
func decoded[T any](rows *sql.Rows, err error) ([]T, error) {
	bodies, err := column(rows, err)
	values := make([]T, len(bodies))
	for i := 0; i < len(bodies) && err == nil; i++ {
		err = json.Unmarshal([]byte(bodies[i]), &values[i])
	}
	return values, err
}
