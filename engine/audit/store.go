// Package audit keeps what all postern processes share: the hash-chained trail, the requests that await approval,
// and the locks. Every change to the last two is a record in the first.
//
// What is particular to SQLite is in store.go and schema.go. The other files keep to SQL that PostgreSQL takes too.
package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the store's name in the state folder.
const FileName = "audit.db"

// lockWait bounds the wait for another process's write.
const lockWait = 10 * time.Second

// Store is an open audit trail.
type Store struct {
	path string
	db   *sql.DB

	insert, newest, locks *sql.Stmt

	mu      sync.Mutex // one write at a time, so that a pragma stays with its insert
	syncing bool       // whether commits now wait for the disk
	head    link       // the newest record that this process knows of
	trimmed link       // the head's total, and the time, when retention was last looked at
}

// Open opens the store in the state folder, creating it if need be.
func Open(stateDir, storeURL string) (*Store, error) {
	if storeURL != "" {
		return nil, errors.New("only the store in the state folder is supported; leave out --store")
	}
	s := &Store{path: filepath.Join(stateDir, FileName)}
	if err := s.open(); err != nil {
		if s.db != nil {
			s.db.Close()
		}
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *Store) open() error {
	// SQLite gives its side files the mode of this one. An existing file is left
	// unopened, because closing it would drop this process's locks on it.
	file, err := os.OpenFile(s.path, os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err == nil {
		file.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return err
	}
	options := url.Values{
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(NORMAL)", "secure_delete(ON)"},
		"_txlock": {"immediate"},
	}
	location := url.URL{Path: filepath.ToSlash(s.path), RawQuery: options.Encode()}
	if s.db, err = sql.Open("sqlite", "file:"+location.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	if err := s.useWAL(); err != nil {
		return err
	}
	if err := migrate(s.db, migrations); err != nil {
		return err
	}
	for query, statement := range map[string]**sql.Stmt{insertRecord: &s.insert, selectNewest: &s.newest, selectLocks: &s.locks} {
		if *statement, err = s.db.Prepare(query); err != nil {
			return err
		}
	}
	s.head, err = readHead(s.newest)
	return err
}

// useWAL retries by hand: SQLite does not wait when two processes switch a new
// file's journal mode at once.
func (s *Store) useWAL() error {
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := s.db.Exec(`PRAGMA journal_mode = WAL`)
		fault, ok := errors.AsType[*sqlite.Error](err)
		if !ok || fault.Code()&0xff != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// waitForDisk sets whether commits do. The caller holds mu.
func (s *Store) waitForDisk(durable bool) error {
	if durable == s.syncing {
		return nil
	}
	pragma := `PRAGMA synchronous = NORMAL`
	if durable {
		pragma = `PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`
	}
	_, err := s.db.Exec(pragma)
	if err == nil {
		s.syncing = durable
	}
	return err
}

// emptyLog clears the write-ahead log, where deleted text would otherwise stay until it is overwritten. Writers wait
// meanwhile, so it gives up soon if another process is reading; the text is then no worse off than it was.
func (s *Store) emptyLog() {
	ctx := context.Background()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	_, _ = conn.ExecContext(ctx, `PRAGMA busy_timeout = 100; PRAGMA wal_checkpoint(TRUNCATE)`)
	_, _ = conn.ExecContext(ctx, fmt.Sprint(`PRAGMA busy_timeout = `, lockWait.Milliseconds()))
}

// Close closes the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.insert.Close(), s.newest.Close(), s.locks.Close(), s.db.Close())
}

// explain adds the next step to a fault of the store. It passes nil and a refusal through.
func (s *Store) explain(err error) error {
	if _, refused := errors.AsType[refusal](err); err == nil || refused {
		return err
	}
	return fmt.Errorf("audit store %s: %w; check that its folder is writable and its disk has room, "+
		"or set POSTERN_STATE_DIR to another folder", s.path, err)
}

// refusal is an error in what was asked of the store, rather than in the store.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }
