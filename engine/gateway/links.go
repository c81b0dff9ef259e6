package gateway

import (
	"net/http"
	"strings"

	"postern/engine/auth"
)

// links serves uploads and downloads. A browser that opens a link has no token, so the page signs it in. Anything else
// without one must get a refusal, or curl would save the sign-in form as the file.
func (g *gateway) links(page http.Handler) http.Handler {
	byToken := g.checkOrigin(g.admit(func(w http.ResponseWriter, r *http.Request, a admission) { a.engine.ServeLink(w, r) }))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && auth.TokenOf(r) == "" && strings.Contains(r.Header.Get("Accept"), "text/html") {
			page.ServeHTTP(w, r)
		} else {
			byToken.ServeHTTP(w, r)
		}
	})
}
