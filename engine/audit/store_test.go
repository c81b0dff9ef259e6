package audit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	store, err := Open(dir)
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
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "upgrade postern") {
		t.Errorf("got %v, want advice to upgrade", err)
	}
}

func TestProcessesShareANewStore(t *testing.T) {
	const writers, each = 6, 40
	if dir := os.Getenv("AUDIT_WRITER_DIR"); dir != "" {
		store := open(t, dir)
		for i := range each {
			if err := store.Append(Record{Call: fmt.Sprint(os.Getpid(), "/", i)}, i%10 == 0); err != nil {
				t.Fatal(err)
			}
		}
		return
	}
	dir := t.TempDir()
	failures := make(chan string)
	for range writers {
		go func() {
			cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
			cmd.Env = append(os.Environ(), "AUDIT_WRITER_DIR="+dir)
			output, err := cmd.CombinedOutput()
			if err == nil {
				output = nil
			}
			failures <- string(output)
		}()
	}
	for range writers {
		if failure := <-failures; failure != "" {
			t.Error(failure)
		}
	}
	calls := map[string]bool{}
	for _, record := range all(t, open(t, dir)) {
		calls[record.Call] = true
	}
	if len(calls) != writers*each {
		t.Errorf("%d records, want %d", len(calls), writers*each)
	}
}
