package audit

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/encoding/json" // decodes several times as fast, and the MCP library links it anyway
)

// The trail is read a page at a time, so that memory is bounded and a slow reader holds no snapshot open.
const (
	firstPageRows = 64 // mostly only the newest few are wanted
	pageRows      = 500
	pageBytes     = 2 << 20
	pageWait      = time.Minute
	// scanners is how many pages are read at once.
	scanners = 4
)

const followEvery = 200 * time.Millisecond

// span is the records after one number, up to and with another.
type span struct{ after, through int64 }

func (s span) empty() bool { return s.after >= s.through }

// Records yields the matching records, oldest first. If last is not 0, it yields only that many, from the end.
func (s *Store) Records(ctx context.Context, filter Filter, last int) iter.Seq2[Record, error] {
	return Convert(ctx, s, filter, last, false, asItIs)
}

func asItIs(record Record) Record { return record }

// Convert is Records with a function applied to each, on several cores. With follow it then goes on with new
// records until ctx ends.
func Convert[T any](ctx context.Context, s *Store, filter Filter, last int, follow bool, convert func(Record) T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		forward := scan[T]{store: s, matcher: filter.matcher(), convert: convert}
		head, err := s.Head()
		spans := []span{{0, head.Seq}}
		if err == nil && last > 0 {
			spans, err = s.spansOfLast(ctx, filter, spans[0], last)
		}
		more := true
		for err == nil && more {
			err = forward.pages(ctx, spans, func(page []T) bool {
				more = !slices.ContainsFunc(page, func(item T) bool { return !yield(item, nil) })
				return more
			})
			if more = more && follow; err == nil && more {
				select {
				case <-ctx.Done():
					return
				case <-time.After(followEvery):
				}
				seen := head.Seq
				head, err = s.Head()
				spans = []span{{seen, head.Seq}}
			}
		}
		if err != nil && (!follow || ctx.Err() == nil) {
			var none T
			yield(none, err)
		}
	}
}

// Search returns up to count matching records, newest first. For the next page, before is the last one's number;
// for the first it is 0.
func (s *Store) Search(ctx context.Context, filter Filter, before int64, count int) (found []Record, err error) {
	backward := scan[Record]{store: s, matcher: filter.matcher(), convert: asItIs, backward: true}
	err = backward.pages(ctx, []span{{0, cmp.Or(before, math.MaxInt64) - 1}}, func(page []Record) bool {
		found = append(found, page[:min(count-len(found), len(page))]...)
		return len(found) < count
	})
	return found, err
}

// spansOfLast returns where a span has its last count matches, so that what lies between is not read again.
func (s *Store) spansOfLast(ctx context.Context, filter Filter, within span, count int) (spans []span, err error) {
	backward := scan[int64]{store: s, matcher: filter.matcher(), convert: func(r Record) int64 { return r.Seq }, backward: true}
	err = backward.pages(ctx, []span{within}, func(seqs []int64) bool {
		if seqs = seqs[:min(count, len(seqs))]; len(seqs) > 0 {
			spans, count = append(spans, span{seqs[len(seqs)-1] - 1, seqs[0]}), count-len(seqs)
		}
		return count > 0
	})
	slices.Reverse(spans)
	return spans, err
}

// scan is one reading of the trail.
type scan[T any] struct {
	store    *Store
	matcher  matcher
	convert  func(Record) T
	backward bool
}

type page[T any] struct {
	items []T
	rest  span // what did not fit
	err   error
}

// pages reads a few pages ahead of use, which gets them in order until it returns false.
func (sc *scan[T]) pages(ctx context.Context, spans []span, use func([]T) bool) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	ahead := make(chan chan page[T], scanners-1)
	reading.Go(func() {
		defer close(ahead)
		for window, err := range sc.windows(ctx, spans) {
			next := make(chan page[T], 1)
			select {
			case ahead <- next:
			case <-ctx.Done():
				return
			}
			if err != nil {
				next <- page[T]{err: err}
				return
			}
			reading.Go(func() { next <- sc.read(ctx, window) })
		}
	})
	for next := range ahead {
		for p := <-next; ; p = sc.read(ctx, p.rest) {
			if !use(p.items) {
				return nil
			}
			if p.err != nil {
				return cmp.Or(ctx.Err(), p.err)
			}
			if p.rest.empty() {
				break
			}
		}
	}
	return ctx.Err()
}

