//go:build real

package page_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine"
	"postern/engine/gateway"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func startWithProvider(t *testing.T, body string) (*testagent.Gateway, *testbed.Provider, engine.Options) {
	t.Helper()
	provider, address := testbed.OIDC(t), fmt.Sprint("127.0.0.1:", testbed.FreePort(t))
	options := engine.Options{Registry: testbed.Registry(t, roles+provider.Registry("http://"+address)+body), StateDir: t.TempDir()}
	return testagent.StartGatewayWith(t, options, gateway.Options{Address: address}), provider, options
}

// window is a browser that checks each view at the size of a phone. If POSTERN_SCREENSHOTS names a folder, it also
// leaves pictures of each there.
type window struct {
	*testbed.Browser
	t *testing.T
}

func (w window) shows(view string, phrases ...string) {
	w.t.Helper()
	testagent.Expect(w.t, w.Text("main"), phrases...)
	if w.ScrollsSideways() {
		w.t.Errorf("the view %s is wider than a phone", view)
	}
	folder := os.Getenv("POSTERN_SCREENSHOTS")
	if folder == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		w.Resize(1180, 740, scheme)
		w.Screenshot(filepath.Join(folder, view+"-desktop-"+scheme+".png"))
		w.Resize(375, 740, scheme)
		w.Screenshot(filepath.Join(folder, view+"-phone-"+scheme+".png"))
	}
}

func (w window) press(name string) {
	w.t.Helper()
	w.Click(fmt.Sprintf(`:is(main a, button, summary):text-is(%q)`, name))
}

func (w window) logIn(user, age string) {
	w.t.Helper()
	w.Fill("[name=login]", user)
	w.Fill("[name=groups]", "operators")
	w.Fill("[name=age]", age)
	w.Click("[type=submit]")
}

func TestRealApprovalInABrowser(t *testing.T) {
	t.Parallel()
	browser, host := window{testbed.Chromium(t), t}, testbed.OpenSSH(t)
	browser.Resize(375, 740, "light")
	g, provider, _ := startWithProvider(t, fmt.Sprintf(`servers: {"web-1": %s, "web-2": %[1]s, "dev-1": %s, "old-1": %s}`,
		host.Entry(`policy: "full", askBefore: "change", tags: ["web"]`), host.Entry(`policy: "full", tier: "dev"`), host.As("gone").Entry("")))
	agent := g.Connect(provider.Token(t, testbed.Grant{User: "agent", Groups: []string{"agents"}}), testagent.NewRevision)
	agent.One("exec", args{"server": "dev-1", "command": `mkdir cache; printf '[upstream]\naddress = db-1:5432\ntimeout = 5s\nretries = 2\n' >app.conf`})

	clean := args{"server": "web-1", "command": "rm -rv cache && nice touch restart.txt", "reason": "The cache has been stale since the last deploy."}
	edit := args{"server": "web-1", "path": "app.conf", "old": "timeout = 5s", "new": "timeout = 15s", "reason": "The log shows upstream timeouts."}
	odd := args{"server": "web-*", "sudo": true, "command": "echo '<img src=x>\u202e' >" + strings.Repeat("long", 30) + "\n\techo" + strings.Repeat(" ", 90) + "hidden"}
	request := g.URL + "/approvals/" + agent.One("exec", clean).Approval
	editRequest, oddRequest := agent.One("write", edit).Approval, agent.One("exec", odd).Approval

	// The link from a chat message leads through the provider, where the sign-in is an hour old, and back.
	browser.Open(request)
	browser.shows("sign-in", "Sign in", "!rm -rv")
	browser.press("Continue with single sign-on")
	browser.logIn("operator", "3600")
	browser.shows("step-up", "rm -rv cache", "60 min ago", "!Approve once")
	browser.press("Sign in again to approve")
	browser.logIn("operator", "0")
	if browser.shows("approval", "agent@example.test", "destructive", "has been stale"); browser.URL() != request {
		t.Errorf("the sign-in led to %s, want %s", browser.URL(), request)
	}
	browser.Click("nav >> text=Approvals")
	browser.shows("approvals", "exec on web-1", "write on web-1", "exec on web-")
	browser.Click("text=rm -rv cache")
	browser.press("Approve once")
	browser.shows("approved", "Approved by operator@example.test")
	if ran := agent.One("exec", clean); ran.Status != result.OK || ran.Stdout != "removed directory 'cache'\n" {
		t.Fatalf("the approved call gave %+v", ran)
	}
	testagent.Eventually(t, "the page has the outcome", func() bool {
		browser.Open(request)
		return strings.Contains(browser.Text("main"), "exit=0 on web-1")
	})
	browser.shows("used", "used up")

	browser.Open(g.URL + "/approvals/" + editRequest)
	browser.shows("write", "timeout = 5s", "timeout = 15s", "retries = 2")
	browser.press("Approve once")
	agent.One("write", edit)
	browser.Open(g.URL + "/approvals/" + oddRequest)
	browser.shows("odd", "<img src=x>⟨U+202E⟩", "⟨tab⟩echo⟨space×90⟩hidden", "as root")
	browser.press("Refuse")
	browser.shows("refused", "Refused by")
	browser.Open(g.URL + "/approvals/unknown")
	browser.shows("problem", "No such request")
	browser.press("Back to the start")
	browser.shows("empty", "Nothing is waiting")

	run := func(button, server, command string) {
		browser.Fill("[name=server]", server)
		browser.Fill("[name=command]", command)
		browser.press(button)
	}
	browser.Click("nav >> text=Run")
	run("Check", "web-*", "rm -rf logs")
	browser.shows("check", "ask", "destructive")
	run("Run", "web-1", "ls -l restart.txt\ncat app.conf")
	browser.shows("run", "exit 0", "tester", "timeout = 15s")
	run("Run", "web-1", "seq -f 'line %g of a long output' 2000")
	browser.press("Read all of it")
	browser.shows("output", "line 200 of", "Next page")
	browser.Click("nav >> text=Run")
	browser.press("More options")
	browser.Click("[name=detach]")
	run("Run", "dev-1", "echo copied $((1+1)) tables; sleep 600")
	browser.Click("nav >> text=Jobs")
	browser.shows("jobs", "sleep 600")
	browser.Click("text=sleep 600")
	browser.shows("job", "running", "copied 2 tables")
	browser.press("Stop the job")
	browser.shows("stopped", "confirmed gone")

	browser.Click("nav >> text=Locks")
	browser.Fill("[name=server]", "web-2")
	browser.Fill("[name=reason] >> nth=0", "failover in progress")
	browser.press("Lock")
	browser.shows("locks", "Changes on web-2")
	browser.Click("nav >> text=Fleet")
	browser.press("Check 4 servers")
	browser.shows("fleet", "locked", "unreachable", "uptime", "checked", "!not checked")
	browser.Click("nav >> text=Audit")
	browser.Fill("[name=q]", "restart.txt")
	browser.press("Search")
	browser.press("Filters")
	browser.Click("summary.item >> nth=1")
	browser.shows("audit", "approved by operator@example.test", "!sleep 600")

	browser.press("Sign out")
	browser.Open(request)
	browser.shows("signed-out", "Sign in", "!rm -rv")
}

