package auth

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"postern/engine/identity"
	"postern/engine/redact"
	"postern/engine/registry"
)

const (
	// shortestExposed puts a token out of the reach of guessing over a network.
	shortestExposed = 16
	// rereadAfter is how long a token stays good after its file has been changed or removed.
	rereadAfter = time.Second
)

// staticTokens are the one token and the registry's named ones.
type staticTokens struct {
	exposed bool
	log     *slog.Logger

	mu      sync.Mutex
	sources []source
	read    time.Time
	problem string // as last reported
}

type source struct {
	label  string
	secret *registry.Secret
	user   identity.User

	digest [sha256.Size]byte // which has one length, so that comparing tells nothing of the token's
	err    error
}

func newStaticTokens(options Options, settings *registry.Gateway) (*staticTokens, error) {
	s := &staticTokens{exposed: options.Exposed, log: options.Log}
	if options.Token != nil {
		s.sources = append(s.sources, source{label: "the gateway's token", secret: options.Token, user: holderOf(identity.TokenSubject, nil)})
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Tokens)) {
		named := settings.Tokens[name]
		user := holderOf(identity.TokenSubject+":"+name, named.Groups)
		user.Person = named.Person
		s.sources = append(s.sources, source{label: "gateway.tokens." + name, secret: named.Token, user: user})
	}
	return s, s.load(true)
}

func holderOf(subject string, groups []string) identity.User {
	return identity.User{Subject: subject, Name: subject, Groups: groups, Static: true}
}

// load fetches the tokens. Commands are run only the first time, since one may prompt a person.
func (s *staticTokens) load(first bool) error {
	var problems []error
	for i := range s.sources {
		next := &s.sources[i]
		if first || next.secret.File != "" {
			next.digest, next.err = s.fetch(next.secret)
		}
		twin := slices.IndexFunc(s.sources[:i], func(other source) bool { return other.err == nil && other.digest == next.digest })
		if next.err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", next.label, next.err))
		} else if twin >= 0 {
			problems = append(problems, fmt.Errorf("%s and %s are the same token, so it would name nobody; give each its own", s.sources[twin].label, next.label))
		}
	}
	s.read = time.Now()
	return errors.Join(problems...)
}

func (s *staticTokens) fetch(secret *registry.Secret) (digest [sha256.Size]byte, err error) {
	token, err := secret.Resolve(context.Background())
	switch token = strings.TrimSpace(token); {
	case err != nil:
		return digest, err
	case token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return digest, errors.New("a token is one word of printable ASCII, alone on the first line; `openssl rand -hex 32` makes one")
	case s.exposed && len(token) < shortestExposed:
		return digest, fmt.Errorf("a token that other machines can try needs at least %d characters; `openssl rand -hex 32` makes one", shortestExposed)
	}
	redact.Remember(token)
	return sha256.Sum256([]byte(token)), nil
}

// holder compares a token with every known one, in constant time.
func (s *staticTokens) holder(token string) (user identity.User, found bool) {
	digest := sha256.Sum256([]byte(token))
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.read) > rereadAfter {
		if err := s.load(false); err == nil {
			s.problem = ""
		} else if err.Error() != s.problem {
			s.problem = err.Error()
			s.log.Error("a token is out of use: " + s.problem)
		}
	}
	matches := 0
	for _, known := range s.sources {
		if subtle.ConstantTimeCompare(digest[:], known.digest[:]) == 1 && known.err == nil {
			user = known.user
			matches++
		}
	}
	return user, matches == 1
}
