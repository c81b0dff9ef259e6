//go:build real

package audit

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"

	"postern/engine/testbed"
)

func TestRealPostgresPassesEveryOtherTest(t *testing.T) {
	t.Parallel()
	server := testbed.NewStore(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.skip=^TestReal", "-test.parallel=4")
	cmd.Env = append(os.Environ(), postgresVariable+"="+server.URL(server.DatabasePort))
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if stores := server.SQL(t, "\\c postern\nSELECT COUNT(*) > 20 FROM pg_tables WHERE tablename = 'records'"); stores != "t\n" {
		t.Error("the tests did not use the database")
	}
}

func wantOnce(t *testing.T, store *Store, calls ...string) {
	t.Helper()
	times := map[string]int{}
	for _, record := range all(t, store) {
		times[record.Call]++
	}
	for _, call := range calls {
		if times[call] != 1 {
			t.Errorf("%s is there %d times", call, times[call])
		}
	}
	_, err := store.Verify(t.Context(), Head{})
	must(t, err)
}

func TestRealPostgresThatCrashesRefusesCallsAndRecovers(t *testing.T) {
	t.Parallel()
	server := testbed.NewStore(t)
	server.SQL(t, `ALTER ROLE postern SET synchronous_commit = off; ALTER ROLE postern SET default_transaction_isolation = serializable;
		CREATE DATABASE latin OWNER postern ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0;`)
	url := server.URL(server.DatabasePort)
	for bad, want := range map[string]string{
		strings.Replace(url, "/postern?", "/latin?", 1):  "ENCODING 'UTF8'",
		strings.Replace(url, "/postern?", "/absent?", 1): "does not exist",
		strings.Replace(url, "@", "x@", 1):               "password authentication failed",
	} {
		if _, err := Open("", bad); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testbed.StorePassword) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	replicas := []*Store{openURL(t, "", url), openURL(t, "", url)}
	var writers sync.WaitGroup
	var stored [8][]string
	var count atomic.Int32
	for writer := range stored {
		writers.Go(func() {
			for i := 0; ; i++ {
				call := fmt.Sprint(writer, "/", i)
				if replicas[writer%2].Append(Record{Call: call}) != nil {
					return
				}
				stored[writer] = append(stored[writer], call)
				count.Add(1)
			}
		})
	}
	for deadline := time.Now().Add(time.Minute); count.Load() < 200 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	restart := server.Crash(t)
	delivered := make(chan error)
	go func() { delivered <- replicas[0].Deliver(t.Context(), Record{Call: "outcome"}) }()
	if _, err := replicas[1].Locks(epoch); err == nil || !strings.Contains(err.Error(), "check that PostgreSQL is running") {
		t.Errorf("with the database down: %v", err)
	}
	writers.Wait()
	restart()
	must(t, <-delivered)
	must(t, appendDurably(replicas[1], Record{Call: "after"}))
	for _, calls := range stored {
		if wantOnce(t, replicas[0], append(calls, "outcome", "after")...); len(calls) == 0 {
			t.Error("a writer never had a turn")
		}
	}
}

// deafConn breaks once, when the answer that holds a given text arrives.
type deafConn struct {
	net.Conn
	loses *atomic.Pointer[string]
}

func (c deafConn) Read(buffer []byte) (int, error) {
	n, err := c.Conn.Read(buffer)
	if text := c.loses.Load(); text != nil && bytes.Contains(buffer[:n], []byte(*text)) && c.loses.CompareAndSwap(text, nil) {
		c.Close()
		return c.Conn.Read(buffer)
	}
	return n, err
}

func TestRealPostgresWhoseAnswerIsLostStoresOnce(t *testing.T) {
	t.Parallel()
	server := testbed.NewStore(t)
	store, other := openURL(t, "", server.URL(server.DatabasePort)), openURL(t, "", server.URL(server.DatabasePort))
	var loses atomic.Pointer[string]
	config := store.dialect.(*postgres).config.Copy()
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return deafConn{conn, &loses}, err
	}
	store.pool.Close()
	store.pool = stdlib.OpenDB(*config, stdlib.OptionAfterConnect(prepareSession))
	store.db.on = store.pool
	losing := func(answer string, work func() error) error {
		loses.Store(&answer)
		err := work()
		if loses.Load() != nil {
			t.Fatalf("no %s was answered", answer)
		}
		return err
	}

	must(t, losing("INSERT", func() error { return appendDurably(store, Record{Call: "alone"}) }))
	for _, answer := range []string{"COMMIT", "INSERT 0 1"} {
		must(t, other.Append(Record{})) // so that the next needs a transaction
		must(t, losing(answer, func() error { return appendDurably(store, Record{Call: answer}) }))
		must(t, losing(answer, func() error { return store.Lock(Lock{ID: answer}, epoch) }))
	}
	request := file(t, store, "b")
	must(t, losing("COMMIT", func() error { return store.Answer(request, Approved, "op", epoch) }))
	if wantOnce(t, other, "alone", "COMMIT", "INSERT 0 1"); len(all(t, other)) != 9 {
		t.Errorf("got %+v", all(t, other))
	}

	// Nobody can tell who took an approval, so nobody has it.
	err := losing("DELETE", func() (err error) {
		request, err = store.Take("b", epoch)
		return err
	})
	if again, _ := other.Take("b", epoch); err == nil || request != nil || again != nil {
		t.Errorf("got %v and %v, then %v", request, err, again)
	}
}

func TestRealPostgresOutlastsAReplicaThatFreezesWithTheLock(t *testing.T) {
	t.Parallel()
	server := testbed.NewStore(t)
	relay := testbed.NewRelay(t, server.DatabasePort, 0)
	frozen, other := openURL(t, "", server.URL(relay.Port)), openURL(t, "", server.URL(server.DatabasePort))
	var once sync.Once
	var others sync.WaitGroup
	must(t, frozen.change(func(querier) ([]Record, error) {
		once.Do(func() {
			relay.Freeze()
			others.Go(func() { check(t, appendDurably(other, Record{Call: "other"})) })
		})
		return []Record{{Call: "frozen"}}, nil
	}))
	others.Wait()
	if wantOnce(t, other, "other", "frozen"); all(t, other)[0].Call != "other" {
		t.Error("the other replica waited for the frozen one")
	}
}
