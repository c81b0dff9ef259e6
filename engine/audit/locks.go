package audit

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
)

const selectLocks = `SELECT body FROM locks WHERE expires > $1 ORDER BY expires DESC, id`

// Lock stops changes on some servers, or all that one user does.
type Lock struct {
	ID       string    `json:"id"`
	Selector string    `json:"selector,omitempty"` // empty for every server
	Servers  []string  `json:"servers,omitempty"`  // what the selector named when the lock was set
	User     string    `json:"user,omitempty"`     // if set, the lock is on this user and not on servers
	Reason   string    `json:"reason,omitempty"`
	By       string    `json:"by"`
	Until    time.Time `json:"until,omitzero"`   // zero: until it is lifted
	Lifted   bool      `json:"lifted,omitempty"` // in the record of an unlock
}

// NewID returns an id for a lock or a request that is easy to type. Knowing one gives no power.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Lock puts a lock in force.
func (s *Store) Lock(lock Lock, now time.Time) error {
	expires := int64(math.MaxInt64)
	if !lock.Until.IsZero() {
		expires = lock.Until.UnixMicro()
	}
	body, err := encode(lock)
	if err != nil {
		return s.explain(err)
	}
	return s.change(func(tx *sql.Tx) ([]Record, error) {
		if _, err := tx.Exec(`DELETE FROM locks WHERE expires <= $1`, now.UnixMicro()); err != nil {
			return nil, err
		}
		_, err := tx.Exec(`INSERT INTO locks (id, expires, body) VALUES ($1, $2, $3)`, lock.ID, expires, string(body))
		return []Record{{Time: now, Caller: lock.By, Lock: &lock}}, err
	})
}

// Locks returns the locks in force, the longest first.
func (s *Store) Locks(now time.Time) ([]Lock, error) {
	locks, err := readLocks(s.locks, now)
	return locks, s.explain(err)
}

func readLocks(query *sql.Stmt, now time.Time) ([]Lock, error) {
	bodies, err := column(query.Query(now.UnixMicro()))
	locks := make([]Lock, len(bodies))
	for i := 0; i < len(bodies) && err == nil; i++ {
		err = json.Unmarshal([]byte(bodies[i]), &locks[i])
	}
	return locks, err
}

// Unlock lifts the locks with the given id or selector, or all of them if that is empty, and returns them.
func (s *Store) Unlock(which, by string, now time.Time) (lifted []Lock, err error) {
	err = s.change(func(tx *sql.Tx) (records []Record, err error) {
		if lifted, err = readLocks(tx.Stmt(s.locks), now); err != nil {
			return nil, err
		}
		lifted = slices.DeleteFunc(lifted, func(lock Lock) bool { return !is(which, lock.ID) && !is(which, lock.Selector) })
		for _, lock := range lifted {
			if _, err := tx.Exec(`DELETE FROM locks WHERE id = $1`, lock.ID); err != nil {
				return nil, err
			}
			lock.Lifted = true
			records = append(records, Record{Time: now, Caller: by, Lock: &lock})
		}
		return records, nil
	})
	return lifted, err
}
