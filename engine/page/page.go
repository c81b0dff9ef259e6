// Package page is the gateway's page for people: approvals, the fleet, jobs, the audit trail, locks, and a box to run a
// command. It decides nothing. All that it shows and does goes through the signed-in user's handle on the engine.
package page

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/auth"
	"postern/engine/gate"
	"postern/engine/parcel"
	"postern/engine/registry"
)

// contentPolicy allows no script at all, and nothing from elsewhere.
const contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

// Gateway is what the page needs of the server that it is a part of.
type Gateway struct {
	Engine   *engine.Engine
	Store    *audit.Store // only for the page's own notes
	Auth     *auth.Authenticator
	Settings func() *registry.Gateway
	URL      func() string // as browsers know it
	// TakeCall counts a call against the limits that a user's MCP calls have.
	TakeCall func(subject string) (release func(), err error)
	Log      *slog.Logger
}

type page struct {
	Gateway
	mux         *http.ServeMux
	crossOrigin http.CrossOriginProtection
}

// New returns the page, to be served at the root.
func New(gateway Gateway) http.Handler {
	p := &page{Gateway: gateway, mux: http.NewServeMux()}
	p.mux.HandleFunc("GET /static/{name}", serveStatic)
	p.mux.HandleFunc("GET /sign-in", p.askToSignIn)
	p.mux.HandleFunc("POST /sign-in", p.signInWithToken)
	p.mux.HandleFunc("GET "+startPath, p.startFlow)
	p.mux.HandleFunc("GET "+callbackPath, p.finishFlow)
	for pattern, handler := range map[string]func(*visit) error{
		"POST /sign-out":           signOut,
		"GET /{$}":                 func(v *visit) error { return v.redirect("/approvals") },
		"GET /approvals":           showApprovals,
		"GET /approvals/{id}":      showApproval,
		"POST /approvals/{id}":     answerApproval,
		"GET /fleet":               showFleet,
		"POST /fleet":              checkFleet,
		"GET /jobs":                showJobs,
		"GET /jobs/{server}/{id}":  showJob,
		"POST /jobs/{server}/{id}": stopJob,
		"GET /run":                 showRun,
		"GET /run/{id}":            showRun,
		"POST /run":                startRun,
		"GET /output/{id}":         showOutput,
		"GET " + parcel.Path:       func(v *visit) error { v.engine.ServeLink(v.w, v.r); return nil },
		"GET /audit":               showTrail,
		"GET /locks":               showLocks,
		"POST /locks":              setLock,
		"POST /locks/{id}/lift":    liftLock,
	} {
		p.mux.Handle(pattern, p.signedIn(handler))
	}
	return p
}

func (p *page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": contentPolicy, "X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff",
		"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
		"Referrer-Policy": "same-origin", // with no-referrer, a browser would hide the origin of our own forms too
	} {
		w.Header().Set(name, value)
	}
	if p.crossOrigin.Check(r) != nil {
		p.showProblem(w, frame{}, refusal{http.StatusForbidden, errors.New("that form came from another site, so nothing was done")})
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, p.Settings().Limits.BodyBytes)
	if r.ParseForm() != nil {
		p.showProblem(w, frame{}, errors.New("nothing was done, because the request is malformed or larger than gateway.limits.bodyBytes"))
		return
	}
	p.mux.ServeHTTP(w, r)
}

// refusal is an error with the status that it is sent with.
type refusal struct {
	status int
	error
}

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	if _, denied := errors.AsType[*gate.Refusal](err); denied || errors.Is(err, engine.ErrLocked) {
		return http.StatusForbidden
	}
	if errors.Is(err, engine.ErrNoRequest) {
		return http.StatusNotFound
	}
	if errors.Is(err, audit.ErrUnavailable) {
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func (p *page) showProblem(w http.ResponseWriter, f frame, err error) {
	f.Title, f.View = "That did not work", sentence(err)
	p.render(w, statusOf(err), "problem", f)
}

// sentence makes an error fit to stand alone.
func sentence(err error) string {
	text := err.Error()
	if denial, ok := errors.AsType[*gate.Refusal](err); ok {
		var messages []string
		for _, reason := range denial.Reasons {
			messages = append(messages, reason.Message)
		}
		return strings.Join(messages, "\n")
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}
