package gateway

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// url is the gateway's, as clients know it.
func (g *gateway) url() string { return cmp.Or(g.settings().URL, g.local) }

// checkHost defeats DNS rebinding, by which a web page reaches us under a name that its author controls.
func (g *gateway) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.isOwnName(r) {
			g.turnAway(w, r, http.StatusForbidden, fmt.Sprintf("this gateway is not known as %.100q; "+
				"its operator can set gateway.url, or add the name to gateway.hosts", r.Host))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *gateway) isOwnName(r *http.Request) bool {
	name := hostname(r.Host)
	if ip, err := netip.ParseAddr(name); err == nil {
		reached, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		if ip.IsLoopback() || ip == reached.AddrPort().Addr().Unmap() {
			return true
		}
	}
	settings := g.settings()
	public, err := url.Parse(settings.URL)
	return name == "localhost" || name != "" && err == nil && name == hostname(public.Host) ||
		slices.ContainsFunc(settings.Hosts, func(host string) bool { return name == hostname(host) })
}

func hostname(host string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: host}).Hostname()), ".")
}

// checkOrigin lets a browser call only from our own pages and those of gateway.origins.
func (g *gateway) checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		origin := r.Header.Get("Origin")
		if origin == "" {
			next.ServeHTTP(w, r)
			return
		}
		scheme, _, _ := strings.Cut(g.local, ":")
		allowed := append([]string{g.url(), scheme + "://" + r.Host}, g.settings().Origins...)
		if !slices.ContainsFunc(allowed, func(other string) bool { return sameOrigin(origin, other) }) {
			g.turnAway(w, r, http.StatusForbidden, fmt.Sprintf("pages from %.100q may not call this gateway; "+
				"its operator can add the origin to gateway.origins", origin))
			return
		}
		header := w.Header()
		header.Set("Vary", "Origin")
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, WWW-Authenticate, Retry-After")
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		header.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		header.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
		header.Set("Access-Control-Max-Age", "600")
		w.WriteHeader(http.StatusNoContent)
	})
}

func sameOrigin(one, other string) bool {
	a, errA := url.Parse(one)
	b, errB := url.Parse(other)
	if errA != nil || errB != nil || a.Host == "" || a.Scheme != b.Scheme {
		return false
	}
	usual := "80"
	if a.Scheme == "https" {
		usual = "443"
	}
	return hostname(a.Host) == hostname(b.Host) && cmp.Or(a.Port(), usual) == cmp.Or(b.Port(), usual)
}
