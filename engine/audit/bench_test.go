package audit

import (
	"testing"
	"time"
)

func BenchmarkAppend(b *testing.B) {
	store := open(b, b.TempDir())
	record := Record{Time: time.Now(), Call: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", Caller: "ann/agent", Tool: "inspect", Summary: "uname -r", Decision: &Decision{
		Arguments: []byte(`{"command":"uname -r","server":"web-1"}`), Judged: Judged{Tool: "inspect", Command: "uname -r"},
		Revision: "0123456789abcdef", Verdicts: []Verdict{{Server: "web-1", Verdict: "allow", Effect: "read"}},
	}}
	for b.Loop() {
		must(b, store.Append(record, false))
	}
}

func BenchmarkLocks(b *testing.B) {
	store := open(b, b.TempDir())
	for b.Loop() {
		_, err := store.Locks(time.Now())
		must(b, err)
	}
}
