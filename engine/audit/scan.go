package audit

import (
	"context"
	"database/sql"
	"encoding/json"
	"iter"
	"math"
	"time"
)

// The trail is read a page at a time, so that memory is bounded and a slow reader holds no snapshot open.
const (
	pageRows  = 2000
	pageBytes = 4 << 20
)

// scanners is how many pages are read at once.
const scanners = 4

const followEvery = 200 * time.Millisecond

// span is the records after one number, up to and with another.
type span struct{ after, through int64 }

// Records yields the matching records, oldest first. If last is not 0, it yields only that many, from the end.
func (s *Store) Records(ctx context.Context, filter Filter, last int) iter.Seq2[Record, error] {
	return s.records(ctx, filter.matcher(), last, false)
}

// Follow is Records, but then goes on with new records until ctx ends.
func (s *Store) Follow(ctx context.Context, filter Filter, last int) iter.Seq2[Record, error] {
	return s.records(ctx, filter.matcher(), last, true)
}

// Search returns up to count matching records, newest first. For the next page, before is the last one's number;
// for the first it is 0.
func (s *Store) Search(ctx context.Context, filter Filter, before int64, count int) (found []Record, err error) {
	m, rest := filter.matcher(), span{0, before - 1}
	if before <= 0 {
		rest.through = math.MaxInt64
	}
	for len(found) < count && rest.after < rest.through && err == nil {
		var page []Record
		page, rest, err = s.page(ctx, &m, rest, "DESC")
		found = append(found, page[:min(count-len(found), len(page))]...)
	}
	return found, err
}

func (s *Store) records(ctx context.Context, m matcher, last int, follow bool) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		head, err := s.Head()
		rest := span{0, head.Seq}
		if err == nil && last > 0 {
			rest.after, err = s.beforeLast(ctx, &m, rest, last)
		}
		for err == nil {
			var page []Record
			switch {
			case rest.after < rest.through:
				page, rest, err = s.page(ctx, &m, rest, "ASC")
			case !follow:
				return
			default:
				select {
				case <-ctx.Done():
					return
				case <-time.After(followEvery):
				}
				head, err = s.Head()
				rest = span{rest.through, head.Seq}
			}
			for _, record := range page {
				if !yield(record, nil) {
					return
				}
			}
		}
		yield(Record{}, err)
	}
}

// beforeLast returns the number after which a span has its last count matches.
func (s *Store) beforeLast(ctx context.Context, m *matcher, rest span, count int) (before int64, err error) {
	for before = rest.through; count > 0 && rest.after < rest.through && err == nil; {
		var page []Record
		page, rest, err = s.page(ctx, m, rest, "DESC")
		for _, record := range page[:min(count, len(page))] {
			before, count = record.Seq-1, count-1
		}
	}
	return before, err
}

// page returns the matches at one end of a span, and what is left of it.
func (s *Store) page(ctx context.Context, m *matcher, within span, order string) (page []Record, rest span, err error) {
	since, until := int64(math.MinInt64), int64(math.MaxInt64)
	if !m.Since.IsZero() {
		since = m.Since.UnixMicro()
	}
	if !m.Until.IsZero() {
		until = m.Until.UnixMicro()
	}
	rows, err := s.scans.QueryContext(ctx, `SELECT seq, hash, body FROM records
		WHERE seq > $1 AND seq <= $2 AND time >= $3 AND time < $4 AND ($5 = '' OR kind = $5) AND kind <> $6 ORDER BY seq `+order,
		within.after, within.through, since, until, m.Kind, m.Skip)
	if err != nil {
		return nil, span{}, s.explain(err)
	}
	defer rows.Close()
	var seq int64
	var hash, body sql.RawBytes
	for count, size := 1, 0; rows.Next(); count++ {
		if err := rows.Scan(&seq, &hash, &body); err != nil {
			return page, span{}, s.explain(err)
		}
		if m.mayMatch(body) {
			record := Record{Seq: seq, Hash: string(hash)}
			if err := json.Unmarshal(body, &record); err != nil {
				return page, span{}, broken("record %d cannot be read (%v); `postern audit verify` checks the trail", seq, err)
			}
			if m.matches(&record) {
				page, size = append(page, record), size+len(body)
			}
		}
		if count < pageRows && size < pageBytes {
			continue
		}
		if order == "ASC" {
			return page, span{seq, within.through}, nil
		}
		return page, span{within.after, seq - 1}, nil
	}
	return page, span{within.through, within.through}, s.explain(rows.Err())
}
