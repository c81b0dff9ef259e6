package audit

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func file(t *testing.T, store *Store, binding string) *Request {
	t.Helper()
	id, err := store.File(Request{ID: NewID(), Binding: binding, Caller: "deployer", Asked: epoch, Lifetime: time.Minute, Prompt: "PASS=hunter2"})
	must(t, err)
	request, err := store.Pending(" "+strings.ToUpper(id), epoch)
	must(t, err)
	return request
}

func TestRequestsAndApprovalsExpire(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	if err := store.Answer(file(t, store, "late"), Approved, "op", epoch.Add(time.Minute)); err == nil {
		t.Error("an expired request was approved")
	}
	request := file(t, store, "b")
	must(t, store.Answer(request, Approved, "op", epoch.Add(30*time.Second)))
	if err := store.Answer(request, Refused, "op", epoch); err == nil {
		t.Error("a request was answered twice")
	}
	for i, c := range []struct {
		after time.Duration
		found bool
	}{{90 * time.Second, false}, {89 * time.Second, true}, {89 * time.Second, false}} {
		if taken, err := store.Take("b", epoch.Add(c.after)); err != nil || (taken != nil) != c.found {
			t.Errorf("take %d: %+v, %v", i, taken, err)
		}
	}
}

func TestAPromptIsKeptOnlyWhileItIsPending(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	store := open(t, dir)
	for name, end := range map[string]func(*Request) error{
		"answered":  func(r *Request) error { return store.Answer(r, Approved, "op", epoch.Add(30*time.Second)) },
		"withdrawn": func(*Request) error { return store.Withdraw("withdrawn") },
		"expired":   func(*Request) error { return store.Prune(epoch.Add(time.Minute), Retention{time.Hour, 1 << 30}) },
	} {
		must(t, end(file(t, store, name)))
		if kept, err := column(store.db.Query(`SELECT id FROM requests WHERE body LIKE '%hunter2%'`)); len(kept) > 0 || err != nil {
			t.Errorf("the prompt that was %s is kept: %v", name, err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, FileName+"*"))
		for _, path := range files {
			content, err := os.ReadFile(path)
			if must(t, err); strings.Contains(string(content), "hunter2") {
				t.Errorf("%s still holds the prompt that was %s", path, name)
			}
		}
	}
}

func TestOneCallersRequestsAreBounded(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	for i := range maxRequests {
		file(t, store, fmt.Sprint(i))
	}
	if _, err := store.File(Request{ID: "x", Binding: "x", Caller: "deployer", Asked: epoch}); err == nil || !strings.Contains(err.Error(), "no room") {
		t.Errorf("got %v", err)
	}
	_, err := store.File(Request{ID: "x", Binding: "x", Caller: "tester", Asked: epoch})
	must(t, err)
}

func TestLocksExpireAndAreLiftedOneByOne(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	for _, lock := range []Lock{{ID: "a", Until: epoch.Add(time.Hour)}, {ID: "b", Selector: "db-*"}, {ID: "c"}} {
		must(t, store.Lock(lock, epoch))
	}
	later := epoch.Add(time.Hour)
	lifted, err := store.Unlock("DB-*", "op", later)
	must(t, err)
	left, err := store.Locks(later)
	if must(t, err); len(lifted) != 1 || len(left) != 1 || left[0].ID != "c" || len(all(t, store)) != 4 {
		t.Errorf("lifted %+v, left %+v", lifted, left)
	}
}

func TestOfManyProcessesOneTakesAnApproval(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	stores := []*Store{open(t, dir), open(t, dir), open(t, dir)}
	for range 20 {
		must(t, stores[0].Answer(file(t, stores[1], "b"), Approved, "op", epoch))
		var taken atomic.Int32
		var racing sync.WaitGroup
		for _, store := range stores {
			racing.Go(func() {
				request, err := store.Take("b", epoch)
				if check(t, err); request != nil {
					taken.Add(1)
				}
			})
		}
		if racing.Wait(); taken.Load() != 1 {
			t.Fatalf("it was taken %d times", taken.Load())
		}
	}
}
