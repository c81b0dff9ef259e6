package audit

import (
	"testing"
	"time"
)

func TestANoteLastsUntilItExpiresOrItsOwnerIsLocked(t *testing.T) {
	t.Parallel()
	store, now := open(t, t.TempDir()), time.Now()
	add := func(key, body string, at time.Time, owner ...string) bool {
		t.Helper()
		added, err := store.AddNote(Note{Key: key, Owner: owner, Body: []byte(body), Expires: at.Add(time.Minute)}, at)
		if err != nil {
			t.Fatal(err)
		}
		return added
	}
	holds := func(key string, at time.Time, want string) {
		t.Helper()
		if body, found, err := store.Note(key, at); err != nil || string(body) != want || found != (want != "") {
			t.Errorf("%s holds %q (%v), want %q", key, body, err, want)
		}
	}
	if !add("a", "first\x00", now, "subject-1", "Operator@example.test") || add("a", "second", now) || !add("b", "other", now, "subject-2", "") {
		t.Error("a key was not taken exactly once")
	}
	holds("a", now, "first\x00")
	holds("a", now.Add(time.Minute), "")
	for _, lock := range []Lock{{ID: "servers"}, {ID: "user", User: "operator@example.test"}} {
		if err := store.Lock(lock, now); err != nil {
			t.Fatal(err)
		}
	}
	holds("a", now, "")
	holds("b", now, "other")
	if !add("b", "later", now.Add(time.Minute)) {
		t.Error("an expired note kept its key")
	}
}

func TestALockEndsTheSessionsOfAUserUnderANewName(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	must(t, store.PutNote(Note{Key: "session", Owner: []string{"u1", "renamed"}, Expires: epoch.Add(time.Hour)}, epoch))
	must(t, store.Lock(Lock{ID: "l1", User: "deployer", Subjects: []string{"u1"}}, epoch))
	if _, found, err := store.Note("session", epoch); found || err != nil {
		t.Errorf("got %v, %v", found, err)
	}
}
