package audit

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"postern/engine/redact"
)

const (
	// insertRecord does nothing unless the record follows the newest one.
	insertRecord = `INSERT INTO records (seq, time, total, kind, hash, body) SELECT $1, $2, $3, $4, $5, $6
		WHERE $7 = COALESCE((SELECT hash FROM records ORDER BY seq DESC LIMIT 1), '') ON CONFLICT DO NOTHING`
	selectNewest = `SELECT seq, total, hash FROM records ORDER BY seq DESC LIMIT 1`

	// rowOverhead is about what a row takes beside its body.
	rowOverhead = 100
)

// link is a record's row without its body. The zero value comes before the first record.
type link struct {
	seq, time, total int64
	kind, hash       string
}

// digest is the hash that a row must have if it follows the given one.
func (l link) digest(previous string, body []byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %d %d %d %s\n", previous, l.seq, l.time, l.total, l.kind)
	hash.Write(body)
	return hex.EncodeToString(hash.Sum(nil))
}

func readHead(newest *sql.Stmt) (head link, err error) {
	if err = newest.QueryRow().Scan(&head.seq, &head.total, &head.hash); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return head, err
}

func encode[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte{'\n'}), err
}

// entry is a record as it is stored.
type entry struct {
	time int64
	kind string
	body []byte
}

// seal masks the secrets in a record. Every record passes here.
func seal(record Record) (entry, error) {
	record.Time = record.Time.UTC()
	body, err := encode(record)
	body, masked := redact.JSON(body)
	if masked && !record.Redacted {
		body = append(body[:len(body)-1], `,"redacted":true}`...)
	}
	return entry{record.Time.UnixMicro(), record.Kind(), body}, err
}

// extend adds a record after the head that this process knows, unless another process has moved it.
func (s *Store) extend(insert *sql.Stmt, e entry) (added bool, err error) {
	next := link{seq: s.head.seq + 1, time: e.time, total: s.head.total + int64(len(e.body)) + rowOverhead, kind: e.kind}
	next.hash = next.digest(s.head.hash, e.body)
	added, err = affected(insert.Exec(next.seq, next.time, next.total, next.kind, next.hash, string(e.body), s.head.hash))
	if added {
		s.head = next
	}
	return added, err
}

func affected(outcome sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := outcome.RowsAffected()
	return rows > 0, err
}

// Append stores a record, which then survives the end of this process. With
// durable it waits for the disk, and so survives the end of the machine too.
func (s *Store) Append(record Record, durable bool) error {
	e, err := seal(record)
	if err != nil {
		return s.explain(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.waitForDisk(durable); err != nil {
		return s.explain(err)
	}
	// Mostly no other process has written since this one did, and one statement is enough.
	added, err := s.extend(s.insert, e)
	if err == nil && !added {
		err = s.transact(func(*sql.Tx) ([]Record, error) { return []Record{record}, nil })
	}
	return s.explain(err)
}

// change runs work and appends the records that it returns, all or none, and waits for the disk.
func (s *Store) change(work func(*sql.Tx) ([]Record, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.waitForDisk(true)
	if err == nil {
		err = s.transact(work)
	}
	return s.explain(err)
}

func (s *Store) transact(work func(*sql.Tx) ([]Record, error)) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	records, err := work(tx)
	if err == nil {
		err = s.appendIn(tx, records...)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

func (s *Store) appendIn(tx *sql.Tx, records ...Record) error {
	insert, newest := tx.Stmt(s.insert), tx.Stmt(s.newest)
	for _, record := range records {
		e, err := seal(record)
		if err != nil {
			return err
		}
		for added := false; !added; {
			if s.head, err = readHead(newest); err != nil {
				return err
			}
			if added, err = s.extend(insert, e); err != nil {
				return err
			}
		}
	}
	return nil
}
