package engine

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/result"
)

// An MCP client keeps its OAuth token from the agent, who then could not use a link. A pass stands in for that token
// at one link and nowhere else, and ends no later than the token does.

func passKey(link, pass string) string { return "pass/" + link + "/" + pass }

// issuePass returns "" for the holder of a static token, who can send that.
func (e *Engine) issuePass(link string) (string, error) {
	now := time.Now()
	if e.user.Static || !now.Before(e.user.Expires) {
		return "", nil
	}
	store, err := e.auditStore()
	if err != nil {
		return "", err
	}
	pass := strings.ToLower(rand.Text())
	return pass, store.PutNote(audit.Note{Key: passKey(link, pass), Owner: e.user.Names(), Body: result.Encode(e.user), Expires: e.user.Expires}, now)
}

// PassHolder returns the user who was given a pass for the link with an id.
func (e *Engine) PassHolder(link, pass string) (user identity.User, known bool, _ error) {
	store, err := e.auditStore()
	if err != nil {
		return user, false, err
	}
	body, known, err := store.Note(passKey(link, pass), time.Now())
	if known {
		err = json.Unmarshal(body, &user)
	}
	return user, known, err
}
