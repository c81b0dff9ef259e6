package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the store's name in the state folder.
const FileName = "audit.db"

// lockWait bounds the wait for another process's write.
const lockWait = 10 * time.Second

// sqliteFile is the store in the state folder. Its commits never wait for the disk. Those who must, sync the
// write-ahead log afterwards, which is all that `synchronous = FULL` would add, but keeps no other writer waiting.
type sqliteFile struct {
	path      string
	log       *os.File
	syncFault error
}

func newSQLite(stateDir string) *sqliteFile {
	return &sqliteFile{path: filepath.Join(stateDir, FileName)}
}

func (f *sqliteFile) connect() (calls, scans *sql.DB, err error) {
	// SQLite gives its side files the mode of this one. An existing file is left
	// unopened, because closing it would drop this process's locks on it.
	file, err := os.OpenFile(f.path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return nil, nil, err
	}
	options := url.Values{
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(NORMAL)", "fullfsync(ON)", "secure_delete(ON)"},
		"_txlock": {"immediate"},
	}
	location := url.URL{Path: filepath.ToSlash(f.path), RawQuery: options.Encode()}
	connector, err := sqlite.NewConnector("file:" + location.String())
	if err != nil {
		return nil, nil, err
	}
	// With a second connection, this process's writers would wait for each other by sleeping.
	calls = sql.OpenDB(preparingConnector{connector})
	calls.SetMaxOpenConns(1)
	if err = useWAL(calls); err == nil {
		// Reading makes the log. It stays the same file for as long as that connection is open, and has no locks to drop.
		_, err = calls.Exec(`PRAGMA schema_version`)
	}
	if err == nil {
		f.log, err = openLog(f.path)
	}
	if err != nil {
		calls.Close()
		return nil, nil, err
	}
	scans = sql.OpenDB(connector)
	scans.SetMaxOpenConns(scanners)
	scans.SetMaxIdleConns(scanners)
	return calls, scans, nil
}

// openLog follows links as SQLite does.
func openLog(path string) (*os.File, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	return os.OpenFile(path+"-wal", os.O_RDWR, 0)
}

// useWAL retries by hand: SQLite does not wait when two processes switch a new
// file's journal mode at once.
func useWAL(db *sql.DB) error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.Exec(`PRAGMA journal_mode = WAL`)
		fault, ok := errors.AsType[*sqlite.Error](err)
		if !ok || fault.Code()&0xff != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// limit has no deadline, which would cost a goroutine for each statement. lockWait bounds the only wait.
func (*sqliteFile) limit() context.Context { return context.Background() }

func (f *sqliteFile) explain(err error) error {
	return fmt.Errorf("audit store %s: %w; check that its folder is writable and its disk has room, "+
		"or set POSTERN_STATE_DIR to another folder", f.path, err)
}

func (*sqliteFile) transient(error) bool { return false }

func (*sqliteFile) version(q querier) (version int, err error) {
	err = q.QueryRow(`PRAGMA user_version`).Scan(&version)
	return version, err
}

func (*sqliteFile) upgrade(tx querier, steps string, version int) error {
	_, err := tx.Exec(fmt.Sprintf(`%s; PRAGMA user_version = %d`, steps, version))
	return err
}

// exclude has nothing to do, since every transaction begins by taking the write lock.
func (*sqliteFile) exclude(querier) error { return nil }

func (*sqliteFile) insert(q querier, previous string, rows []row) (added bool, err error) {
	if len(rows) > 1 && !q.inTransaction {
		return false, nil
	}
	for _, r := range rows {
		// A row with no hash is ignored. INSERT ... SELECT would be plainer, but goes through a temporary table.
		added, err = affected(q.Exec(`INSERT OR IGNORE INTO records (seq, time, total, kind, hash, body) VALUES ($1, $2, $3, $4,
			CASE $7 WHEN COALESCE((SELECT hash FROM records ORDER BY seq DESC LIMIT 1), '') THEN $5 END, $6)`,
			r.seq, r.time, r.total, r.kind, r.hash, string(r.body), previous))
		if previous = r.hash; !added {
			break
		}
	}
	return added, err
}

// sync fails for good once it has failed: the system may have dropped the pages, and would not report them again.
func (f *sqliteFile) sync() error {
	if f.syncFault == nil {
		if err := syncData(f.log); err != nil {
			f.syncFault = fmt.Errorf("%w, so no change can be recorded until postern is restarted", err)
		}
	}
	return f.syncFault
}

// scrub clears the write-ahead log, where deleted text would otherwise stay until it is overwritten. Writers wait
// meanwhile, so it gives up soon if another process is reading; the text is then no worse off than it was.
func (*sqliteFile) scrub(db querier) {
	restore := fmt.Sprint(`PRAGMA busy_timeout = `, lockWait.Milliseconds())
	if _, err := db.Exec(`PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE); ` + restore); err != nil {
		_, _ = db.Exec(restore) // which only sets a number
	}
}

func (f *sqliteFile) release() error { return f.log.Close() }
