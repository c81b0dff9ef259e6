package page

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"time"

	"postern/engine/result"
)

// mostSuggestions bounds the names that the field for servers offers.
const mostSuggestions = 200

// order is what the box was given.
type order struct {
	Server, Command, Cwd, Reason string
	Sudo, Detach, Check          bool
}

// run is an order and what came of it. It is kept for a while, so that reloading the page shows it again and
// does not run it again, and so that it is still there after another sign-in.
type run struct {
	Order order
	outcome
	Unfinished bool
	Problem    string
	StepUp     string // where to sign in again
}

const runMemory = 30 * time.Minute

func (v *visit) mayRun() bool { return v.has("exec") || v.has("inspect") }

var errMayNotRun = refusal{http.StatusForbidden, errors.New("your roles grant neither exec nor inspect; an operator can change that in the registry")}

func showRun(v *visit) error {
	if !v.mayRun() {
		return errMayNotRun
	}
	reg, _, err := v.engine.Registry()
	if err != nil {
		return err
	}
	view := struct {
		run
		Once      string
		Servers   []string
		MayChange bool
	}{Once: rand.Text(), MayChange: v.has("exec")}
	for _, server := range reg.Sorted() {
		if len(view.Servers) < mostSuggestions {
			view.Servers = append(view.Servers, server.Name)
		}
	}
	// A link may name a server, but no command: what is in the box is what its user typed.
	view.Order.Server = v.r.FormValue("server")
	if id := v.r.PathValue("id"); id != "" {
		if found, err := v.recall("run/"+id, &view.run); err != nil {
			return err
		} else if !found {
			view.Problem = "That result is no longer kept. The audit trail has its record."
		}
	}
	if view.Unfinished {
		v.refreshIn(2 * time.Second)
	}
	return v.show("run", "Run", view)
}

func startRun(v *visit) error {
	form := v.r.PostForm
	r := run{Unfinished: true, Order: order{
		Server: strings.TrimSpace(form.Get("server")), Cwd: strings.TrimSpace(form.Get("cwd")), Reason: form.Get("reason"),
		Command: strings.ReplaceAll(form.Get("command"), "\r\n", "\n"), // as a browser sends every line break
		Sudo:    form.Has("sudo"), Detach: form.Has("detach"), Check: form.Get("action") != "run",
	}}
	// The same form, sent twice by a second click or a proxy, has the same id. It is also the secret that seals the note.
	id := derive(form.Get("once"), string(result.Encode(r.Order)))[:32]
	here := "/run/" + id
	first, err := v.page.Store.AddNote(v.note("run/"+id, r, runMemory), time.Now())
	if err != nil {
		return err
	}
	if first {
		// Leaving the page must not stop a change halfway.
		if r.outcome, err = v.carryOut(context.WithoutCancel(v.r.Context()), r.Order); err != nil {
			r.Problem = sentence(err)
		}
		if challenge := v.challenge.Load(); challenge != nil {
			r.StepUp = v.signInAgain(*challenge, here)
		}
		r.Unfinished = false
		if err := v.remember("run/"+id, r, runMemory); err != nil {
			return err
		}
	}
	return v.redirect(here + "#result")
}

func (v *visit) carryOut(ctx context.Context, o order) (outcome, error) {
	tool := "exec"
	if !v.has("exec") {
		tool = "inspect"
	}
	return v.call(ctx, tool, arguments{
		"server": o.Server, "command": o.Command, "cwd": o.Cwd, "reason": o.Reason, "sudo": o.Sudo, "detach": o.Detach, "dry_run": o.Check,
	})
}
