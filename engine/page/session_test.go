package page_test

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/testagent"
)

func TestNothingIsShownOrDoneWithoutASession(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	request := s.ask("exec", args{"server": "web-1", "command": "touch made"})
	p := stranger(t, s.URL)
	for _, path := range []string{"/", "/approvals", request, "/fleet", "/jobs", "/jobs/dev-1/j1", "/run", "/output/o1", "/audit", "/locks"} {
		for _, token := range []string{"", tokenOf("operator"), tokenOf("robot")} {
			p.send(http.MethodGet, path, nil, "Authorization", "Bearer "+token).at("/sign-in", http.StatusOK).says("!web-1", "!touch")
		}
	}
	p.send(http.MethodPost, request, pairs([]string{"answer", "approve"}), "Authorization", "Bearer "+tokenOf("operator")).at("/sign-in", http.StatusOK)
	p.post("/sign-in", "token", "wrong").at("/sign-in", http.StatusForbidden).says("not one of this gateway's own tokens")

	// A token as it is pasted, and the link that brought the person here.
	next := p.get(request).find(`name="next" value="([^"]*)"`)
	p.post("/sign-in", "token", " "+tokenOf("operator")+"\n", "next", next).at(request, http.StatusOK).says("Approve once")

	refused := p.send(http.MethodPost, "/mcp", nil, "Authorization", "Bearer "+tokenOf("operator"))
	refused.at("/mcp", http.StatusUnauthorized).says("only signs in to the page")
	p.send(http.MethodPost, "/mcp", nil).at("/mcp", http.StatusUnauthorized)
}

func TestSignInLeadsOnlyToThisPage(t *testing.T) {
	t.Parallel()
	p := stranger(t, startSite(t, "").URL)
	p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for next, want := range map[string]string{
		"/audit?q=a+b": "/audit?q=a+b", "": "/", "https://other.example.test": "/", "//other.example.test": "/",
		`/\other.example.test`: "/", "/\t/other.example.test": "/", "/.//other.example.test": "/", "javascript:0": "/",
	} {
		if got := p.post("/sign-in", "token", tokenOf("viewer"), "next", next).Header.Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", next, got, want)
		}
	}
}

func TestFormsResistOtherSites(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	request, operator := s.ask("exec", args{"server": "web-1", "command": "touch made"}), s.signIn("operator")
	form := pairs([]string{"answer", "approve", "server", "dev-1", "command", "touch made", "action", "run"})
	for _, path := range []string{request, "/run", "/fleet", "/locks", "/locks/x/lift", "/jobs/dev-1/j1", "/sign-out"} {
		for _, csrf := range []string{"", s.signIn("operator").csrf} {
			form.Set("csrf", csrf)
			operator.send(http.MethodPost, path, form).at(path, http.StatusForbidden).says("not from this sign-in")
		}
		form.Set("csrf", operator.csrf)
		operator.send(http.MethodPost, path, form, "Origin", "http://127.0.0.1:1").at(path, http.StatusForbidden).says("another site")
		operator.send(http.MethodPost, path, form, "Sec-Fetch-Site", "same-site").at(path, http.StatusForbidden).says("another site")
		operator.get(path + "?" + form.Encode())
	}
	stranger(t, s.URL).send(http.MethodPost, "/sign-in", url.Values{"token": {tokenOf("agent")}}, "Sec-Fetch-Site", "cross-site").says("another site")
	operator.get("/locks").says("No lock is in force")
	page := operator.get(request).says("Approve once")
	if _, err := os.Stat(s.file("made")); err == nil {
		t.Error("the command ran")
	}
	testagent.Expect(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'", "!unsafe", "!script")
	testagent.Expect(t, page.Header.Get("Cache-Control"), "no-store")
	operator.post("/run", "command", strings.Repeat("x", 4<<20+1)).says("larger than gateway.limits.bodyBytes")
}

func TestASessionIsOnEveryReplicaUntilItEnds(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	replica, operator := testagent.StartGateway(t, s.options), s.signIn("operator")
	address, err := url.Parse(s.URL)
	must(t, err)

	for how, end := range map[string]func(*person){
		"signing out":      func(p *person) { p.post("/sign-out") },
		"signing in again": func(p *person) { p.post("/sign-in", "token", tokenOf("deputy")) },
		"a lock that has been lifted since": func(*person) {
			lift := operator.post("/locks", "user", "TOKEN:deputy").find(`action="(/locks/[^"]*)"`)
			stranger(t, s.URL).post("/sign-in", "token", tokenOf("deputy")).at("/sign-in", http.StatusForbidden).says("locked your access")
			operator.post(lift).says("No lock is in force")
		},
	} {
		deputy, copied := s.signIn("deputy"), stranger(t, replica.URL)
		copied.client.Jar.SetCookies(address, deputy.client.Jar.Cookies(address))
		copied.get("/fleet").at("/fleet", http.StatusOK)
		if end(deputy); copied.get("/fleet").Request.URL.Path != "/sign-in" {
			t.Errorf("a copy of the cookie outlives %s", how)
		}
	}

	stored, err := filepath.Glob(filepath.Join(s.StateDir, "audit.db*"))
	must(t, err)
	for _, file := range stored {
		content, err := os.ReadFile(file)
		must(t, err)
		if bytes.Contains(content, []byte(tokenOf("operator"))) || bytes.Contains(content, []byte(operator.client.Jar.Cookies(address)[0].Value)) {
			t.Errorf("%s holds the token or the cookie", file)
		}
	}

	s.write(filepath.Join(s.tokens, "operator"), "the-token-that-replaces-it")
	testagent.Eventually(t, "the session ends with its token", func() bool { return operator.get("/locks").Request.URL.Path == "/sign-in" })
}

func TestASessionIsShortAndItsCookieGuarded(t *testing.T) {
	t.Parallel()
	s := startSite(t, `gateway: {sessionSeconds: 2, url: "https://ops.example.test"}`)
	p := stranger(t, s.URL)
	p.client.Jar, p.client.CheckRedirect = nil, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	var cookie string
	status := func() int {
		return p.send(http.MethodGet, "/locks", nil, "Cookie", strings.Split(cookie, ";")[0]).StatusCode
	}
	testagent.Eventually(t, "a new session is used in time", func() bool {
		cookie = p.post("/sign-in", "token", tokenOf("viewer")).Header.Get("Set-Cookie")
		return status() == http.StatusOK
	})
	testagent.Expect(t, cookie, "__Host-postern-session=", "Secure", "HttpOnly", "SameSite=Lax", "Max-Age=2")
	testagent.Eventually(t, "the session ends", func() bool { return status() == http.StatusSeeOther })
}
