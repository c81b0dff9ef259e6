package audit

import (
	"context"
	"database/sql/driver"
	"errors"
)

// preparingConnector makes connections to SQLite that parse each statement once, as pgx does by itself.
type preparingConnector struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// preparingConn hides the driver's checks of its health, so the pool keeps it until it is closed.
type preparingConn struct {
	sqliteConn
	prepared map[string]sqliteStatement
}

func (c preparingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return preparingConn{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

func (c preparingConn) statement(query string) (sqliteStatement, error) {
	if c.prepared[query] == nil {
		statement, err := c.Prepare(query)
		if err != nil {
			return nil, err
		}
		c.prepared[query] = statement.(sqliteStatement)
	}
	return c.prepared[query], nil
}

func (c preparingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c preparingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

func (c preparingConn) Close() (err error) {
	for _, statement := range c.prepared {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}
