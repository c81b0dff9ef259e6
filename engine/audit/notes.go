package audit

import (
	"database/sql"
	"errors"
	"strings"
	"time"
)

// Note is something short-lived that one replica writes and any may read, such as a session of the page.
// It is no part of the trail.
type Note struct {
	Key     string   // only its digest is stored, so it may be a secret
	Owner   []string // all the names of the user whose note it is. A lock on any of them removes it
	Body    []byte
	Expires time.Time
}

const insertNote = `INSERT INTO notes (id, owner, expires, body) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO `

// AddNote stores a note unless its key is taken. Of any number of attempts in any number of processes, one adds it.
func (s *Store) AddNote(note Note, now time.Time) (added bool, err error) {
	return s.writeNote(insertNote+`NOTHING`, note, now)
}

// PutNote stores a note, in place of any with its key.
func (s *Store) PutNote(note Note, now time.Time) error {
	_, err := s.writeNote(insertNote+`UPDATE SET expires = $3, body = $4`, note, now)
	return err
}

func (s *Store) writeNote(statement string, note Note, now time.Time) (bool, error) {
	if _, err := s.db.Exec(`DELETE FROM notes WHERE expires <= $1`, now.UnixMicro()); err != nil {
		return false, s.explain(err)
	}
	var owner string
	for _, name := range note.Owner {
		owner += ownerMark(name)
	}
	written, err := affected(s.db.Exec(statement, digest(note.Key), owner, note.Expires.UnixMicro(), append([]byte{}, note.Body...)))
	return written, s.explain(err)
}

func ownerMark(name string) string { return "<" + digest(strings.ToLower(name)) + ">" }

// dropNotesOf ends a locked user's sessions for good, so that lifting the lock does not bring a stolen one back.
func dropNotesOf(tx querier, user string) error {
	if user == "" {
		return nil
	}
	_, err := tx.Exec(`DELETE FROM notes WHERE owner LIKE $1`, "%"+ownerMark(user)+"%")
	return err
}

// Note returns the body of the note with a key.
func (s *Store) Note(key string, now time.Time) (body []byte, found bool, err error) {
	err = s.db.QueryRow(`SELECT body FROM notes WHERE id = $1 AND expires > $2`, digest(key), now.UnixMicro()).Scan(&body)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, false, nil
	}
	return body, err == nil, s.explain(err)
}

// DropNote removes the note with a key, if there is one.
func (s *Store) DropNote(key string) error {
	_, err := s.db.Exec(`DELETE FROM notes WHERE id = $1`, digest(key))
	return s.explain(err)
}
