package audit

import "time"

// Claim marks a call that a gateway has taken on, so that a request which only repeats it is not run again.
// It reaches the disk with the next durable record, and so before the change that it guards.
type Claim struct {
	ID       string
	Call     string // a digest, which equal calls of one caller share
	Runner   string // the process that is running it
	Listener string // the request that waits for the result, or "" if that one's connection broke
	Beats    int64  // goes up while the runner lives
	Result   []byte // nil while it runs
}

// AddClaim reports whether it added the claim. It does not while another has the same ID.
func (s *Store) AddClaim(c Claim, now, expires time.Time) (bool, error) {
	added, err := affected(s.db.Exec(`INSERT INTO claims (id, call, runner, listener, beats, expires) VALUES ($1, $2, $3, $4, 0, $5)
		ON CONFLICT (id) DO UPDATE SET call = $2, runner = $3, listener = $4, expires = $5, result = NULL WHERE claims.expires <= $6`,
		c.ID, c.Call, c.Runner, c.Listener, expires.UnixMicro(), now.UnixMicro()))
	return added, s.explain(err)
}

// Claims returns those that have either the ID or the call.
func (s *Store) Claims(id, call string, now time.Time) (claims []Claim, err error) {
	rows, err := s.db.Query(`SELECT id, call, runner, listener, beats, result FROM claims WHERE id = $1 AND expires > $3
		UNION ALL SELECT id, call, runner, listener, beats, result FROM claims WHERE call = $2 AND id <> $1 AND expires > $3`,
		id, call, now.UnixMicro())
	if err != nil {
		return nil, s.explain(err)
	}
	defer rows.Close()
	for rows.Next() {
		var c Claim
		if err := rows.Scan(&c.ID, &c.Call, &c.Runner, &c.Listener, &c.Beats, &c.Result); err != nil {
			return nil, s.explain(err)
		}
		claims = append(claims, c)
	}
	return claims, s.explain(rows.Err())
}

// PassClaim changes a claim's listener, and reports whether it still had the one named.
func (s *Store) PassClaim(id, from, to string) (bool, error) {
	passed, err := affected(s.db.Exec(`UPDATE claims SET listener = $1 WHERE id = $2 AND listener = $3`, to, id, from))
	return passed, s.explain(err)
}

// Beat shows that a runner lives, and keeps its claims from expiring.
func (s *Store) Beat(runner string, expires time.Time) error {
	_, err := s.db.Exec(`UPDATE claims SET beats = beats + 1, expires = $1 WHERE runner = $2`, expires.UnixMicro(), runner)
	return s.explain(err)
}

// SettleClaim stores a claim's result. From then on it is found under the given call, which may be its own ID.
func (s *Store) SettleClaim(id, call string, result []byte, expires time.Time) error {
	_, err := s.db.Exec(`UPDATE claims SET call = $1, runner = '', result = $2, expires = $3 WHERE id = $4`,
		call, result, expires.UnixMicro(), id)
	return s.explain(err)
}

// DropClaim forgets a claim.
func (s *Store) DropClaim(id string) error {
	_, err := s.db.Exec(`DELETE FROM claims WHERE id = $1`, id)
	return s.explain(err)
}
