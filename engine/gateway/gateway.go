// Package gateway serves the engine over HTTP to a team. It authenticates each request, and hands it to the same tools
// that a local client has, through that user's handle on the engine.
package gateway

import (
	"context"
	"log/slog"
	"net/http"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/auth"
	"postern/engine/parcel"
	"postern/engine/registry"
	"postern/engine/reissue"
)

// gateway answers requests.
type gateway struct {
	engine *engine.Engine
	auth   *auth.Authenticator
	store  *audit.Store
	guard  *reissue.Guard
	log    *slog.Logger
	local  string // the URL of the listener

	draining context.Context  // ends when shutdown begins
	callers  *table[*caller]  // by subject
	visitors *table[*visitor] // by address
	proxied  bool
	exposed  bool // to other machines
	sessions sessions
	metrics  *metrics
}

// newGateway fails if the registry, the store or a token cannot be had.
func newGateway(draining context.Context, e *engine.Engine, l *Listener) (*gateway, error) {
	if err := e.Prepare(); err != nil {
		return nil, err
	}
	store, err := e.Store()
	if err != nil {
		return nil, err
	}
	store.Conceal(l.options.Log)
	g := &gateway{
		engine: e, store: store, guard: reissue.New(store, reissue.Usual, l.options.Log), log: l.options.Log, local: l.URL(),
		draining: draining, callers: newTable(newCaller), visitors: newTable(newVisitor), proxied: l.options.BehindProxy, exposed: l.exposed(),
		metrics: newMetrics(),
	}
	if g.exposed && g.settings().URL == "" {
		g.log.Warn("links to files and approvals will point at " + g.local + "; set gateway.url to the address that callers use")
	}
	e.ServedAt(g.local)
	e.SweepParcels()
	g.auth, err = auth.New(auth.Options{Token: l.options.Token, Settings: g.settings, LocalURL: g.local, Exposed: g.exposed, Log: g.log})
	return g, err
}

// settings are those of the last good registry, of which there has been one since Prepare.
func (g *gateway) settings() *registry.Gateway {
	reg, _, _ := g.engine.Registry()
	return &reg.Gateway
}

func (g *gateway) routes() http.Handler {
	protocol := g.newProtocol()
	mux := http.NewServeMux()
	mux.Handle("/mcp", g.checkOrigin(g.admit(protocol.streamable)))
	mux.Handle("/mcp/{$}", g.checkOrigin(g.admit(protocol.streamable)))
	mux.Handle("/sse", g.checkOrigin(g.admit(protocol.legacy)))
	page := g.page()
	mux.Handle(parcel.Path, g.links(page))
	mux.Handle("/", page)
	mux.Handle(metadataPath, g.public(http.HandlerFunc(g.serveMetadata)))
	mux.Handle(metadataPath+"/", g.public(http.HandlerFunc(g.serveMetadata)))

	// Probes and scrapers come by whatever name they know the machine, and learn no names here.
	front := http.NewServeMux()
	front.HandleFunc("GET /healthz", serveHealth)
	front.Handle("GET /metrics", g.metricsHandler())
	front.Handle("/", g.checkHost(mux))
	return g.metrics.counting(front)
}

func serveHealth(w http.ResponseWriter, _ *http.Request) {
	_, _ = w.Write([]byte("ok\n"))
}
