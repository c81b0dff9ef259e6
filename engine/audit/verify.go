package audit

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Head names the newest record at some moment. Kept where the trail's writers cannot reach it, it vouches for that
// record and all before it.
type Head struct {
	Seq  int64 // 0 if only the hash is known
	Hash string
}

func (h Head) String() string { return fmt.Sprintf("%d:%s", h.Seq, h.Hash) }

// ParseHead reads what String wrote, or the hash alone.
func ParseHead(text string) (Head, error) {
	match := regexp.MustCompile(`^(?:(\d{1,18}):)?([0-9a-f]{64})$`).FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return Head{}, fmt.Errorf("%.80q is not a head; give the line that `postern audit head` printed", text)
	}
	seq, _ := strconv.ParseInt(match[1], 10, 64)
	return Head{seq, match[2]}, nil
}

// Head returns the newest record's, or the zero value if there is none.
func (s *Store) Head() (Head, error) {
	head, err := readHead(s.db)
	return Head{head.seq, head.hash}, s.explain(err)
}

// Broken is the error for a trail that has been tampered with or damaged.
type Broken struct{ Problem string }

func (b *Broken) Error() string { return b.Problem }

func broken(format string, args ...any) error { return &Broken{fmt.Sprintf(format, args...)} }

// Verified describes a chain that holds.
type Verified struct {
	Records int64
	Pruned  int64 // how many came before them
	Head    Head
}

// Verify checks every link, and that the chain leads through the saved head unless that is the zero value.
// If it does not, the error is a *Broken.
func (s *Store) Verify(ctx context.Context, saved Head) (Verified, error) {
	// One query is one snapshot, whatever is appended or pruned meanwhile.
	v := verifier{saved: saved}
	var next link
	var body sql.RawBytes
	err := s.scanRows(ctx, `SELECT seq, time, total, kind, hash, body FROM records ORDER BY seq`, nil, func(rows *sql.Rows) (bool, error) {
		if err := rows.Scan(&next.seq, &next.time, &next.total, &next.kind, &next.hash, &body); err != nil {
			return false, err
		}
		return true, v.add(next, body)
	})
	if err != nil {
		return Verified{}, err
	}
	return Verified{v.last.seq - v.checkpoint.Through, v.checkpoint.Through, Head{v.last.seq, v.last.hash}}, v.finish()
}

type verifier struct {
	saved       Head
	sawSaved    bool
	first, last link
	firstBody   []byte     // what the first record follows is known only from a later checkpoint
	checkpoint  Checkpoint // the newest
}

func altered(seq int64) error {
	return broken("record %d does not match its hash: it was edited or moved, or the one before it was replaced", seq)
}

func (v *verifier) add(next link, body []byte) error {
	switch {
	case v.first == link{}:
		v.first, v.firstBody = next, bytes.Clone(body)
	case next.seq != v.last.seq+1:
		return broken("the records between %d and %d are missing", v.last.seq, next.seq)
	case next.hash != (row{next, body}).digest(v.last.hash):
		return altered(next.seq)
	}
	if next.kind == KindCheckpoint {
		var record Record
		if json.Unmarshal(body, &record) != nil || record.Checkpoint == nil {
			return altered(next.seq)
		}
		v.checkpoint = *record.Checkpoint
	}
	v.last, v.sawSaved = next, v.sawSaved || v.isSaved(next.seq, next.hash)
	return nil
}

func (v *verifier) isSaved(seq int64, hash string) bool {
	return hash == v.saved.Hash && (v.saved.Seq == 0 || v.saved.Seq == seq)
}

func (v *verifier) finish() error {
	pruned := v.checkpoint.Through
	switch {
	case v.first == link{}:
	case v.first.seq != pruned+1:
		return broken("the trail starts at record %d, but should start at %d: no checkpoint accounts for the difference", v.first.seq, pruned+1)
	case v.first.hash != (row{v.first, v.firstBody}).digest(v.checkpoint.Hash):
		return altered(v.first.seq)
	}
	switch {
	case v.saved == Head{} || v.sawSaved || v.isSaved(pruned, v.checkpoint.Hash):
		return nil
	case v.saved.Seq > v.last.seq:
		return broken("the trail ends at record %d, but the saved head is record %d: its tail was cut", v.last.seq, v.saved.Seq)
	case v.saved.Seq == 0:
		return broken("no record has the saved hash: the trail was cut or rewritten, or that record has been pruned")
	case v.saved.Seq < pruned:
		return broken("the saved head is record %d, and records up to %d have been pruned, so it vouches for nothing; "+
			"check that the retention limits explain that, and use a newer head", v.saved.Seq, pruned)
	}
	return broken("record %d is not the one in the saved head: the trail was rewritten up to there", v.saved.Seq)
}
