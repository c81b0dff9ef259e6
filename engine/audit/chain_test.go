package audit

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

var epoch = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// filled has records that are an hour apart, from the epoch on.
func filled(t *testing.T, count int) (*Store, Head) {
	t.Helper()
	return fill(t, open(t, t.TempDir()), count)
}

func fill(t *testing.T, store *Store, count int) (*Store, Head) {
	t.Helper()
	records := make([]Record, count)
	for i := range records {
		records[i] = Record{Time: epoch.Add(time.Duration(i) * time.Hour), Summary: fmt.Sprint("call ", i+1)}
	}
	must(t, store.change(func(querier) ([]Record, error) { return records, nil }))
	head, err := store.Head()
	must(t, err)
	return store, head
}

func isBroken(t *testing.T, store *Store, saved Head, want string) {
	t.Helper()
	_, err := store.Verify(t.Context(), saved)
	if _, broken := errors.AsType[*Broken](err); !broken || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestTamperingIsFound(t *testing.T) {
	t.Parallel()
	for statement, want := range map[string]string{
		`UPDATE records SET body = replace(body, 'call', 'ball') WHERE seq = 1`: "record 1 does not match",
		`UPDATE records SET body = replace(body, 'call', 'ball') WHERE seq = 6`: "record 6 does not match",
		`UPDATE records SET time = 0 WHERE seq = 3`:                             "record 3 does not match",
		`UPDATE records SET kind = 'lock' WHERE seq = 3`:                        "record 3 does not match",
		`DELETE FROM records WHERE seq = 3`:                                     "between 2 and 4 are missing",
		`DELETE FROM records WHERE seq <= 2`:                                    "starts at record 3",
		`DELETE FROM records WHERE seq > 4`:                                     "tail was cut",
		`DELETE FROM records`:                                                   "tail was cut",

		`DELETE FROM records WHERE seq = 5; UPDATE records SET seq = 5 WHERE seq = 6`:                       "record 5 does not match",
		`UPDATE records SET seq = -seq WHERE seq IN (3, 4); UPDATE records SET seq = seq + 7 WHERE seq < 0`: "record 3 does not match",
	} {
		store, head := filled(t, 6)
		_, err := store.Verify(t.Context(), head)
		must(t, err)
		_, err = store.db.Exec(statement)
		must(t, err)
		isBroken(t, store, head, want)
	}
}

func TestOnlyASavedHeadShowsAChainWrittenAnew(t *testing.T) {
	t.Parallel()
	store, head := filled(t, 3)
	_, err := store.db.Exec(`DELETE FROM records WHERE seq = 3`)
	must(t, errors.Join(err, store.Append(Record{}), store.Append(Record{})))
	_, err = store.Verify(t.Context(), Head{})
	must(t, err)
	isBroken(t, store, head, "rewritten")
	isBroken(t, store, Head{Hash: head.Hash}, "no record has the saved hash")
}

func TestPruningByAgeLeavesACheckpoint(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store, head := fill(t, open(t, dir), pruneRows+100)
	idle := open(t, dir)
	first := all(t, store)[0]
	now := epoch.Add((pruneRows + 100) * time.Hour)
	must(t, store.Prune(now, Retention{Age: 10 * time.Hour, Bytes: 1 << 30}))
	verified, err := store.Verify(t.Context(), head)
	if must(t, err); verified.Pruned != pruneRows+90 || verified.Records != 12 {
		t.Errorf("got %+v, want 10 records and 2 checkpoints", verified)
	}
	isBroken(t, store, Head{first.Seq, first.Hash}, "have been pruned")

	// A process that slept while its head was pruned must not write into the gap.
	must(t, store.Prune(now.Add(100*time.Hour), Retention{Age: time.Hour, Bytes: 1 << 30}))
	must(t, idle.Append(Record{Time: now}))
	verified, err = store.Verify(t.Context(), Head{})
	if must(t, err); verified.Records != 2 {
		t.Errorf("got %+v, want a checkpoint and a record", verified)
	}
	_, err = store.db.Exec(`DELETE FROM records WHERE kind = 'checkpoint'`)
	must(t, err)
	isBroken(t, store, Head{}, "no checkpoint")
}

func TestPruningBySizeBoundsTheFile(t *testing.T) {
	t.Parallel()
	store, keep := open(t, t.TempDir()), Retention{Age: time.Hour, Bytes: 256 << 10}
	for range 400 {
		must(t, store.Append(Record{Time: epoch, Summary: strings.Repeat("語", 1000)}))
		must(t, store.Prune(epoch, keep))
	}
	var size int64
	query := `SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`
	if os.Getenv(postgresVariable) != "" {
		query = `SELECT SUM(OCTET_LENGTH(body)) FROM records` // the server vacuums in its own time
	}
	must(t, store.db.QueryRow(query).Scan(&size))
	verified, err := store.Verify(t.Context(), Head{})
	if must(t, err); size > 2*keep.Bytes || verified.Records < 70 {
		t.Errorf("%d bytes hold %+v", size, verified)
	}
}

func TestEightProcessesAndOneKilledLoseNoRecord(t *testing.T) {
	t.Parallel()
	const writers, each, acknowledged = 8, 60, "stored "
	if dir := os.Getenv("AUDIT_WRITER_DIR"); dir != "" {
		store := open(t, dir)
		for i := 0; i < each || os.Getenv("AUDIT_WRITER") == "0"; i++ {
			call := fmt.Sprint(os.Getpid(), "/", i)
			if must(t, store.Append(Record{Call: call})); i%10 == 0 {
				must(t, store.Sync())
			}
			fmt.Println(acknowledged + call)
		}
		return
	}
	dir := t.TempDir()
	var running sync.WaitGroup
	var stored [writers][]string
	for writer := range writers {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "AUDIT_WRITER_DIR="+dir, fmt.Sprint("AUDIT_WRITER=", writer), "GORACE=atexit_sleep_ms=0")
		output, err := cmd.StdoutPipe()
		must(t, errors.Join(err, cmd.Start()))
		running.Go(func() {
			var other []string
			for lines := bufio.NewScanner(output); lines.Scan(); {
				if call, ok := strings.CutPrefix(lines.Text(), acknowledged); !ok {
					other = append(other, lines.Text())
				} else if stored[writer] = append(stored[writer], call); writer == 0 && len(stored[0]) == each/2 {
					_ = cmd.Process.Kill() // Wait tells how it ended
				}
			}
			if err := cmd.Wait(); (err != nil) != (writer == 0) || len(stored[writer]) < each/2 {
				t.Errorf("writer %d: %v after %d records: %q", writer, err, len(stored[writer]), other)
			}
		})
	}
	running.Wait()

	store, times := open(t, dir), map[string]int{}
	for _, record := range all(t, store) {
		times[record.Call]++
	}
	for _, calls := range stored {
		for _, call := range calls {
			if times[call] != 1 {
				t.Errorf("%s is there %d times", call, times[call])
			}
		}
	}
	_, err := store.Verify(t.Context(), Head{})
	must(t, err)
}
