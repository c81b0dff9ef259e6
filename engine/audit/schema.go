package audit

import (
	"fmt"
	"strings"
)

// migrations[n] takes the store from version n to n+1. Released steps never change. Times are microseconds since 1970.
var migrations = []string{
	`CREATE TABLE records (
		seq   INTEGER PRIMARY KEY,
		time  INTEGER NOT NULL,
		total INTEGER NOT NULL, -- bytes ever stored, up to and with this record
		kind  TEXT    NOT NULL,
		hash  TEXT    NOT NULL,
		body  TEXT    NOT NULL  -- a Record as JSON
	) STRICT;
	CREATE TABLE requests (
		id       TEXT    PRIMARY KEY,
		binding  TEXT    NOT NULL UNIQUE,
		caller   TEXT    NOT NULL,
		state    TEXT    NOT NULL,
		approver TEXT    NOT NULL,
		expires  INTEGER NOT NULL,
		size     INTEGER NOT NULL,
		body     TEXT    NOT NULL -- a Request as JSON
	) STRICT;
	CREATE TABLE locks (
		id      TEXT    PRIMARY KEY,
		expires INTEGER NOT NULL,
		body    TEXT    NOT NULL -- a Lock as JSON
	) STRICT`,

	`CREATE TABLE claims (
		id       TEXT    PRIMARY KEY,
		call     TEXT    NOT NULL,
		runner   TEXT    NOT NULL,
		listener TEXT    NOT NULL,
		beats    INTEGER NOT NULL,
		expires  INTEGER NOT NULL,
		result   BLOB
	) STRICT;
	CREATE INDEX claims_by_call ON claims (call);
	CREATE INDEX claims_by_runner ON claims (runner);
	CREATE INDEX claims_by_expiry ON claims (expires);
	CREATE TABLE jobs (
		id      TEXT    NOT NULL,
		server  TEXT    NOT NULL,
		owner   TEXT    NOT NULL, -- a digest
		lease   INTEGER NOT NULL, -- 0 if the host keeps the job
		ended   INTEGER NOT NULL,
		stop    INTEGER NOT NULL,
		expires INTEGER NOT NULL,
		body    TEXT    NOT NULL, -- a Job as JSON
		account BLOB,
		PRIMARY KEY (id, server)
	) STRICT;
	CREATE INDEX jobs_by_owner ON jobs (owner, server);
	CREATE TABLE notes (
		id      TEXT    PRIMARY KEY, -- a digest
		owner   TEXT    NOT NULL, -- a digest of each of the user's names
		expires INTEGER NOT NULL,
		body    BLOB    NOT NULL
	) STRICT;
	CREATE INDEX notes_by_expiry ON notes (expires)`,
}

// migrate applies the steps that the store lacks, all or none.
func (s *Store) migrate(steps []string) error {
	// The usual case takes no write lock.
	if version, err := s.dialect.version(s.db); err != nil || version == len(steps) {
		return err
	}
	return s.transact(func(tx querier) error {
		version, err := s.dialect.version(tx)
		if err != nil || version == len(steps) {
			return err
		}
		if version < 0 || version > len(steps) {
			return fmt.Errorf("its format is version %d and this postern knows up to %d, so upgrade postern", version, len(steps))
		}
		return s.dialect.upgrade(tx, strings.Join(steps[version:], ";\n"), len(steps))
	})
}
