package audit

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// fixture opens a copy of the store that a version wrote. Never write one anew: later versions must open it as it is.
func fixture(t *testing.T, version string) *Store {
	t.Helper()
	dir := t.TempDir()
	if url := schemaFor(t, os.Getenv(postgresVariable), dir); url == "" {
		must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", version))))
	} else if version == "v1" {
		t.Skip("version 1 was for SQLite alone")
	} else {
		dump, err := os.ReadFile(filepath.Join("testdata", version, "postgres.sql"))
		must(t, err)
		runSQL(t, url, string(dump))
	}
	return open(t, dir)
}

func checkFixture(t *testing.T, store *Store, version string) {
	t.Helper()
	saved, err := os.ReadFile(filepath.Join("testdata", version, "head"))
	must(t, err)
	head, err := ParseHead(string(saved))
	must(t, err)
	must(t, store.Append(Record{Time: time.Now()}))
	_, err = store.Verify(t.Context(), head)
	must(t, err)
	kinds := map[string]Record{}
	for _, record := range all(t, store) {
		kinds[record.Kind()] = record
	}
	locks, err := store.Locks(epoch)
	must(t, err)
	request, err := store.Pending("k3x7q2mb", epoch)
	must(t, err)
	if len(kinds) != 5 || kinds[KindDecision].Decision.Judged.Command != "rm -rf build" || len(locks) != 1 || request.Prompt == "" {
		t.Errorf("got %+v, %+v, %+v", kinds, locks, request)
	}
}

func layout(t *testing.T, store *Store) []string {
	t.Helper()
	query := `SELECT t.name || ' ' || c.name || ' ' || c.type FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1`
	if os.Getenv(postgresVariable) != "" {
		query = `SELECT table_name || ' ' || column_name || ' ' || data_type FROM information_schema.columns
			WHERE table_schema = current_schema() ORDER BY 1`
	}
	columns, err := column(store.db.Query(query))
	must(t, err)
	return columns
}

func TestTheStoreOfEachVersionOpens(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"v1", "v2"} {
		t.Run(version, func(t *testing.T) {
			store := fixture(t, version)
			checkFixture(t, store, version)
			if got, want := layout(t, store), layout(t, open(t, t.TempDir())); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("it has %q, but a new store has %q; add a migration rather than change one", got, want)
			}
		})
	}
}

func TestVersionTwoKeepsWhatReplicasShare(t *testing.T) {
	t.Parallel()
	store := fixture(t, "v2")
	jobs, err := store.FindJob("u-1", "j4f7qzk2ma", epoch)
	must(t, err)
	claims, err := store.Claims("claim", "", epoch)
	must(t, err)
	note, _, err := store.Note("session", epoch)
	if must(t, err); len(jobs) != 1 || jobs[0].Label != "make all" || len(claims) != 1 || claims[0].Runner != "replica" || string(note) != "\x00\xff" {
		t.Errorf("got %+v, %+v, %q", jobs, claims, note)
	}
}

func TestMigrationsApplyOnceAndAllOrNone(t *testing.T) {
	t.Parallel()
	store := fixture(t, "v2")
	next := append(slices.Clone(migrations), `ALTER TABLE records ADD COLUMN note TEXT`)
	if err := store.migrate(append(slices.Clone(next), `ALTER TABLE missing ADD COLUMN note TEXT`)); err == nil {
		t.Fatal("a broken step passed")
	}
	// Adding the column would fail if the broken run had left it, or if a step ran twice.
	must(t, store.migrate(next))
	must(t, store.migrate(next))
	_, err := store.db.Exec(`SELECT note FROM records`)
	must(t, err)
	checkFixture(t, store, "v2")
}
