package audit

import (
	"database/sql"
	"slices"
	"testing"
	"time"
)

func aRead() Record {
	return Record{Time: time.Now(), Call: "ABCDEFGHIJKLMNOPQRSTUVWXYZ", Caller: "ann/agent", Tool: "inspect", Summary: "uname -r", Decision: &Decision{
		Arguments: []byte(`{"command":"uname -r","server":"web-1"}`), Judged: Judged{Tool: "inspect", Command: "uname -r"},
		Revision: "0123456789abcdef", Verdicts: []Verdict{{Server: "web-1", Verdict: "allow", Effect: "read"}},
	}}
}

func BenchmarkAppend(b *testing.B) {
	store, record := open(b, b.TempDir()), aRead()
	for b.Loop() {
		must(b, store.Append(record, false))
	}
}

func BenchmarkAMillionRecords(b *testing.B) {
	store, batch := open(b, b.TempDir()), slices.Repeat([]Record{aRead()}, 10_000)
	for range 100 {
		must(b, store.change(func(*sql.Tx) ([]Record, error) { return batch, nil }))
	}
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			_, err := store.Verify(b.Context(), Head{})
			must(b, err)
		}
	})
	for name, filter := range map[string]Filter{"read all": {}, "find none": {Verdict: "deny"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, err := range store.Records(b.Context(), filter, 0) {
					must(b, err)
				}
			}
		})
	}
}

func BenchmarkLocks(b *testing.B) {
	store := open(b, b.TempDir())
	for b.Loop() {
		_, err := store.Locks(time.Now())
		must(b, err)
	}
}