// windows cuts spans into pages. Each starts at a record that exists, so a gap costs nothing however wide it is.
func (sc *scan[T]) windows(ctx context.Context, spans []span) iter.Seq2[span, error] {
	return func(yield func(span, error) bool) {
		size := int64(firstPageRows)
		for _, rest := range spans {
			for ; !rest.empty(); size = min(2*size, pageRows) {
				var start int64
				err := sc.query(ctx, `SELECT seq FROM records WHERE seq > $1 AND seq <= $2 ORDER BY seq `+sc.order()+` LIMIT 1`,
					[]any{rest.after, rest.through}, func(rows *sql.Rows) (bool, error) { return false, rows.Scan(&start) })
				if err == nil && start == 0 {
					break
				}
				var window span
				if sc.backward {
					window = span{max(rest.after, start-size), start}
					rest.through = window.after
				} else {
					window = span{start - 1, start - 1 + min(size, rest.through-start+1)}
					rest.after = window.through
				}
				if !yield(window, err) {
					return
				}
			}
		}
	}
}

func (sc *scan[T]) order() string {
	if sc.backward {
		return "DESC"
	}
	return "ASC"
}

// read returns the matches in a window, as many as fit in a page.
func (sc *scan[T]) read(ctx context.Context, window span) (p page[T]) {
	m := sc.matcher // a copy, for its buffer
	since, until := int64(math.MinInt64), int64(math.MaxInt64)
	if !m.Since.IsZero() {
		since = m.Since.UnixMicro()
	}
	if !m.Until.IsZero() {
		until = m.Until.UnixMicro()
	}
	var records []Record
	var seq int64
	var hash, body sql.RawBytes
	size := 0
	p.err = sc.query(ctx, `SELECT seq, hash, body FROM records
		WHERE seq > $1 AND seq <= $2 AND time >= $3 AND time < $4 AND ($5 = '' OR kind = $5) AND kind <> $6 ORDER BY seq `+sc.order(),
		[]any{window.after, window.through, since, until, m.Kind, m.Skip}, func(rows *sql.Rows) (more bool, _ error) {
			if err := rows.Scan(&seq, &hash, &body); err != nil || !m.mayMatch(body) {
				return true, err
			}
			record := Record{Seq: seq, Hash: string(hash)}
			if err := json.Unmarshal(body, &record); err != nil {
				return false, broken("record %d cannot be read (%v); `postern audit verify` checks the trail", seq, err)
			}
			if m.matches(&record) {
				records, size = append(records, record), size+len(body)
			}
			return size < pageBytes, nil
		})
	if size >= pageBytes {
		if p.rest = (span{seq, window.through}); sc.backward {
			p.rest = span{window.after, seq - 1}
		}
	}
	p.items = make([]T, len(records))
	for i, record := range records {
		p.items[i] = sc.convert(record)
	}
	return p
}

func (sc *scan[T]) query(ctx context.Context, query string, args []any, each func(*sql.Rows) (more bool, _ error)) error {
	ctx, cancel := context.WithTimeout(ctx, pageWait)
	defer cancel()
	return sc.store.scanRows(ctx, query, args, each)
}

// scanRows runs a long read, and gives each its rows until that has had enough.
func (s *Store) scanRows(ctx context.Context, query string, args []any, each func(*sql.Rows) (more bool, _ error)) error {
	rows, err := s.scans.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	for more := true; more && err == nil && rows.Next(); {
		more, err = each(rows)
	}
	return s.explain(cmp.Or(err, rows.Err()))
}