func TestRealSignInIsBoundToItsBrowser(t *testing.T) {
	t.Parallel()
	g, provider, options := startWithProvider(t, `gateway: strongSignIn: acr: ["mfa"]
		servers: {"dev-1": host: "127.0.0.1", "web-1": `+testbed.Sim(t).Entry(`policy: "full"`)+"}")
	operator := testbed.Grant{User: "operator", Groups: []string{"operators"}}
	// begin goes as far as the provider's door.
	begin := func(p *person, path string) *url.URL {
		t.Helper()
		p.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		defer func() { p.client.CheckRedirect = nil }()
		door, err := p.get(path).Location()
		must(t, err)
		return door
	}
	const start, callback = "/sign-in/start?next=/locks", "/sign-in/callback"
	refused := func(p *person, back url.Values, why string) {
		t.Helper()
		p.get(callback+"?"+back.Encode()).at(callback, http.StatusForbidden).says(why)
		p.get("/locks").at("/sign-in", http.StatusOK)
	}

	// Another browser can use neither the answer nor, under its own state, the code.
	one, other := stranger(t, g.URL), stranger(t, g.URL)
	back := provider.SignIn(t, begin(one, start).String(), operator)
	refused(other, back, "another browser")
	back.Set("state", begin(other, start).Query().Get("state"))
	refused(other, back, "did not confirm")

	door := begin(one, start)
	query := door.Query()
	query.Set("nonce", "another")
	door.RawQuery = query.Encode()
	refused(one, provider.SignIn(t, door.String(), operator), "another sign-in")
	refused(one, url.Values{"state": {begin(one, start).Query().Get("state")}, "error": {"access_denied"}}, "access_denied")

	access, id := provider.Tokens(t, operator)
	for _, token := range []string{access, id} {
		one.post("/sign-in", "token", token).at("/sign-in", http.StatusForbidden)
		one.send(http.MethodGet, "/locks", nil, "Authorization", "Bearer "+token).at("/sign-in", http.StatusOK)
	}

	// Another replica finishes a sign-in, once.
	back = provider.SignIn(t, begin(one, start).String(), operator)
	one.url = testagent.StartGateway(t, options).URL
	one.get(callback+"?"+back.Encode()).at("/locks", http.StatusOK).says("operator@example.test")
	one.get(callback+"?"+back.Encode()).at(callback, http.StatusForbidden)

	door = begin(one, one.run("run", "web-1", "touch made").says("(acr)").link("Sign in again"))
	testagent.Expect(t, door.RawQuery, "acr_values=mfa", "max_age=900", "prompt=login", "code_challenge_method=S256")
	operator.ACR = "mfa"
	one.get(callback + "?" + provider.SignIn(t, door.String(), operator).Encode()).says("touch made")
	one.run("run", "web-1", "touch made").says("exit 0")

	// Another provider's subjects are other people.
	body, err := os.ReadFile(options.Registry)
	must(t, err)
	must(t, os.WriteFile(options.Registry, []byte(strings.Replace(string(body), provider.Issuer, provider.Issuer+"/other", 1)), 0o600))
	one.get("/locks").at("/sign-in", http.StatusOK)
}
