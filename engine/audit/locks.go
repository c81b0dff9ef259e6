package audit

import (
	"cmp"
	"crypto/rand"
	"math"
	"slices"
	"strings"
	"time"
)

// Lock stops changes on some servers, or all that one user does.
type Lock struct {
	ID       string    `json:"id"`
	Selector string    `json:"selector,omitempty"` // empty for every server
	Servers  []string  `json:"servers,omitempty"`  // what the selector named when the lock was set
	User     string    `json:"user,omitempty"`     // if set, the lock is on this user and not on servers
	Subjects []string  `json:"subjects,omitempty"` // who went by User when the lock was set
	Reason   string    `json:"reason,omitempty"`
	By       string    `json:"by"`
	Until    time.Time `json:"until,omitzero"`   // zero: until it is lifted
	Lifted   bool      `json:"lifted,omitempty"` // in the record of an unlock
}

func (l Lock) expires() int64 {
	if l.Until.IsZero() {
		return math.MaxInt64
	}
	return l.Until.UnixMicro()
}

// Leaves reports whether a job is the locked user's, and goes on because its host keeps it.
func (l Lock) Leaves(job Job) bool {
	theirs := job.Owner == l.User || strings.EqualFold(job.Caller, l.User) || slices.Contains(l.Subjects, job.Owner)
	return l.User != "" && theirs && job.Lease.IsZero()
}

// NewID returns an id for a lock or a request that is easy to type. Knowing one gives no power.
func NewID() string { return strings.ToLower(rand.Text()[:8]) }

// Lock puts a lock in force.
func (s *Store) Lock(lock Lock, now time.Time) error {
	body, err := encode(lock)
	if err != nil {
		return s.explain(err)
	}
	return s.change(func(tx querier) ([]Record, error) {
		if _, err := tx.Exec(`DELETE FROM locks WHERE expires <= $1`, now.UnixMicro()); err != nil {
			return nil, err
		}
		for _, name := range append([]string{lock.User}, lock.Subjects...) {
			if err := dropNotesOf(tx, name); err != nil {
				return nil, err
			}
		}
		_, err := tx.Exec(`INSERT INTO locks (id, expires, body) VALUES ($1, $2, $3)`, lock.ID, lock.expires(), string(body))
		return []Record{{Time: now, Caller: lock.By, Lock: &lock}}, err
	})
}

type lockLookUp struct {
	now   time.Time
	found []Lock
}

// Locks returns the locks in force, the longest first. It sees every lock that was set before it was called.
func (s *Store) Locks(now time.Time) ([]Lock, error) {
	lookUp := lockLookUp{now: now}
	err := s.lookUps.do(&lookUp)
	return lookUp.found, s.explain(err)
}

func (s *Store) lookUpLocks(lookUps []*lockLookUp) error {
	earliest := slices.MinFunc(lookUps, func(a, b *lockLookUp) int { return a.now.Compare(b.now) }).now
	return s.retry(func() error {
		locks, err := readLocks(s.db, earliest)
		for _, lookUp := range lookUps {
			lookUp.found = slices.DeleteFunc(slices.Clone(locks), func(lock Lock) bool { return lock.expires() <= lookUp.now.UnixMicro() })
		}
		return err
	})
}

func readLocks(q querier, now time.Time) ([]Lock, error) {
	// Sorting here spares SQLite setting up a sorter, mostly for no rows.
	locks, err := decoded[Lock](q.Query(`SELECT body FROM locks WHERE expires > $1`, now.UnixMicro()))
	slices.SortFunc(locks, func(a, b Lock) int { return cmp.Or(cmp.Compare(b.expires(), a.expires()), cmp.Compare(a.ID, b.ID)) })
	return locks, err
}

func (l Lock) isNamed(which string) bool {
	if l.User != "" {
		return strings.EqualFold(which, l.ID) // so that ending a freeze lets nobody back in
	}
	return is(which, l.ID) || is(which, l.Selector)
}

// Unlock lifts the locks with the given id or selector, or all those on servers if that is empty, and returns them.
func (s *Store) Unlock(which, by string, now time.Time) (lifted []Lock, err error) {
	err = s.change(func(tx querier) (records []Record, err error) {
		if lifted, err = readLocks(tx, now); err != nil {
			return nil, err
		}
		lifted = slices.DeleteFunc(lifted, func(lock Lock) bool { return !lock.isNamed(which) })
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
