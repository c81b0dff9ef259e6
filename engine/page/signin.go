package page

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// longestNext keeps the place to come back to within what a cookie holds.
const longestNext = 1200

// localPath returns a place on this page to go on to. Browsers read a backslash as a slash, and skip some blanks.
func localPath(next string) string {
	if !strings.HasPrefix(next, "/") || strings.Contains(next, "//") || len(next) > longestNext ||
		strings.ContainsFunc(next, func(r rune) bool { return r <= ' ' || r == '\\' }) {
		return "/"
	}
	return next
}

func signInPath(next string) string {
	if next == "/" {
		return "/sign-in"
	}
	return "/sign-in?" + url.Values{"next": {next}}.Encode()
}

// showSignIn offers each way in that there is, with the cause if a try has failed.
func (p *page) showSignIn(w http.ResponseWriter, next string, failure error) {
	view := struct {
		Next, Provider, Problem string
		Tokens                  bool
	}{Next: localPath(next), Tokens: p.Auth.HasTokens()}
	if _, _, err := p.provider(); err == nil {
		view.Provider = startPath + "?" + url.Values{"next": {view.Next}}.Encode()
	}
	status := http.StatusOK
	if failure != nil {
		status, view.Problem = http.StatusForbidden, sentence(failure)
	}
	p.render(w, status, "signin", frame{Title: "Sign in", View: view})
}

func (p *page) askToSignIn(w http.ResponseWriter, r *http.Request) {
	p.showSignIn(w, r.FormValue("next"), nil)
}

// signInWithToken takes no access token: an agent holds that, and could then approve its own calls.
func (p *page) signInWithToken(w http.ResponseWriter, r *http.Request) {
	token := r.PostForm.Get("token")
	err := errors.New("that is not one of this gateway's own tokens; check that all of it was copied. An access token from your identity provider will not do")
	if user, known := p.Auth.Static(token); known {
		user.SignedIn = time.Now()
		err = p.openSession(w, r, session{User: user, Token: token})
	}
	p.endSignIn(w, r, r.PostForm.Get("next"), err)
}

func (p *page) endSignIn(w http.ResponseWriter, r *http.Request, next string, err error) {
	if err != nil {
		p.showSignIn(w, next, err)
		return
	}
	http.Redirect(w, r, localPath(next), http.StatusSeeOther)
}

func signOut(v *visit) error {
	if err := v.page.dropSession(v.r); err != nil {
		return err
	}
	v.page.setCookie(v.w, v.r, sessionCookie, "", -time.Second)
	return v.redirect("/sign-in")
}
