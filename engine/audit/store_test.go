package audit

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	store, err := Open(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func all(t *testing.T, store *Store) (records []Record) {
	t.Helper()
	for record, err := range store.Records(t.Context(), Filter{}, 0) {
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, record)
	}
	return records
}

func TestRecordsComeBackWholeAndPrivate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	at := time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)
	want := []Record{
		{Seq: 1, Time: at, Call: "a", Caller: "me", Tool: "exec", Redacted: true, Decision: &Decision{
			Arguments: []byte(`{"command":"ls"}`),
			Verdicts:  []Verdict{{Server: "web-1", Verdict: "allow", Effect: "read"}},
		}},
		{Seq: 2, Time: at, Call: "a", Outcomes: []Outcome{{Server: "web-1", Status: "failed", ExitCode: 7}}},
	}
	store := open(t, dir)
	for _, record := range want {
		if err := store.Append(record, false); err != nil {
			t.Fatal(err)
		}
	}
	got := all(t, open(t, dir))
	for i := range got {
		got[i].Hash = ""
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(filepath.Join(dir, FileName+suffix)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s%s: %v, %v; want mode 0600", FileName, suffix, info, err)
		}
	}
}

func TestOnlyDurableRecordsWaitForTheDisk(t *testing.T) {
	const normal, full = 1, 2
	store := open(t, t.TempDir())
	for _, durable := range []bool{false, true, true, false} {
		if err := store.Append(Record{}, durable); err != nil {
			t.Fatal(err)
		}
		var got int
		if err := store.db.QueryRow(`PRAGMA synchronous`).Scan(&got); err != nil {
			t.Fatal(err)
		}
		if want := map[bool]int{false: normal, true: full}[durable]; got != want {
			t.Errorf("durable %v: synchronous = %d, want %d", durable, got, want)
		}
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	dir := t.TempDir()
	if _, err := open(t, dir).db.Exec(`PRAGMA user_version = 99`); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir, ""); err == nil || !strings.Contains(err.Error(), "upgrade postern") {
		t.Errorf("got %v, want advice to upgrade", err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture copies the store that version 1 wrote. Never write that file anew: later versions must open it as it is.
func fixture(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	return open(t, dir)
}

func checkFixture(t *testing.T, store *Store) {
	t.Helper()
	saved, err := os.ReadFile("testdata/v1/head")
	must(t, err)
	head, err := ParseHead(string(saved))
	must(t, err)
	must(t, store.Append(Record{Time: time.Now()}, false))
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

func TestAVersionOneStoreOpens(t *testing.T) { checkFixture(t, fixture(t)) }

func TestMigrationsApplyOnceAndAllOrNone(t *testing.T) {
	store := fixture(t)
	next := append(slices.Clone(migrations), `ALTER TABLE records ADD COLUMN note TEXT`)
	if err := migrate(store.db, append(slices.Clone(next), `ALTER TABLE missing ADD COLUMN note TEXT`)); err == nil {
		t.Fatal("a broken step passed")
	}
	// Adding the column would fail if the broken run had left it, or if a step ran twice.
	must(t, migrate(store.db, next))
	must(t, migrate(store.db, next))
	_, err := store.db.Exec(`SELECT note FROM records`)
	must(t, err)
	checkFixture(t, store)
}
