package audit

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"time"
)

// Claim is the state of something that may be done only once, such as a request that a client might send again.
type Claim struct {
	Won     bool // by this attempt. Otherwise an earlier one has it
	Settled bool // its winner has stored a result
	Result  []byte
}

// digest stands for a text of any length and content in an indexed column.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Claim takes a key until it expires. Of any number of attempts in any number of processes, one wins.
// The claim reaches the disk with the next durable record, and so before any change that it guards.
func (s *Store) Claim(key string, now, expires time.Time) (Claim, error) {
	won, err := affected(s.db.Exec(`INSERT INTO claims (digest, holder, expires) VALUES ($1, $2, $3)
		ON CONFLICT (digest) DO UPDATE SET holder = $2, expires = $3, result = NULL WHERE claims.expires <= $4 OR claims.holder = $2`,
		digest(key), rand.Text(), expires.UnixMicro(), now.UnixMicro()))
	if err != nil || won {
		return Claim{Won: won}, s.explain(err)
	}
	claim, _, err := s.Claimed(key, now)
	return claim, err
}

// Claimed looks at a key without taking it.
func (s *Store) Claimed(key string, now time.Time) (claim Claim, held bool, err error) {
	err = s.db.QueryRow(`SELECT result IS NOT NULL, result FROM claims WHERE digest = $1 AND expires > $2`,
		digest(key), now.UnixMicro()).Scan(&claim.Settled, &claim.Result)
	if errors.Is(err, sql.ErrNoRows) {
		return Claim{}, false, nil
	}
	return claim, err == nil, s.explain(err)
}

// Settle stores the result of a claim that was won, for later attempts to find. It is stored as it is, unmasked.
func (s *Store) Settle(key string, result []byte) error {
	_, err := s.db.Exec(`UPDATE claims SET result = $1 WHERE digest = $2`, append([]byte{}, result...), digest(key))
	return s.explain(err)
}

// Release gives a key up, so that it can be won again.
func (s *Store) Release(key string) error {
	_, err := s.db.Exec(`DELETE FROM claims WHERE digest = $1`, digest(key))
	return s.explain(err)
}
