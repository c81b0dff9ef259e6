package gateway

import (
	"fmt"
	"net/http"
	"strings"

	"postern/engine/auth"
	"postern/engine/identity"
	"postern/engine/parcel"
)

// links serves uploads and downloads. A browser that opens a link has no token, so the page signs it in. Anything else
// without one must get a refusal, or curl would save the sign-in form as the file.
func (g *gateway) links(page http.Handler) http.Handler {
	byToken := g.checkOrigin(g.admitBy(g.linkUser, func(w http.ResponseWriter, r *http.Request, a admission) { a.engine.ServeLink(w, r) }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && auth.TokenOf(r)+r.Header.Get(parcel.PassHeader) == "" && strings.Contains(r.Header.Get("Accept"), "text/html") {
			page.ServeHTTP(w, r)
		} else {
			byToken.ServeHTTP(w, r)
		}
	})
}

// linkUser goes by the link's pass only if there is no token.
func (g *gateway) linkUser(r *http.Request) (identity.User, error) {
	pass := r.Header.Get(parcel.PassHeader)
	if pass == "" || auth.TokenOf(r) != "" {
		return g.auth.Request(r)
	}
	user, known, err := g.engine.PassHolder(strings.TrimPrefix(r.URL.Path, parcel.Path), pass)
	if err == nil && !known {
		err = fmt.Errorf("%w: this pass has expired, or is for another link; repeat the tool call for a new one", auth.ErrInvalid)
	}
	return user, err
}
