package audit

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"postern/engine/redact"
)

const (
	// rowOverhead is about what a row takes beside its body.
	rowOverhead = 100
	// commitBytes is about the most that one commit takes, so that it ends within the time limit.
	commitBytes = 4 << 20
)

// link is a record's row without its body. The zero value comes before the first record.
type link struct {
	seq, time, total int64
	kind, hash       string
}

// row is a record as it is stored.
type row struct {
	link
	body []byte
}

// digest is the hash that a row must have if it follows the given one.
func (r row) digest(previous string) string {
	header := append(make([]byte, 0, 160), previous...)
	for _, number := range [...]int64{r.seq, r.time, r.total} {
		header = strconv.AppendInt(append(header, ' '), number, 10)
	}
	hash := sha256.New()
	hash.Write(append(append(append(header, ' '), r.kind...), '\n'))
	hash.Write(r.body)
	return hex.EncodeToString(hash.Sum(header[:0]))
}

func readHead(q querier) (head link, err error) {
	err = q.QueryRow(`SELECT seq, total, hash FROM records ORDER BY seq DESC LIMIT 1`).Scan(&head.seq, &head.total, &head.hash)
	if errors.Is(err, sql.ErrNoRows) {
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

// entry is a record on its way into the chain.
type entry struct {
	row
	// sent is the place at which it was last offered. If that commit's answer was lost, it may be there.
	sent   link
	stored bool
}

// seal masks the secrets in a record. Every record passes here.
func seal(record Record) (*entry, error) {
	record.Time = record.Time.UTC()
	body, err := encode(record)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(body) { // the encoder copies raw JSON as it is
		body = bytes.ToValidUTF8(body, []byte(replacement))
	}
	body, masked := redact.JSON(body, record.people()...)
	if masked && !record.Redacted {
		body = append(body[:len(body)-1], `,"redacted":true}`...)
	}
	return &entry{row: row{link{time: record.Time.UnixMicro(), kind: record.Kind()}, body}}, nil
}

// Append stores a record, which then survives the end of this process.
func (s *Store) Append(record Record) error {
	e, err := seal(record)
	if err == nil {
		err = s.submit(e)
	}
	return s.explain(err)
}

// Sync waits for the disk. The records that were stored before then survive the end of the machine too.
func (s *Store) Sync() error { return s.explain(s.syncs.do(struct{}{})) }

// Deliver is Append for the record of something that has happened already, and so cannot be refused.
// While the database is away it keeps trying, until ctx ends.
func (s *Store) Deliver(ctx context.Context, record Record) error {
	e, err := seal(record)
	if err != nil {
		return s.explain(err)
	}
	for err = s.submit(e); err != nil && s.dialect.transient(err) && ctx.Err() == nil; err = s.submit(e) {
		time.Sleep(retryEvery)
	}
	return s.explain(err)
}

func (s *Store) submit(e *entry) error {
	if err := s.appends.do(e); !e.stored {
		return err
	}
	return nil
}

// appendAll stores the entries in as few commits as their size allows.
func (s *Store) appendAll(entries []*entry) error {
	for len(entries) > 0 {
		count, size := 0, 0
		for ; count < len(entries) && size < commitBytes; count++ {
			size += len(entries[count].body)
		}
		if err := s.retry(func() error { return s.commit(entries[:count]) }); err != nil {
			return err
		}
		for _, e := range entries[:count] {
			e.stored = true
		}
		entries = entries[count:]
	}
	return nil
}

func (s *Store) commit(entries []*entry) error {
	// Mostly no other process has written since this one did, and one statement is enough.
	if !slices.ContainsFunc(entries, func(e *entry) bool { return e.sent != link{} }) {
		if added, err := s.extend(s.db, *s.head.Load(), entries); added || err != nil {
			return err
		}
	}
	return s.transact(func(tx querier) error {
		var missing []*entry
		for _, e := range entries {
			if there, err := holds(tx, e.sent); err != nil {
				return err
			} else if !there {
				missing = append(missing, e)
			}
		}
		return s.appendIn(tx, missing)
	})
}

// holds reports whether a commit that gave no answer went through. In a transaction that is final: the commit either
// came before, or will find that the chain has gone on without it.
func holds(tx querier, sent link) (there bool, err error) {
	if sent != (link{}) {
		err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM records WHERE seq = $1 AND hash = $2)`, sent.seq, sent.hash).Scan(&there)
	}
	return there, err
}

// extend adds the entries after head, unless that is no longer the newest record.
func (s *Store) extend(q querier, head link, entries []*entry) (added bool, err error) {
	rows, last := make([]row, len(entries)), head
	for i, e := range entries {
		r := e.row
		r.seq, r.total = last.seq+1, last.total+int64(len(r.body))+rowOverhead
		r.hash = r.digest(last.hash)
		rows[i], last = r, r.link
	}
	added, err = s.dialect.insert(q, head.hash, rows)
	if added {
		s.head.Store(&last)
	}
	for i := 0; i < len(entries) && (added || err != nil); i++ {
		entries[i].sent = rows[i].link
	}
	return added, err
}

func (s *Store) appendIn(tx querier, entries []*entry) error {
	if len(entries) == 0 {
		return nil
	}
	head, err := readHead(tx)
	if err != nil {
		return err
	}
	added, err := s.extend(tx, head, entries)
	if err == nil && !added {
		return errors.New("something other than postern is writing to the table of records")
	}
	return err
}

// change runs work and appends the records that it returns, all or none, and waits for the disk. If the database
// goes away, work is run again; but not if its records show that it went through, or it has none that could.
func (s *Store) change(work func(tx querier) ([]Record, error)) error {
	var entries []*entry
	var doubt error // from a commit of which nothing more can be learnt
	err := s.retry(func() error {
		committing := false
		err := s.transact(func(tx querier) (err error) {
			if len(entries) > 0 {
				if there, err := holds(tx, entries[0].sent); there || err != nil {
					return err
				}
			}
			records, err := work(tx)
			entries = make([]*entry, len(records))
			for i := 0; i < len(records) && err == nil; i++ {
				entries[i], err = seal(records[i])
			}
			if err != nil {
				entries = nil
				return err
			}
			committing = true
			return s.appendIn(tx, entries)
		})
		if committing && len(entries) == 0 {
			doubt, err = err, nil
		}
		return err
	})
	if err = cmp.Or(err, doubt); err == nil {
		err = s.syncs.do(struct{}{})
	}
	return s.explain(err)
}
