package audit

import (
	"database/sql"
	"fmt"
)

// migrations[n] takes the store from version n to n+1. Released steps never change.
var migrations = []string{
	`CREATE TABLE records (
		seq  INTEGER PRIMARY KEY,
		time INTEGER NOT NULL, -- microseconds since 1970
		body TEXT    NOT NULL  -- a Record as JSON
	) STRICT`,
}

func migrate(db *sql.DB) error {
	// The usual case takes no write lock.
	var version int
	if err := db.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil || version == len(migrations) {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	if err := tx.QueryRow(`PRAGMA user_version`).Scan(&version); err != nil {
		return err
	}
	if version < 0 || version > len(migrations) {
		return fmt.Errorf("its format is version %d and this postern knows up to %d, so upgrade postern", version, len(migrations))
	}
	for _, step := range migrations[version:] {
		if _, err := tx.Exec(step); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(migrations))); err != nil {
		return err
	}
	return tx.Commit()
}
