package page

import (
	"crypto/hmac"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"postern/engine"
	"postern/engine/identity"
)

// visit is one request of a signed-in user.
type visit struct {
	page    *page
	w       http.ResponseWriter
	r       *http.Request
	session session
	engine  *engine.Engine // the user's handle
	grants  engine.Grants

	waiting   []request                          // once they have been read
	challenge atomic.Pointer[identity.Challenge] // set if a tool's call wanted another sign-in
}

// signedIn runs a handler for a user who has a session, is not locked and, to change anything, has one of our forms.
func (p *page) signedIn(handler func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{page: p, w: w, r: r}
		err := v.admit()
		switch {
		case errors.Is(err, errSignedOut), errors.Is(err, engine.ErrSessionEnded):
			http.Redirect(w, r, signInPath(v.origin()), http.StatusSeeOther)
			return
		case err != nil:
			p.showProblem(w, frame{}, err)
			return
		case r.Method == http.MethodPost && !hmac.Equal([]byte(r.PostForm.Get("csrf")), []byte(v.session.csrf())):
			err = refusal{http.StatusForbidden, errors.New("nothing was done, because that form is not from this sign-in; go back, reload the page and try again")}
		default:
			err = handler(v)
		}
		if stepUp, ok := errors.AsType[*engine.StepUpError](err); ok {
			// Not a redirect: browsers hold the redirects of a form to form-action, wherever the provider sends them on.
			err = v.showAs(http.StatusForbidden, "stepup", "Sign in again", v.signInAgain(stepUp.Challenge, v.origin()))
		}
		if err != nil {
			p.showProblem(w, v.frame(), err)
		}
	}
}

func (v *visit) admit() (err error) {
	if v.session, err = v.page.session(v.r); err != nil {
		return err
	}
	if v.engine, err = v.page.Engine.For(v.session.User); err != nil {
		return err
	}
	v.grants, err = v.engine.Grants(v.r.Context())
	return err
}

// origin is the page to come back to after signing in: this one or, for a form, the one that had it.
func (v *visit) origin() string {
	if v.r.Method != http.MethodPost {
		return v.r.URL.RequestURI()
	}
	if from, err := url.Parse(v.r.Referer()); err == nil {
		return localPath(from.RequestURI())
	}
	return "/"
}

func (v *visit) frame() frame {
	f := frame{User: v.session.User.Caller(), CSRF: v.session.csrf()}
	for _, name := range []string{"Approvals", "Fleet", "Jobs", "Run", "Audit", "Locks"} {
		if path := "/" + strings.ToLower(name); name != "Run" || v.mayRun() {
			f.Tabs = append(f.Tabs, tab{name, path, strings.HasPrefix(v.r.URL.Path, path)})
		}
	}
	pending, _ := v.pending() // the list of approvals tells of a fault
	f.Waiting = len(pending)
	return f
}

func (v *visit) show(name, title string, view any) error {
	return v.showAs(http.StatusOK, name, title, view)
}

func (v *visit) showAs(status int, name, title string, view any) error {
	f := v.frame()
	f.Title, f.View = title, view
	v.page.render(v.w, status, name, f)
	return nil
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, path, http.StatusSeeOther)
	return nil
}

// refreshIn has the browser load the page again, which needs no script.
func (v *visit) refreshIn(pause time.Duration) {
	v.w.Header().Set("Refresh", fmt.Sprint(pause.Seconds()))
}
