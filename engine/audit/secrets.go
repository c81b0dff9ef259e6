package audit

import (
	"crypto/rand"
)

const secretBytes = 32

// Secret returns random bytes that are the same for a name in every process that shares the store, for signing or
// sealing what one replica hands out and another takes back. They never change, so a caller may keep them.
func (s *Store) Secret(name string) (secret []byte, err error) {
	fresh := make([]byte, secretBytes)
	_, _ = rand.Read(fresh) // never fails
	err = s.change(func(tx querier) ([]Record, error) {
		if _, err := tx.Exec(`INSERT INTO secrets (name, value) VALUES ($1, $2) ON CONFLICT DO NOTHING`, name, fresh); err != nil {
			return nil, err
		}
		return nil, tx.QueryRow(`SELECT value FROM secrets WHERE name = $1`, name).Scan(&secret)
	})
	return secret, err
}
