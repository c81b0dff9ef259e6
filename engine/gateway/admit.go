package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"postern/engine"
	"postern/engine/auth"
	"postern/engine/identity"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// admission is a request's right to be served.
type admission struct {
	user   identity.User
	engine *engine.Engine // that user's handle
	caller *caller
}

// admit passes on only the requests of users who are known, not locked and within their limits.
func (g *gateway) admit(next func(http.ResponseWriter, *http.Request, admission)) http.Handler {
	return g.admitBy(g.auth.Request, next)
}

func (g *gateway) admitBy(identify func(*http.Request) (identity.User, error), next func(http.ResponseWriter, *http.Request, admission)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, err := identify(r)
		if err != nil {
			g.refuse(w, r, err)
			return
		}
		limits := g.settings().Limits
		c := g.callers.get(user.Subject)
		c.limitTo(limits)
		if !c.rate.Allow() {
			tooMany(w, fmt.Sprintf("the limit is %d requests a second for each caller", limits.RequestsPerSecond))
			return
		}
		if !c.requests.Take() {
			tooMany(w, tooManyOpen)
			return
		}
		defer c.requests.Release()
		handle, err := g.engine.For(user)
		if err != nil {
			g.refuse(w, r, err)
			return
		}
		next(w, r, admission{user, handle, c})
	})
}

// refuse answers a request for which there is no user or no handle.
func (g *gateway) refuse(w http.ResponseWriter, r *http.Request, err error) {
	switch {
	case errors.Is(err, auth.ErrNoToken):
		g.challenge(w)
		g.turnAway(w, r, http.StatusUnauthorized, err.Error())
	case errors.Is(err, auth.ErrInvalid), errors.Is(err, engine.ErrSessionEnded):
		g.challenge(w, "error", "invalid_token", "error_description", err.Error())
		g.turnAway(w, r, http.StatusUnauthorized, err.Error())
	case errors.Is(err, engine.ErrLocked):
		http.Error(w, err.Error(), http.StatusForbidden)
	case errors.Is(err, auth.ErrUnavailable):
		w.Header().Set("Retry-After", "5")
		g.turnAway(w, r, http.StatusServiceUnavailable, err.Error())
	default:
		g.log.Error("a request was refused: " + err.Error())
		http.Error(w, "nothing ran, because of a fault that the gateway's log describes", http.StatusServiceUnavailable)
	}
}

// challenge tells a client how to get a token that will do. The parameters are names and values in turn.
func (g *gateway) challenge(w http.ResponseWriter, parameters ...string) {
	parameters = append(parameters, "realm", "postern")
	if g.settings().OIDC != nil {
		parameters = append(parameters, "resource_metadata", g.url()+metadataPath+"/mcp")
	}
	var pairs []string
	for i := 0; i < len(parameters); i += 2 {
		pairs = append(pairs, parameters[i]+`="`+strings.Map(quotable, parameters[i+1])+`"`)
	}
	w.Header().Set("WWW-Authenticate", "Bearer "+strings.Join(pairs, ", "))
}

// quotable keeps to the characters that RFC 6750 allows in a parameter.
func quotable(r rune) rune {
	if r < ' ' || r > '~' || r == '"' || r == '\\' {
		return -1
	}
	return r
}

// stepUp is the challenge of RFC 9470.
func (g *gateway) stepUp(w http.ResponseWriter, wanted identity.Challenge) {
	parameters := []string{"error", "insufficient_user_authentication", "error_description", "this change needs a fresh or stronger sign-in"}
	if wanted.MaxAge > 0 {
		parameters = append(parameters, "max_age", fmt.Sprint(int(wanted.MaxAge.Seconds())))
	}
	if len(wanted.ACR) > 0 {
		parameters = append(parameters, "acr_values", strings.Join(wanted.ACR, " "))
	}
	g.challenge(w, parameters...)
}

// serveMetadata names the identity provider, as RFC 9728 has it: the resource is the URL that leads to this path.
func (g *gateway) serveMetadata(w http.ResponseWriter, r *http.Request) {
	provider, path := g.settings().OIDC, strings.TrimPrefix(r.URL.Path, metadataPath)
	if provider == nil || path != "" && path != "/mcp" && path != "/sse" {
		http.NotFound(w, r)
		return
	}
	sdkauth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource: g.url() + path, ResourceName: "postern", AuthorizationServers: []string{provider.Issuer},
		ScopesSupported: provider.AccessScopes, BearerMethodsSupported: []string{"header"},
	}).ServeHTTP(w, r)
}
