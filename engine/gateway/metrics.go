package gateway

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"sync"

	"postern/engine/server"
)

// buckets are the upper bounds, in seconds, of the histogram of calls.
var buckets = [...]float64{0.005, 0.025, 0.1, 0.25, 1, 5, 15, 60}

// metrics are served whatever the roles, so no label may hold a name from the registry or from a request.
type metrics struct {
	mu        sync.Mutex
	responses map[int]int
	calls     map[[2]string]int // by tool and outcome
	within    [len(buckets)]int
	seconds   float64
}

func newMetrics() *metrics { return &metrics{responses: map[int]int{}, calls: map[[2]string]int{}} }

// counting counts the responses of a handler by status.
func (m *metrics) counting(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorder := &statusWriter{ResponseWriter: w}
		next.ServeHTTP(recorder, r)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.responses[cmp.Or(recorder.status, http.StatusOK)]++
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap serves http.ResponseController.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (m *metrics) called(answer server.Answer) {
	outcome := "ok"
	switch {
	case answer.Repeat:
		outcome = "repeat"
	case answer.Challenge != nil:
		outcome = "step_up"
	case answer.IsError:
		outcome = "error"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls[[2]string{answer.Tool, outcome}]++
	m.seconds += answer.Took.Seconds()
	for i, bound := range buckets {
		if answer.Took.Seconds() <= bound {
			m.within[i]++
		}
	}
}

// exposition is a page in Prometheus's text format.
type exposition struct{ bytes.Buffer }

func (e *exposition) family(name, kind, help string) {
	fmt.Fprintf(e, "# HELP %[1]s %[3]s\n# TYPE %[1]s %[2]s\n", name, kind, help)
}

func (e *exposition) gauge(name, help string, value int) {
	e.family(name, "gauge", help)
	fmt.Fprintln(e, name, value)
}

func (m *metrics) expose(e *exposition) {
	m.mu.Lock()
	defer m.mu.Unlock()
	e.family("postern_http_responses_total", "counter", "HTTP responses, by status.")
	for _, status := range slices.Sorted(maps.Keys(m.responses)) {
		fmt.Fprintf(e, "postern_http_responses_total{code=\"%d\"} %d\n", status, m.responses[status])
	}
	e.family("postern_tool_calls_total", "counter", "Tool calls, by tool and outcome.")
	total := 0
	for _, labels := range slices.SortedFunc(maps.Keys(m.calls), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		fmt.Fprintf(e, "postern_tool_calls_total{tool=%q,outcome=%q} %d\n", labels[0], labels[1], m.calls[labels])
		total += m.calls[labels]
	}
	e.family("postern_tool_call_seconds", "histogram", "The time that tool calls took.")
	for i, bound := range buckets {
		fmt.Fprintf(e, "postern_tool_call_seconds_bucket{le=\"%g\"} %d\n", bound, m.within[i])
	}
	fmt.Fprintf(e, "%[1]s_bucket{le=\"+Inf\"} %[2]d\n%[1]s_sum %[3]g\n%[1]s_count %[2]d\n", "postern_tool_call_seconds", total, m.seconds)
}

// metricsHandler wants a token wherever other machines can ask. Any will do, so a scraper's needs no role.
func (g *gateway) metricsHandler() http.Handler {
	if !g.exposed {
		return g.public(http.HandlerFunc(g.serveMetrics))
	}
	return g.admit(func(w http.ResponseWriter, r *http.Request, _ admission) { g.serveMetrics(w, r) })
}

func (g *gateway) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	var e exposition
	g.metrics.expose(&e)
	e.gauge("postern_tool_calls_in_progress", "Tool calls that have not answered yet.", g.callsInProgress())
	e.gauge("postern_sessions", "Open sessions of the protocol revisions that have them.", len(g.sessions.all()))
	e.gauge("go_goroutines", "Number of goroutines that currently exist.", runtime.NumGoroutine())
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write(e.Bytes())
}
