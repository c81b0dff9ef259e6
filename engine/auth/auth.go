// Package auth finds out who sent a request: the holder of a static token, or the subject of an OpenID provider's
// access token.
package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"postern/engine/identity"
	"postern/engine/registry"
)

// TokenVariable holds the one token of the simplest mode.
const TokenVariable = "POSTERN_AUTH_TOKEN"

// The ways in which authentication fails. No error tells more than its token's holder knows already.
var (
	ErrNoToken     = errors.New("send a token as `Authorization: Bearer TOKEN` or `X-MCP-AUTH: TOKEN`")
	ErrInvalid     = errors.New("the token is not valid here")
	ErrUnavailable = errors.New("the identity provider cannot be reached; try again shortly")
)

// Options configure an Authenticator.
type Options struct {
	// Token is where the one token is kept, or nil.
	Token *registry.Secret
	// Settings returns the registry's gateway block as it is now. The pointer changes when the block may have.
	Settings func() *registry.Gateway
	// LocalURL stands in for gateway.url while the registry has none.
	LocalURL string
	// Exposed means that other machines can reach the gateway, and so try to guess a token.
	Exposed bool
	Log     *slog.Logger
}

// Authenticator checks tokens against the registry in force. It is safe for concurrent use.
type Authenticator struct {
	options Options

	mu       sync.Mutex
	settings *registry.Gateway
	static   *staticTokens
	provider *Provider
}

// New fails if a token cannot be had, or if nobody could ever be let in. It does not need the provider to be up.
func New(options Options) (*Authenticator, error) {
	a := &Authenticator{options: options}
	if err := a.adopt(options.Settings()); err != nil {
		return nil, err
	}
	if a.provider == nil && len(a.static.sources) == 0 {
		return nil, errors.New("the gateway never serves without authentication; set " + TokenVariable +
			" (`openssl rand -hex 32` makes a token), give --token-file, or add gateway.tokens or gateway.oidc to the registry")
	}
	return a, nil
}

// adopt leaves out whatever it reports an error for.
func (a *Authenticator) adopt(settings *registry.Gateway) error {
	var providerErr, staticErr error
	switch {
	case settings.OIDC == nil:
		a.provider = nil
	case a.provider == nil || !reflect.DeepEqual(a.settings.OIDC, settings.OIDC) || a.settings.URL != settings.URL:
		a.provider, providerErr = newProvider(a.options, settings)
	}
	if a.static == nil || !reflect.DeepEqual(a.settings.Tokens, settings.Tokens) {
		a.static, staticErr = newStaticTokens(a.options, settings)
	}
	a.settings = settings
	return errors.Join(providerErr, staticErr)
}

func (a *Authenticator) current() (*staticTokens, *Provider) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if settings := a.options.Settings(); settings != a.settings {
		if err := a.adopt(settings); err != nil {
			a.options.Log.Error(err.Error())
		}
	}
	return a.static, a.provider
}

// Provider returns the OpenID provider, or nil if the registry names none.
func (a *Authenticator) Provider() *Provider {
	_, provider := a.current()
	return provider
}

// Request returns the user whose token a request carries.
func (a *Authenticator) Request(r *http.Request) (identity.User, error) {
	return a.Token(r.Context(), TokenOf(r))
}

// Token returns the user for whom a token stands.
func (a *Authenticator) Token(ctx context.Context, token string) (identity.User, error) {
	if token = strings.TrimSpace(token); token == "" {
		return identity.User{}, ErrNoToken
	}
	static, provider := a.current()
	if user, ok := static.holder(token); ok && user.Person {
		return identity.User{}, invalid("it is a person's, and only signs in to the page; give the client a token of its own")
	} else if ok {
		return user, nil
	}
	if provider == nil {
		return identity.User{}, ErrInvalid
	}
	return provider.bearer(ctx, token)
}

// Static returns the holder of a static token that was typed into the page, which may be a person's.
func (a *Authenticator) Static(token string) (user identity.User, known bool) {
	static, _ := a.current()
	return static.holder(strings.TrimSpace(token))
}

// HasTokens reports whether there is any static token.
func (a *Authenticator) HasTokens() bool {
	static, _ := a.current()
	return len(static.sources) > 0
}

// TokenOf returns a request's token, or "". X-MCP-AUTH comes first, since it exists for set-ups in which a proxy has
// its own use for Authorization.
func TokenOf(r *http.Request) string {
	if value := r.Header.Get("X-MCP-AUTH"); value != "" {
		token, _ := cutBearer(value)
		return token
	}
	if token, ok := cutBearer(r.Header.Get("Authorization")); ok {
		return token
	}
	return ""
}

func cutBearer(value string) (token string, found bool) {
	if scheme, token, ok := strings.Cut(value, " "); ok && strings.EqualFold(scheme, "Bearer") {
		return token, true
	}
	return value, false
}
