package audit

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	// answerWait bounds a statement or a transaction, with the wait for a connection.
	answerWait = 6 * time.Second
	// pingWait is for a connection that has been idle, and may have died unnoticed.
	pingWait = time.Second

	connections = 8

	// takeLock takes the store's one lock until the transaction ends. The key spells "postern".
	takeLock = `pg_advisory_xact_lock(31647739056321134)`

	// A replica that froze while it held the lock loses it, before the others give up. Each statement must see what was
	// committed while it waited for the lock. And the server can restart under a running postern, so even a commit
	// that need not be durable must not be taken back: an approval could be used again.
	sessionSettings = `SET idle_in_transaction_session_timeout = '3s'; SET lock_timeout = '5s';
		SET default_transaction_isolation = 'read committed'; SET client_encoding = 'UTF8';
		SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

	// A statement's own snapshot is older than any lock that it takes. That of a query in a volatile function is not.
	postgresSchema = `CREATE TABLE IF NOT EXISTS postern_format (version INTEGER NOT NULL);
		CREATE OR REPLACE FUNCTION locked_head() RETURNS TEXT VOLATILE LANGUAGE plpgsql AS $$ BEGIN
			PERFORM ` + takeLock + `;
			RETURN COALESCE((SELECT hash FROM records ORDER BY seq DESC LIMIT 1), '');
		END $$`
)

// postgres is the store that the replicas of a gateway share.
type postgres struct{ config *pgx.ConnConfig }

// newPostgres repeats no part of a URL that it cannot read, since any part may be the password.
func newPostgres(storeURL string) (*postgres, error) {
	scheme, rest, _ := strings.Cut(strings.TrimSpace(storeURL), "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the store (--store or POSTERN_STORE) must be a URL such as postgres://USER:PASSWORD@HOST/DATABASE; " +
			"for a store in a folder, leave it out and set POSTERN_STATE_DIR")
	}
	// With one of these in the password, its end would be taken for the host or the database, and be shown.
	at := strings.LastIndexByte(rest, '@')
	config, err := pgx.ParseConfig(scheme + "://" + rest)
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the store's URL names cannot be read: %w", fault)
	}
	if err != nil || at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the store's URL (--store or POSTERN_STORE) cannot be read, and is not shown as it may hold a password; " +
			"check its port and parameters, and percent-encode any of @ / ? # % in a password or a value, as in %40 for @")
	}
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "postern")
	return &postgres{config}, nil
}

func (p *postgres) connect() (calls, scans *sql.DB, err error) {
	pool := func(size int) *sql.DB {
		db := stdlib.OpenDB(*p.config, stdlib.OptionAfterConnect(prepareSession), stdlib.OptionShouldPing(isDead))
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		db.SetConnMaxLifetime(10 * time.Minute) // so that a name that has moved to another server is followed
		return db
	}
	return pool(connections), pool(scanners), nil
}

func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
		return refuse("the store's database has the encoding %s, which cannot hold every command; create one with ENCODING 'UTF8'", encoding)
	}
	_, err := conn.Exec(ctx, sessionSettings)
	return err
}

// isDead pings in the driver's place, which would spend all of a statement's time on it. The driver's own ping then
// fails at once, and the pool takes another connection.
func isDead(ctx context.Context, idle stdlib.ShouldPingParams) bool {
	if idle.IdleDuration < pingWait {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, pingWait)
	defer cancel()
	return idle.Conn.Ping(ctx) != nil
}

func (*postgres) limit() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), answerWait)
	_ = cancel // rows are read after the statement has returned, so the deadline alone ends it
	return ctx
}

func (p *postgres) explain(err error) error {
	remedy := "check the URL, and that its user may create and write tables in that database"
	if p.transient(err) {
		remedy = "check that PostgreSQL is running and can be reached, then try again"
	}
	return fmt.Errorf("audit store postgres://%s@%s/%s: %w; %s",
		p.config.User, net.JoinHostPort(p.config.Host, strconv.Itoa(int(p.config.Port))), p.config.Database, err, remedy)
}

func (*postgres) transient(err error) bool {
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The connection failed; the server is starting, stopping or full; or one of the session's timeouts passed.
		return strings.HasPrefix(fault.Code, "08") || strings.HasPrefix(fault.Code, "57") ||
			slices.Contains([]string{"53300", "55P03", "25P03"}, fault.Code)
	}
	_, network := errors.AsType[net.Error](err)
	return network || slices.ContainsFunc([]error{io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed, sql.ErrTxDone},
		func(cause error) bool { return errors.Is(err, cause) })
}

func (*postgres) version(q querier) (version int, err error) {
	var made bool
	err = q.QueryRow(`SELECT EXISTS (SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'postern_format')`).Scan(&made)
	if made {
		err = q.QueryRow(`SELECT version FROM postern_format`).Scan(&version)
	}
	return version, err
}

func (*postgres) upgrade(tx querier, steps string, version int) error {
	steps = strings.NewReplacer(" INTEGER", " BIGINT", " BLOB", " BYTEA", ") STRICT", ")").Replace(steps)
	_, err := tx.Exec(fmt.Sprintf(`%s; %s; DELETE FROM postern_format; INSERT INTO postern_format VALUES (%d)`, steps, postgresSchema, version))
	return err
}

func (*postgres) exclude(tx querier) error {
	_, err := tx.Exec(`SELECT ` + takeLock)
	return err
}

func (*postgres) insert(q querier, previous string, rows []row) (bool, error) {
	var seqs, times, totals []int64
	var kinds, hashes, bodies []string
	for _, r := range rows {
		seqs, times, totals = append(seqs, r.seq), append(times, r.time), append(totals, r.total)
		kinds, hashes, bodies = append(kinds, r.kind), append(hashes, r.hash), append(bodies, string(r.body))
	}
	return affected(q.Exec(`INSERT INTO records (seq, time, total, kind, hash, body)
		SELECT * FROM unnest($1::BIGINT[], $2::BIGINT[], $3::BIGINT[], $4::TEXT[], $5::TEXT[], $6::TEXT[]) WHERE $7 = (SELECT locked_head())`,
		seqs, times, totals, kinds, hashes, bodies, previous))
}

// sync has nothing to do, since every commit waits for the server's disk.
func (*postgres) sync() error { return nil }

// scrub can do nothing: the server's log and backups are its own.
func (*postgres) scrub(querier) {}

func (*postgres) release() error { return nil }
