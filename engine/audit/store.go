// Package audit keeps the trail of decisions and outcomes in a SQLite file that
// any number of postern processes share.
package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"postern/engine/redact"
)

// FileName is the store's name in the state folder.
const FileName = "audit.db"

// lockWait bounds the wait for another process's write.
const lockWait = 10 * time.Second

// Store is an open audit trail.
type Store struct {
	path string
	db   *sql.DB

	mu      sync.Mutex // one write at a time, so that a pragma stays with its insert
	insert  *sql.Stmt
	syncing bool // whether commits now wait for the disk
}

// Open opens the trail in the state folder, creating it if need be.
func Open(stateDir string) (*Store, error) {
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
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(NORMAL)"},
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
	if err := migrate(s.db); err != nil {
		return err
	}
	s.insert, err = s.db.Prepare(`INSERT INTO records (time, body) VALUES (?, ?)`)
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

// Append stores a record, which then survives the end of this process. With
// durable it waits for the disk, and so survives the end of the machine too.
func (s *Store) Append(record Record, durable bool) error {
	body, err := json.Marshal(record)
	if err != nil {
		return s.explain(err)
	}
	body, _ = redact.JSON(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	if durable != s.syncing {
		pragma := `PRAGMA synchronous = NORMAL`
		if durable {
			pragma = `PRAGMA synchronous = FULL; PRAGMA fullfsync = ON`
		}
		if _, err := s.db.Exec(pragma); err != nil {
			return s.explain(err)
		}
		s.syncing = durable
	}
	if _, err := s.insert.Exec(record.Time.UnixMicro(), string(body)); err != nil {
		return s.explain(err)
	}
	return nil
}

// Records yields the trail, oldest first. The loop's body must not use the store.
func (s *Store) Records(ctx context.Context) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		rows, err := s.db.QueryContext(ctx, `SELECT seq, body FROM records ORDER BY seq`)
		if err != nil {
			yield(Record{}, s.explain(err))
			return
		}
		defer rows.Close()
		for rows.Next() {
			var record Record
			var body []byte
			err := rows.Scan(&record.Seq, &body)
			if err == nil {
				err = json.Unmarshal(body, &record)
			}
			if !yield(record, err) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(Record{}, s.explain(err))
		}
	}
}

// Close closes the store.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Join(s.insert.Close(), s.db.Close())
}

func (s *Store) explain(err error) error {
	return fmt.Errorf("audit store %s: %w; check that its folder is writable and its disk has room, "+
		"or set POSTERN_STATE_DIR to another folder", s.path, err)
}
