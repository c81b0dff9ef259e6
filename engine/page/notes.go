package page

import (
	"encoding/json"
	"time"

	"postern/engine/audit"
	"postern/engine/result"
)

// This file keeps what the page remembers for a user, such as their last result, where any replica finds it.

func (v *visit) noteKey(name string) string { return v.session.User.Key() + "/" + name }

func (v *visit) note(name string, value any, lifetime time.Duration) audit.Note {
	return audit.Note{Key: v.noteKey(name), Owner: v.session.User.Names(), Body: result.Encode(value), Expires: time.Now().Add(lifetime)}
}

func (v *visit) remember(name string, value any, lifetime time.Duration) error {
	return v.page.unavailable(v.page.Store.PutNote(v.note(name, value, lifetime), time.Now()))
}

// recall leaves into as it is if nothing is remembered.
func (v *visit) recall(name string, into any) (found bool, err error) {
	body, found, err := v.page.Store.Note(v.noteKey(name), time.Now())
	if found {
		err = json.Unmarshal(body, into)
	}
	return found, v.page.unavailable(err)
}
