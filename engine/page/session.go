package page

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/result"
)

// A session is a note in the store, so every replica knows it and signing out or a lock ends it on all. The browser has only a
// random secret, from which come the note's key, the key that seals the note, and the forms' CSRF token. So neither
// the cookie nor the store reveals a token.

const sessionCookie = "postern-session"

type session struct {
	User identity.User
	// Token is the static token that signed in, if one did. It is checked at every request, so that the session
	// follows the token's groups and ends with the token.
	Token string

	secret string
}

var errSignedOut = errors.New("nobody is signed in")

// derive gives a secret for one purpose, which tells nothing of the one it came from.
func derive(secret, purpose string) string { return hex.EncodeToString(deriveKey(secret, purpose)) }

func deriveKey(secret, purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}

func (s session) key() string  { return "session/" + s.secret }
func (s session) csrf() string { return derive(s.secret, "csrf") }

func (s session) sealer() cipher.AEAD {
	block, _ := aes.NewCipher(deriveKey(s.secret, "seal")) // the key has a right length
	sealer, _ := cipher.NewGCMWithRandomNonce(block)       // and the block is AES
	return sealer
}

// openSession replaces whatever session the browser had.
func (p *page) openSession(w http.ResponseWriter, r *http.Request, s session) error {
	lifetime := time.Duration(p.Settings().SessionSeconds) * time.Second
	// An ID token's expiry says how long it may be presented, not how long the sign-in holds.
	s.secret, s.User.Expires = rand.Text(), time.Now().Add(lifetime)
	if _, err := p.handleOf(s.User); err != nil {
		return err
	}
	if err := p.dropSession(r); err != nil {
		return err
	}
	note := audit.Note{Key: s.key(), Owner: s.User.Names(), Body: s.sealer().Seal(nil, nil, result.Encode(s), nil), Expires: s.User.Expires}
	if err := p.Store.PutNote(note, time.Now()); err != nil {
		return p.unavailable(err)
	}
	p.Log.Info("signed in to the page", "user", s.User.Caller())
	p.setCookie(w, sessionCookie, s.secret, lifetime)
	return nil
}

// session looks at the cookie alone: a bearer token is an agent's, and opens nothing here.
func (p *page) session(r *http.Request) (session, error) {
	s := session{secret: p.cookie(r, sessionCookie)}
	if s.secret == "" {
		return s, errSignedOut
	}
	sealed, _, err := p.Store.Note(s.key(), time.Now())
	if err != nil {
		return s, p.unavailable(err)
	}
	body, err := s.sealer().Open(nil, nil, sealed, nil)
	if err != nil || json.Unmarshal(body, &s) != nil || !s.User.Static && p.Auth.Provider() == nil {
		return s, errSignedOut
	}
	if s.User.Static {
		holder, known := p.Auth.Static(s.Token)
		if !known || holder.Subject != s.User.Subject {
			return s, errSignedOut
		}
		s.User.Groups, s.User.Person = holder.Groups, holder.Person
	}
	return s, nil
}

func (p *page) dropSession(r *http.Request) error {
	return p.unavailable(p.Store.DropNote(session{secret: p.cookie(r, sessionCookie)}.key()))
}

// cookieName has the prefix with which no neighbouring domain can plant the cookie. Only https may use it.
func (p *page) cookieName(name string) (prefixed string, secure bool) {
	if strings.HasPrefix(p.URL(), "https:") {
		return "__Host-" + name, true
	}
	return name, false
}

func (p *page) cookie(r *http.Request, name string) string {
	name, _ = p.cookieName(name)
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes the cookie if its lifetime is negative. Lax lets the link in a chat message work; no GET changes anything.
func (p *page) setCookie(w http.ResponseWriter, name, value string, lifetime time.Duration) {
	name, secure := p.cookieName(name)
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
