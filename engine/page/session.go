package page

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"postern/engine/identity"
)

// A session is a note in the store, so every replica knows it and signing out or a lock ends it on all. The browser has only a
// random secret, from which come the note's key and the forms' CSRF token. So neither
// the cookie nor the store reveals a token.

const sessionCookie = "postern-session"

type session struct {
	User identity.User
	// Token is the static token that signed in, if one did. It is checked at every request, so that the session
	// follows the token's groups and ends with the token.
	Token string
	// Issuer is the provider that signed the user in, if one did. Its sessions end when the registry names another.
	Issuer string

	secret string
}

var errSignedOut = errors.New("nobody is signed in")

func (s session) key() string  { return "session/" + s.secret }
func (s session) csrf() string { return derive(s.secret, "csrf") }

// openSession replaces whatever session the browser had.
func (p *page) openSession(w http.ResponseWriter, r *http.Request, s session) error {
	lifetime := time.Duration(p.Settings().SessionSeconds) * time.Second
	// An ID token's expiry says how long it may be presented, not how long the sign-in holds.
	s.secret, s.User.Expires = rand.Text(), time.Now().Add(lifetime)
	if _, err := p.Engine.For(s.User); err != nil {
		return err
	}
	if err := p.dropSession(r); err != nil {
		return err
	}
	if err := p.Store.PutNote(sealedNote(s.key(), s.User, s, s.User.Expires), time.Now()); err != nil {
		return err
	}
	p.Log.Info("signed in to the page", "user", s.User.Caller())
	p.setCookie(w, r, sessionCookie, s.secret, lifetime)
	return nil
}

// session looks at the cookie alone: a bearer token is an agent's, and opens nothing here.
func (p *page) session(r *http.Request) (session, error) {
	s := session{secret: p.cookie(r, sessionCookie)}
	if s.secret == "" {
		return s, errSignedOut
	}
	if found, err := p.openNote(s.key(), &s); err != nil {
		return s, err
	} else if !found || !s.User.Static && !p.trusts(s.Issuer) {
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

func (p *page) trusts(issuer string) bool {
	_, settings, err := p.provider()
	return err == nil && settings.Issuer == issuer
}

func (p *page) dropSession(r *http.Request) error {
	return p.Store.DropNote(session{secret: p.cookie(r, sessionCookie)}.key())
}

// cookieName has the prefix with which no neighbouring domain can plant the cookie. Only https may use it.
func (p *page) cookieName(r *http.Request, name string) (prefixed string, secure bool) {
	if strings.HasPrefix(p.URL(), "https:") || r.Header.Get("X-Forwarded-Proto") == "https" {
		return "__Host-" + name, true
	}
	return name, false
}

func (p *page) cookie(r *http.Request, name string) string {
	name, _ = p.cookieName(r, name)
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// setCookie removes the cookie if its lifetime is negative. Lax lets the link in a chat message work; no GET changes anything.
func (p *page) setCookie(w http.ResponseWriter, r *http.Request, name, value string, lifetime time.Duration) {
	name, secure := p.cookieName(r, name)
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()), Secure: secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}
