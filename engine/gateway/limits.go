package gateway

import (
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"postern/engine/registry"
	"postern/engine/server"
)

const (
	// requestsPerCall leaves a caller whose calls are at the limit room for streams, answers and cancellations.
	requestsPerCall = 4
	// burstSeconds is how much of its rate a caller or an address may save up.
	burstSeconds = 2
	// Each address may be refused so often in a second, and may ask so often for what needs no token.
	refusalsPerSecond = 20
	visitsPerSecond   = 200
	// mostEntries bounds a table, however many addresses call.
	mostEntries = 50_000
	forgetAfter = time.Minute
)

// caller is what one subject is using.
type caller struct {
	rate            *rate.Limiter
	calls, requests server.Slots
}

func newCaller() *caller { return &caller{rate: rate.NewLimiter(rate.Inf, 0)} }

func (c *caller) busy() bool { return c.calls.Taken()+c.requests.Taken() > 0 }

// limitTo follows the registry.
func (c *caller) limitTo(limits registry.GatewayLimits) {
	c.calls.SetLimit(limits.ConcurrentCalls)
	c.requests.SetLimit(requestsPerCall * limits.ConcurrentCalls)
	if perSecond := rate.Limit(limits.RequestsPerSecond); c.rate.Limit() != perSecond {
		c.rate.SetBurst(burstSeconds * limits.RequestsPerSecond)
		c.rate.SetLimit(perSecond)
	}
}

// visitor is an address, for requests that no token vouches for.
type visitor struct{ refusals, visits *rate.Limiter }

func newVisitor() *visitor {
	return &visitor{rate.NewLimiter(refusalsPerSecond, 5*refusalsPerSecond), rate.NewLimiter(visitsPerSecond, burstSeconds*visitsPerSecond)}
}

func (*visitor) busy() bool { return false }

// table makes entries as they are needed, and forgets idle ones.
type table[T interface{ busy() bool }] struct {
	create func() T

	mu      sync.Mutex
	entries map[string]entry[T]
	swept   time.Time
}

type entry[T any] struct {
	value T
	used  time.Time
}

func newTable[T interface{ busy() bool }](create func() T) *table[T] {
	return &table[T]{create: create, entries: map[string]entry[T]{}}
}

func (t *table[T]) get(key string) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	if full := len(t.entries) >= mostEntries; full || now.Sub(t.swept) > forgetAfter {
		maps.DeleteFunc(t.entries, func(_ string, e entry[T]) bool { return !e.value.busy() && (full || now.Sub(e.used) > forgetAfter) })
		t.swept = now
	}
	e, ok := t.entries[key]
	if !ok {
		e.value = t.create()
	}
	t.entries[key] = entry[T]{e.value, now}
	return e.value
}

func (t *table[T]) sum(count func(T) int) (total int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range t.entries {
		total += count(e.value)
	}
	return total
}

func (g *gateway) callsInProgress() int {
	return g.callers.sum(func(c *caller) int { return c.calls.Taken() })
}

func (g *gateway) visitorOf(r *http.Request) *visitor {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr()
	if g.proxied { // only the last entry is the proxy's own word
		hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
		if client, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			address = client
		}
	}
	return g.visitors.get(machineOf(address).String())
}

// public limits the requests for what is served without a token.
func (g *gateway) public(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !g.visitorOf(r).visits.Allow() {
			w.Header().Set("Connection", "close")
			tooMany(w, "too many requests from this address")
			return
		}
		next.ServeHTTP(w, r)
	})
}

// turnAway refuses a stranger, and keeps no connection open for it. Good tokens from the same address are not held up.
func (g *gateway) turnAway(w http.ResponseWriter, r *http.Request, status int, message string) {
	w.Header().Set("Connection", "close")
	if !g.visitorOf(r).refusals.Allow() {
		tooMany(w, "too many refused requests from this address")
		return
	}
	http.Error(w, message, status)
}

const tooManyOpen = "this caller has too many requests and streams open"

func tooMany(w http.ResponseWriter, message string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, message+"; nothing ran, so try again in a moment", http.StatusTooManyRequests)
}
