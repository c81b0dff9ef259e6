package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func numbers(t *testing.T, store *Store, filter Filter, last int) (seqs []int64) {
	t.Helper()
	for record, err := range store.Records(t.Context(), filter, last) {
		must(t, err)
		seqs = append(seqs, record.Seq)
	}
	return seqs
}

func TestFilters(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	for i, record := range []Record{
		{Call: "ABC", Caller: "deployer/codex", Tool: "exec", Summary: `echo "Süß" >x`, Decision: &Decision{Verdicts: []Verdict{
			{Server: "Web-1", Verdict: "allow", Effect: "change"}, {Server: "db-1", Verdict: "deny", Effect: "change", Rules: []string{"readonly"}},
		}}},
		{Call: "ABC", Caller: "deployer/codex", Tool: "exec", Outcomes: []Outcome{{Server: "Web-1", Status: "skipped"}, {Server: "db-1", Status: "denied"}}},
		{Call: "XABC", Caller: "tester/cli", Subject: "U-7", Tool: "inspect", Summary: "grep exec deny web-1", Decision: &Decision{Verdicts: []Verdict{{Server: "web-10", Verdict: "allow"}}}},
		{Lock: &Lock{Selector: "db-*", Servers: []string{"db-1"}}},
	} {
		record.Time = epoch.Add(time.Duration(i) * time.Hour)
		must(t, store.Append(record))
	}
	for filter, want := range map[Filter]string{
		{Server: "web-1"}: "[1 2]", {Server: "WEB-*"}: "[1 2 3]", {Server: "db-1,web-10"}: "[1 2 3 4]",
		{Server: "web-1", Verdict: "deny"}: "[]", {Server: "db-1", Verdict: "deny"}: "[1]", {Status: "denied"}: "[2]",
		{Rule: "readonly"}: "[1]", {Effect: "change"}: "[1]", {Tool: "exec"}: "[1 2]", {Caller: "tester"}: "[3]", {Call: "ab"}: "[1 2]",
		{Text: `"SÜß" >`}: "[1]", {Caller: "u-7"}: "[3]", {Kind: KindLock}: "[4]", {Skip: KindDecision}: "[2 4]",
		{Since: epoch.Add(time.Hour), Until: epoch.Add(3 * time.Hour)}: "[2 3]",
	} {
		if got := fmt.Sprint(numbers(t, store, filter, 0)); got != want {
			t.Errorf("%+v: got %s, want %s", filter, got, want)
		}
	}
}

func TestPagesJoinUpInBothDirections(t *testing.T) {
	t.Parallel()
	const count = pageRows + 10
	store, _ := filled(t, count)
	for last, want := range map[int]int{0: count, 3: 3, pageRows + 1: pageRows + 1, count + 5: count} {
		if got := numbers(t, store, Filter{}, last); len(got) != want || got[0] != int64(count-want+1) || got[want-1] != count {
			t.Errorf("last %d: got %d records, from %d", last, len(got), got[0])
		}
	}
}

func TestFollowGoesOnWithNewRecords(t *testing.T) {
	t.Parallel()
	store, _ := filled(t, 3)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var seen []int64
	for record, err := range Convert(ctx, store, Filter{Text: "call"}, 1, true, asItIs) {
		must(t, err)
		if seen = append(seen, record.Seq); len(seen) == 3 {
			stop()
		} else {
			must(t, store.Append(Record{Summary: "other"}))
			must(t, store.Append(Record{Summary: "call"}))
		}
	}
	if fmt.Sprint(seen) != "[3 5 7]" {
		t.Errorf("got %v", seen)
	}
}

func TestSearchPagesThroughLargeRecordsAndGaps(t *testing.T) {
	t.Parallel()
	store, _ := filled(t, 3)
	for range 3 {
		must(t, store.Append(Record{Summary: strings.Repeat(" ", pageBytes/2)}))
	}
	_, err := store.db.Exec(`UPDATE records SET seq = 9000000000000000000 WHERE seq = 2`)
	must(t, err)
	var got []int64
	for before := int64(0); len(got) == 0 || before > 1; before = got[len(got)-1] {
		found, err := store.Search(t.Context(), Filter{}, before, 5)
		if must(t, err); len(found) == 0 || len(found) > 5 {
			t.Fatalf("%d records before %d", len(found), before)
		}
		for _, record := range found {
			got = append(got, record.Seq)
		}
	}
	want := []int64{1, 3, 4, 5, 6, 9e18}
	if slices.Reverse(got); !slices.Equal(got, want) || !slices.Equal(numbers(t, store, Filter{}, 0), want) {
		t.Errorf("got %v", got)
	}
}

func TestAReadThatIsCutShortSaysSo(t *testing.T) {
	t.Parallel()
	store, _ := filled(t, 40*firstPageRows)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range store.Records(ctx, Filter{}, 0) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("after a cancellation: %v", last)
	}
	_, err := store.db.Exec(`UPDATE records SET body = '{' WHERE seq = 100`)
	must(t, err)
	count := 0
	for _, last = range store.Records(t.Context(), Filter{}, 0) {
		count++
	}
	if count != 100 || last == nil || !strings.HasPrefix(last.Error(), "record 100 cannot be read") {
		t.Errorf("after %d records: %v", count-1, last)
	}
}

func TestLowerAgreesWithTheLibrary(t *testing.T) {
	var m matcher
	for c := range 256 {
		for at := range 10 {
			text := append([]byte("@AZ[`az{Q"[:at]), byte(c), 'X')
			if got := m.lower(text); !bytes.Equal(got, bytes.ToLower(text)) {
				t.Errorf("%q became %q", text, got)
			}
		}
	}
}
