package audit

import (
	"database/sql"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// postgresVariable holds the URL of the database on which TestRealPostgres runs this package's other tests.
const postgresVariable = "AUDIT_TEST_POSTGRES"

// open opens the store that a folder stands for: the file in it, or a schema of its own in PostgreSQL.
func open(t testing.TB, dir string) *Store {
	t.Helper()
	return openURL(t, dir, schemaFor(t, os.Getenv(postgresVariable), dir))
}

func openURL(t testing.TB, dir, url string) *Store {
	t.Helper()
	store, err := Open(dir, url)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

func schemaFor(t testing.TB, url, dir string) string {
	t.Helper()
	if url == "" {
		return ""
	}
	schema := "s" + digest(dir)[:20]
	runSQL(t, url, `SELECT pg_advisory_xact_lock(1); CREATE SCHEMA IF NOT EXISTS `+schema)
	return url + "&search_path=" + schema
}

func runSQL(t testing.TB, url, script string) {
	t.Helper()
	db, err := sql.Open("pgx", url)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(script)
	must(t, err)
}

func onlySQLite(t *testing.T) {
	t.Helper()
	if os.Getenv(postgresVariable) != "" {
		t.Skip("this is about SQLite's files")
	}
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
		if err := store.Append(record); err != nil {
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
	onlySQLite(t)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(filepath.Join(dir, FileName+suffix)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s%s: %v, %v; want mode 0600", FileName, suffix, info, err)
		}
	}
}

// watched is a dialect that calls back before each sync and each insert.
type watched struct {
	dialect
	onSync   func() error
	onInsert func(rows []row)
}

func (w watched) sync() error { return errors.Join(w.onSync(), w.dialect.sync()) }

func (w watched) insert(q querier, previous string, rows []row) (bool, error) {
	w.onInsert(rows)
	return w.dialect.insert(q, previous, rows)
}

func appendDurably(store *Store, record Record) error {
	if err := store.Append(record); err != nil {
		return err
	}
	return store.Sync()
}

func TestOnlyDurableRecordsWaitForTheDiskAndAfterTheirCommit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store, other := open(t, dir), open(t, dir)
	var synced []int
	var fault error
	store.dialect = watched{store.dialect, func() error {
		synced = append(synced, len(all(t, other)))
		return fault
	}, func([]row) {}}
	must(t, errors.Join(store.Append(Record{}), appendDurably(store, Record{}), appendDurably(store, Record{}), store.Append(Record{})))
	must(t, store.Lock(Lock{ID: "a"}, epoch))
	if !slices.Equal(synced, []int{2, 3, 5}) {
		t.Errorf("synced with %v records committed", synced)
	}
	if fault = errors.New("bad disk"); !errors.Is(appendDurably(store, Record{}), fault) {
		t.Error("a record that did not reach the disk was acknowledged")
	}
}

func TestTheLogThatIsSyncedIsTheOneThatIsWritten(t *testing.T) {
	t.Parallel()
	onlySQLite(t)
	elsewhere, dir := t.TempDir(), t.TempDir()
	must(t, open(t, elsewhere).Close())
	must(t, os.Symlink(filepath.Join(elsewhere, FileName), filepath.Join(dir, FileName)))
	store := open(t, dir)
	must(t, open(t, dir).Close())
	must(t, store.Answer(file(t, store, "b"), Approved, "op", epoch)) // which empties the log
	must(t, appendDurably(store, Record{Summary: "the last one"}))
	if log, err := io.ReadAll(store.dialect.(*sqliteFile).log); !strings.Contains(string(log), "the last one") {
		t.Errorf("the record is not in the file that was synced: %v", err)
	}
}

func TestCallersWhoWaitShareACommit(t *testing.T) {
	t.Parallel()
	const waiting = 50
	store := open(t, t.TempDir())
	var callers sync.WaitGroup
	var sizes []int
	store.dialect = watched{store.dialect, func() error { return nil }, func(rows []row) {
		if sizes = append(sizes, len(rows)); len(sizes) > 1 {
			return
		}
		for range waiting {
			callers.Go(func() { check(t, appendDurably(store, Record{})) })
		}
		for queued := 0; queued < waiting; time.Sleep(time.Millisecond) {
			store.appends.mu.Lock()
			if store.appends.next != nil {
				queued = len(store.appends.next.items)
			}
			store.appends.mu.Unlock()
		}
	}}
	must(t, appendDurably(store, Record{}))
	callers.Wait()
	verified, err := store.Verify(t.Context(), Head{})
	if must(t, err); verified.Records != 1+waiting || !slices.Equal(slices.Compact(sizes), []int{1, waiting}) {
		t.Errorf("%d records came in commits of %v", verified.Records, sizes)
	}
}

func TestAnyTextAndAnyNumberCanBeStored(t *testing.T) {
	t.Parallel()
	const odd, shown = "a\x00b\xff'\\語", "a\x00b\uFFFD'\\語"
	store, late := open(t, t.TempDir()), time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	must(t, appendDurably(store, Record{Time: late, Caller: odd, Decision: &Decision{Arguments: []byte("\"\xff\"")}}))
	must(t, store.Lock(Lock{ID: "a", Reason: odd}, late))
	id, err := store.File(Request{ID: "r", Binding: "b", Caller: odd, Prompt: odd, Asked: late, Lifetime: time.Minute})
	must(t, err)
	request, err := store.Pending(id, late)
	must(t, err)
	must(t, store.Answer(request, Approved, odd, late))
	if _, err := store.Pending(odd, late); err == nil || !strings.Contains(err.Error(), "no request") {
		t.Errorf("got %v", err)
	}
	_, err = store.Verify(t.Context(), Head{})
	must(t, err)
	locks, err := store.Locks(late)
	must(t, err)
	found := numbers(t, store, Filter{Since: late, Caller: "a\x00b", Kind: KindDecision}, 0)
	if all(t, store)[0].Caller != shown || request.Caller != shown || locks[0].Reason != shown || len(found) != 1 {
		t.Errorf("got %+v, %+v, %v", request, locks, found)
	}
}

func TestAURLsPasswordIsNeverShown(t *testing.T) {
	t.Parallel()
	for _, url := range []string{
		"postgres://deployer:hunter2@127.0.0.1:port/db", "postgres://deployer:hunter2", "postgres://deployer:x@hunter2@127.0.0.1/db",
		"postgres://deployer:1/hunter2@127.0.0.1/db", "postgres://deployer:1?hunter2=@127.0.0.1/db", "postgres://deployer:%hunter2@127.0.0.1/db",
		"postgres://127.0.0.1/db?password=hunter2&sslmode=odd", "mysql://deployer:hunter2@127.0.0.1/db", "host=127.0.0.1 password=hunter2",
		"postgres://deployer:hunter2@127.0.0.1/db?sslmode=verify-full&sslrootcert=/missing",
	} {
		if _, err := newPostgres(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
	p, err := newPostgres("postgresql://deployer:hunter2%40@127.0.0.1:7/db?password=hunter2\n")
	must(t, err)
	if got := p.explain(io.EOF).Error(); !strings.HasPrefix(got, "audit store postgres://deployer@127.0.0.1:7/db: EOF; check that PostgreSQL is running") {
		t.Error(got)
	}
}

func TestNewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	must(t, store.migrate(append(slices.Clone(migrations), `CREATE TABLE later (id TEXT)`)))
	if err := store.migrate(migrations); err == nil || !strings.Contains(err.Error(), "upgrade postern") {
		t.Errorf("got %v, want advice to upgrade", err)
	}
}

// check is must for other goroutines than the test's.
func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
