//go:build real

package testbed

import (
	"fmt"
	"testing"
)

// StorePassword is the password in a Store's URL.
const StorePassword = "store-pass-7f3k"

// Store is PostgreSQL with an empty database for postern's shared store.
type Store struct {
	*Host
	DatabasePort int
}

// NewStore starts one, in a container that has sshd too.
func NewStore(t testing.TB) *Store {
	t.Helper()
	h := Databases(t)
	s := &Store{h, h.StartPostgres(t)}
	s.SQL(t, "CREATE ROLE postern LOGIN PASSWORD '"+StorePassword+"'; CREATE DATABASE postern OWNER postern;")
	return s
}

// URL is what --store takes, with the port of the database or of a relay to it.
func (*Store) URL(port int) string {
	return fmt.Sprintf("postgres://postern:%s@%s/postern?sslmode=disable", StorePassword, loopback(port))
}

// SQL runs a script as the superuser.
func (s *Store) SQL(t testing.TB, script string) string {
	t.Helper()
	s.Put(t, "script.sql", script)
	return s.Root(t, fmt.Sprintf(`cd /; runuser -u postgres -- /usr/lib/postgresql/*/bin/psql -qAt -p %d -v ON_ERROR_STOP=1 </fixture/script.sql`, s.DatabasePort))
}

// Crash stops the database with no checkpoint, and returns the function that starts it again.
func (s *Store) Crash(t testing.TB) (restart func()) {
	t.Helper()
	const control = `cd /; runuser -u postgres -- /usr/lib/postgresql/*/bin/pg_ctl -D ~postgres/data `
	s.Root(t, control+`stop -m immediate`)
	return func() { s.Root(t, control+`restart -l ~postgres/log`) }
}
