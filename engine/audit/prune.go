package audit

import (
	"database/sql"
	"errors"
	"time"
)

// Retention bounds the trail.
type Retention struct {
	Age   time.Duration
	Bytes int64
}

const (
	// pruneSlack is the share of either bound that pruning frees beyond what it must, so that it is seldom needed.
	pruneSlack = 20
	// pruneRows is the most that one transaction removes, since other writers wait for it.
	pruneRows = 2000
)

// Prune removes the oldest records while the trail is past either bound, and leaves a checkpoint for them.
// It also removes expired requests, claims and jobs. It costs next to nothing if it has just looked.
func (s *Store) Prune(now time.Time, keep Retention) error {
	if !s.pruningIsDue(now, keep) {
		return nil
	}
	if err := s.remove(deleteExpired, now.UnixMicro()); err != nil {
		return err
	}
	if err := errors.Join(s.expire("claims", now), s.expire("jobs", now)); err != nil {
		return s.explain(err)
	}
	var over bool
	err := s.db.QueryRow(`SELECT time < $1 OR (SELECT total FROM records ORDER BY seq DESC LIMIT 1) - total + OCTET_LENGTH(body) > $2
		FROM records ORDER BY seq LIMIT 1`, now.Add(-keep.Age-keep.Age/pruneSlack).UnixMicro(), keep.Bytes).Scan(&over)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return s.explain(err)
	}
	for over {
		err := s.change(func(tx querier) (_ []Record, err error) {
			over, err = s.pruneSome(tx, now, keep)
			return nil, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// expire removes a table's expired rows a few at a time, since a busy gateway leaves very many.
func (s *Store) expire(table string, now time.Time) (err error) {
	for more := true; more; {
		more, err = affected(s.db.Exec(`DELETE FROM `+table+` WHERE expires <= $1 AND id IN (SELECT id FROM `+table+` WHERE expires <= $1 LIMIT $2)`,
			now.UnixMicro(), pruneRows))
	}
	return err
}

func (s *Store) pruningIsDue(now time.Time, keep Retention) bool {
	s.pruneMu.Lock()
	defer s.pruneMu.Unlock()
	total := s.head.Load().total
	if now.UnixMicro()-s.lastLook.time < time.Minute.Microseconds() && total-s.lastLook.total < keep.Bytes/pruneSlack {
		return false
	}
	s.lastLook = link{time: now.UnixMicro(), total: total}
	return true
}

func (s *Store) pruneSome(tx querier, now time.Time, keep Retention) (more bool, err error) {
	head, err := readHead(tx)
	if err != nil {
		return false, err
	}
	rows, err := tx.Query(`SELECT seq, time, total - OCTET_LENGTH(body), hash FROM records ORDER BY seq LIMIT $1`, pruneRows)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	var last Checkpoint
	count := 0
	for ; rows.Next(); count++ {
		var row link
		var before int64
		if err := rows.Scan(&row.seq, &row.time, &before, &row.hash); err != nil {
			return false, err
		}
		if row.time >= now.Add(-keep.Age).UnixMicro() && head.total-before <= keep.Bytes-keep.Bytes/pruneSlack {
			break
		}
		last = Checkpoint{row.seq, row.hash}
	}
	if err := errors.Join(rows.Err(), rows.Close()); err != nil || count == 0 {
		return false, err
	}
	// The checkpoint goes first, so that it has a record to follow even if all the others go.
	checkpoint, err := seal(Record{Time: now, Checkpoint: &last})
	if err == nil {
		err = s.appendIn(tx, []*entry{checkpoint})
	}
	if err != nil {
		return false, err
	}
	_, err = tx.Exec(`DELETE FROM records WHERE seq <= $1`, last.Through)
	return count == pruneRows, err
}
