// Package audit keeps what all postern processes share: the hash-chained trail, the requests that await approval,
// the locks, and what the replicas of a gateway must know of each other. Every change to a request or a lock is a
// record in the trail.
//
// What is particular to a database is in sqlite.go and postgres.go. The other files keep to SQL that both take.
package audit

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// dialect is all that differs between the databases.
type dialect interface {
	// connect returns the pool for the work of calls, and one for long reads, which must not hold that up.
	connect() (calls, scans *sql.DB, err error)
	// limit gives the context of a statement or a transaction.
	limit() context.Context
	// explain names the store, and adds the next step to its fault.
	explain(err error) error
	// transient reports whether a fault may pass if the work is tried again.
	transient(err error) bool

	version(q querier) (int, error)
	// upgrade applies the steps of a migration, which are written for SQLite, and notes the new version.
	upgrade(tx querier, steps string, version int) error

	// exclude keeps all other transactions and inserts of records waiting until this transaction ends.
	exclude(tx querier) error
	// insert adds all the rows if the newest record has the previous hash, or else none. Outside a transaction it
	// may decline for reasons of its own.
	insert(q querier, previous string, rows []row) (added bool, err error)
	// sync returns when all that was committed before is on disk. One call runs at a time.
	sync() error
	// scrub removes the remains of deleted text, as far as it can.
	scrub(db querier)
	// release frees what connect took beside the pools.
	release() error
}

// Store is an open audit trail. It is safe for concurrent use.
type Store struct {
	dialect     dialect
	pool, scans *sql.DB
	db          querier // on pool

	appends  *group[*entry]
	syncs    *group[struct{}]
	lookUps  *group[*lockLookUp]
	head     atomic.Pointer[link] // the newest record that this process knows of, which is only a good guess
	pruneMu  sync.Mutex
	lastLook link // the head's total, and the time, when retention was last looked at

	faultLog atomic.Pointer[slog.Logger] // see Conceal
	logging  rate.Sometimes
}

// Open opens the PostgreSQL database at storeURL, or if that is empty the SQLite file in the state folder.
// It makes or migrates the tables if need be.
func Open(stateDir, storeURL string) (*Store, error) {
	s := &Store{dialect: newSQLite(stateDir), logging: rate.Sometimes{Interval: time.Second}}
	var err error
	if storeURL != "" {
		if s.dialect, err = newPostgres(storeURL); err != nil {
			return nil, err
		}
	}
	if s.pool, s.scans, err = s.dialect.connect(); err != nil {
		return nil, s.explain(err)
	}
	s.db = querier{on: s.pool, limit: s.dialect.limit}
	s.appends = newGroup(s.appendAll)
	s.syncs = newGroup(func([]struct{}) error { return s.dialect.sync() })
	s.lookUps = newGroup(s.lookUpLocks)

	var head link
	if err = s.migrate(migrations); err == nil {
		head, err = readHead(s.db)
	}
	if err != nil {
		s.Close()
		return nil, s.explain(err)
	}
	s.head.Store(&head)
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error {
	return errors.Join(s.dialect.release(), s.scans.Close(), s.pool.Close())
}

// transact runs work while no other process can write a record or run a transaction, and commits it.
func (s *Store) transact(work func(tx querier) error) error {
	ctx := s.dialect.limit()
	begun, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer begun.Rollback() //nolint:errcheck // does nothing after Commit
	tx := querier{on: begun, limit: func() context.Context { return ctx }, inTransaction: true}
	if err := s.dialect.exclude(tx); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	return begun.Commit()
}

const (
	// retryFor rides out a quick restart of the database, and yet refuses a call soon if it stays down.
	retryFor   = 2 * time.Second
	retryEvery = 100 * time.Millisecond
)

// retry repeats work that is safe to repeat while its fault may pass: at least once, however long the first try took.
func (s *Store) retry(work func() error) error {
	deadline := time.Now().Add(retryFor)
	for pause := time.Duration(0); ; pause = retryEvery {
		err := work()
		if err == nil || !s.dialect.transient(err) || pause > 0 && time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// explain adds the next step to a fault of the store. It passes nil, a refusal and a broken trail through.
func (s *Store) explain(err error) error {
	_, refused := errors.AsType[refusal](err)
	if _, damaged := errors.AsType[*Broken](err); err == nil || refused || damaged {
		return err
	}
	err = s.dialect.explain(err)
	log := s.faultLog.Load()
	if log == nil {
		return err
	}
	s.logging.Do(func() { log.Error(err.Error()) })
	return ErrUnavailable
}

// ErrUnavailable stands for every fault of a store after Conceal.
var ErrUnavailable = errors.New("the gateway cannot use its store; try again shortly. Its log has the cause")

// Conceal is for a gateway, whose callers must not learn where its files or its database are. From now on the store's
// faults go to the log, one a second at most, and its methods return ErrUnavailable.
func (s *Store) Conceal(log *slog.Logger) { s.faultLog.Store(log) }

// refusal is an error in what was asked of the store, rather than in the store.
type refusal struct{ error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }
