package audit

import (
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"postern/engine/identity"
)

// The states of a request.
const (
	Pending  = "pending"
	Approved = "approved"
	Refused  = "refused"
)

// What one caller may have waiting.
const (
	maxRequests     = 100
	maxRequestBytes = 64 << 20
)

// Request is a call that waits for the operator. It does not change while it is pending, so what the
// operator read is what they answer. It is removed when it is used, or has expired.
type Request struct {
	ID       string    `json:"-"`
	State    string    `json:"-"`
	Approver string    `json:"-"`
	Expires  time.Time `json:"-"`
	Binding  string    `json:"-"` // a digest of all that a repeated call must have the same

	Call     string        `json:"call"`
	Caller   string        `json:"caller"`
	Tool     string        `json:"tool"`
	Summary  string        `json:"summary"`
	Servers  []string      `json:"servers"`
	Asked    time.Time     `json:"asked"`
	Lifetime time.Duration `json:"lifetime"` // to be answered in, and then again to be used in
	Prompt   string        `json:"prompt"`   // what the operator reads; not masked, so it goes once it is answered
	Grants   []string      `json:"grants"`   // what approval allows, in terms that the engine knows
	Done     []string      `json:"done"`     // the servers that the call has already changed

	// These are for a gateway.
	Subject    string         `json:"subject,omitempty"` // of the caller
	Names      []string       `json:"names,omitempty"`   // of the caller
	Review     *Review        `json:"review,omitempty"`
	AnsweredBy *identity.User `json:"answered_by,omitempty"` // if that was on the page
}

func (r *Request) record(now time.Time, actor string) []Record {
	return []Record{{
		Time: now, Call: r.Call, Caller: actor, Subject: r.Subject, Tool: r.Tool, Summary: r.Summary,
		Approval: &Approval{ID: r.ID, Event: r.State, Servers: r.Servers, Approver: r.Approver},
	}}
}

const (
	requestColumns = `id, state, approver, expires, body`
	deleteExpired  = `DELETE FROM requests WHERE expires <= $1`
)

// scanRequest returns nil if there is no row.
func scanRequest(row *sql.Row) (*Request, error) {
	var r Request
	var expires int64
	var body []byte
	err := row.Scan(&r.ID, &r.State, &r.Approver, &expires, &body)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	r.Expires = time.UnixMicro(expires)
	return &r, json.Unmarshal(body, &r)
}

// File stores a request and returns its id, or that of the same request if it is already there.
// A different request for the same call is replaced.
func (s *Store) File(r Request) (id string, err error) {
	r.State, r.Grants = Pending, slices.Sorted(slices.Values(r.Grants))
	body, err := encode(r)
	if err != nil {
		return "", s.explain(err)
	}
	err = s.change(func(tx querier) ([]Record, error) {
		if _, err := tx.Exec(deleteExpired, r.Asked.UnixMicro()); err != nil {
			return nil, err
		}
		earlier, err := scanRequest(tx.QueryRow(`SELECT `+requestColumns+` FROM requests WHERE binding = $1`, r.Binding))
		if err != nil {
			return nil, err
		}
		if earlier != nil && slices.Equal(earlier.Grants, r.Grants) && slices.Equal(earlier.Done, r.Done) {
			r.ID = earlier.ID
			return nil, nil
		}
		if _, err := tx.Exec(`DELETE FROM requests WHERE binding = $1`, r.Binding); err != nil {
			return nil, err
		}
		var count, size int64
		if err := tx.QueryRow(`SELECT COUNT(*), COALESCE(SUM(size), 0) FROM requests WHERE caller = $1`, r.Caller).Scan(&count, &size); err != nil {
			return nil, err
		}
		if count >= maxRequests || size >= maxRequestBytes {
			return nil, refuse("%d requests of this caller are already waiting, and there is no room for more; "+
				"the operator can answer them with `postern approve`", count)
		}
		_, err = tx.Exec(`INSERT INTO requests (id, binding, caller, state, approver, expires, size, body) VALUES ($1, $2, $3, $4, '', $5, $6, $7)`,
			r.ID, r.Binding, r.Caller, r.State, r.Asked.Add(r.Lifetime).UnixMicro(), len(body), string(body))
		return r.record(r.Asked, r.Caller), err
	})
	return r.ID, err
}

// Waiting returns the ids of the pending requests, oldest first.
func (s *Store) Waiting(now time.Time) ([]string, error) {
	ids, err := column(s.db.Query(`SELECT id FROM requests WHERE state = $1 AND expires > $2 ORDER BY expires`, Pending, now.UnixMicro()))
	return ids, s.explain(err)
}

// ApprovedLike returns the id of an approval that is still unused and was given for much the same call as r, or "".
func (s *Store) ApprovedLike(r *Request) (string, error) {
	ids, err := column(s.db.Query(`SELECT id FROM requests WHERE caller = $1 AND state = $2 AND expires > $3 AND binding <> $4`,
		r.Caller, Approved, r.Asked.UnixMicro(), r.Binding))
	if err != nil {
		return "", s.explain(err)
	}
	for _, id := range ids {
		other, err := scanRequest(s.db.QueryRow(`SELECT `+requestColumns+` FROM requests WHERE id = $1`, id))
		if err != nil {
			return "", s.explain(err)
		}
		if other != nil && other.Subject == r.Subject && other.Tool == r.Tool && other.Summary == r.Summary && slices.Equal(other.Servers, r.Servers) {
			return id, nil
		}
	}
	return "", nil
}

// Pending returns a request that awaits an answer.
func (s *Store) Pending(id string, now time.Time) (*Request, error) {
	r, err := scanRequest(s.db.QueryRow(`SELECT `+requestColumns+` FROM requests WHERE id = $1 AND expires > $2`,
		strings.ToLower(strings.TrimSpace(id)), now.UnixMicro()))
	switch {
	case err != nil:
		return nil, s.explain(err)
	case r == nil:
		return nil, refuse("no request %.40q is waiting: it has expired or been used, or belongs to another state folder; "+
			"`postern approve --list` shows those that are", id)
	case r.State != Pending:
		return nil, refuse("request %s has already been %s by %q", r.ID, r.State, r.Approver)
	}
	return r, nil
}

// Answer sets a pending request to Approved or Refused. It is for the operator's commands: no tool may reach it.
func (s *Store) Answer(r *Request, state, approver string, now time.Time) error {
	r.State, r.Approver, r.Expires, r.Prompt, r.Review = state, approver, now.Add(r.Lifetime), "", nil
	body, err := encode(r)
	if err != nil {
		return s.explain(err)
	}
	defer s.dialect.scrub(s.db)
	return s.change(func(tx querier) ([]Record, error) {
		changed, err := affected(tx.Exec(`UPDATE requests SET state = $1, approver = $2, expires = $3, body = $4
			WHERE id = $5 AND state = $6 AND expires > $7`, state, approver, r.Expires.UnixMicro(), string(body), r.ID, Pending, now.UnixMicro()))
		if err == nil && !changed {
			err = refuse("request %s expired or was answered meanwhile, so nothing changed; have the agent repeat the call", r.ID)
		}
		return r.record(now, approver), err
	})
}

// Take returns the request with a binding, or nil. One that has been answered is removed, and of any number of
// processes only one gets it. The removal reaches the disk with the next durable record.
func (s *Store) Take(binding string, now time.Time) (*Request, error) {
	r, err := scanRequest(s.db.QueryRow(`SELECT `+requestColumns+` FROM requests WHERE binding = $1 AND expires > $2`, binding, now.UnixMicro()))
	if err != nil || r == nil || r.State == Pending {
		return r, s.explain(err)
	}
	if taken, err := affected(s.db.Exec(`DELETE FROM requests WHERE id = $1`, r.ID)); !taken {
		return nil, s.explain(err)
	}
	return r, nil
}

// Withdraw removes the request with a binding, because its call has been answered by another route.
func (s *Store) Withdraw(binding string) error {
	return s.remove(`DELETE FROM requests WHERE binding = $1`, binding)
}

// remove deletes requests, and leaves no copy of their prompts.
func (s *Store) remove(statement string, args ...any) error {
	removed, err := affected(s.db.Exec(statement, args...))
	if removed {
		s.dialect.scrub(s.db)
	}
	return s.explain(err)
}
