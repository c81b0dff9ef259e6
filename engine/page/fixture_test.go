package page_test

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"postern/engine"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

const roles = `
roles: agent: {groups: ["agents"], tools: ["*"], servers: ["web-*", "dev-1"], effect: "destructive"}
roles: viewer: {groups: ["viewers"], tools: ["inspect"], servers: ["dev-1"]}
roles: operator: {groups: ["operators"], tools: ["*"], servers: ["*"], effect: "destructive", approve: true, lock: true, audit: true}
gateway: secondPerson: true
`

// site is a gateway before one simulated host, which has several names. Each token is tokenOf its name.
type site struct {
	*testagent.Gateway
	t       *testing.T
	host    *testbed.Host
	options engine.Options
	tokens  string // their folder
}

func tokenOf(name string) string { return "the-token-of-" + name }

func startSite(t *testing.T, more string) *site {
	t.Helper()
	s := &site{t: t, host: testbed.Sim(t), tokens: t.TempDir()}
	body := roles + more + fmt.Sprintf("\nservers: {\"web-1\": %s, \"vault\": %[1]s, \"dev-1\": %s}\n",
		s.host.Entry(`policy: "full", askBefore: "change"`), s.host.Entry(`policy: "full", tier: "dev"`))
	for name, fields := range map[string]string{
		"agent": `groups: ["agents"]`, "agent-2": `groups: ["agents"]`, "viewer": `groups: ["viewers"], person: true`,
		"operator": `groups: ["operators"], person: true`, "deputy": `groups: ["operators"], person: true`, "robot": `groups: ["operators"]`,
	} {
		s.write(filepath.Join(s.tokens, name), tokenOf(name))
		body += fmt.Sprintf("gateway: tokens: %q: {token: file: %q, %s}\n", name, filepath.Join(s.tokens, name), fields)
	}
	// No test may ask this machine's own daemons.
	for _, daemon := range []string{"docker", "systemctl"} {
		s.write(s.file("bin/"+daemon), "#!/bin/sh\nexit 127\n")
	}
	s.write(s.file(".profile"), "PATH=$HOME/bin:$PATH\n")
	s.options = engine.Options{Registry: testbed.Registry(t, body), StateDir: t.TempDir()}
	s.Gateway = testagent.StartGateway(t, s.options)
	return s
}

func (s *site) file(name string) string { return filepath.Join(s.host.Sim.Home, name) }

func (s *site) write(path, content string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.t, os.WriteFile(path, []byte(content), 0o700))
}

// content is "" for a file that does not exist.
func (s *site) content(name string) string {
	content, _ := os.ReadFile(s.file(name))
	return string(content)
}

func (s *site) agent(name string) *testagent.Agent {
	return s.Connect(tokenOf(name), testagent.NewRevision)
}

// ask has the agent make a call that needs approval, and returns the request's page.
func (s *site) ask(tool string, arguments args) string {
	s.t.Helper()
	entry := s.agent("agent").One(tool, arguments)
	if entry.Approval == "" {
		s.t.Fatalf("no request was left: %+v", entry)
	}
	return "/approvals/" + entry.Approval
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// person is a browser without the drawing: it keeps cookies and follows redirects.
type person struct {
	t      *testing.T
	url    string
	client *http.Client
	csrf   string // of the last page that had one
}

func stranger(t *testing.T, url string) *person {
	t.Helper()
	jar, err := cookiejar.New(nil)
	must(t, err)
	client := &http.Client{Jar: jar, Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	return &person{t: t, url: url, client: client}
}

func (s *site) signIn(name string) *person {
	s.t.Helper()
	p := stranger(s.t, s.URL)
	p.post("/sign-in", "token", tokenOf(name)).at("/approvals", http.StatusOK)
	return p
}

// shown is the page on which a request ended.
type shown struct {
	*http.Response
	t    *testing.T
	html string
}

var tags = regexp.MustCompile(`<[^>]*>`)

func (s shown) text() string { return html.UnescapeString(tags.ReplaceAllString(s.html, "")) }

// says wants each phrase in what a person would read. One that starts with ! must be absent.
func (s shown) says(phrases ...string) shown {
	s.t.Helper()
	testagent.Expect(s.t, s.text(), phrases...)
	return s
}

func (s shown) at(path string, status int) shown {
	s.t.Helper()
	if s.Request.URL.Path != path || s.StatusCode != status {
		s.t.Fatalf("%d at %s, want %d at %s:\n%s", s.StatusCode, s.Request.URL, status, path, s.text())
	}
	return s
}

// find returns the group of a pattern's first match in the markup, or "".
func (s shown) find(pattern string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(s.html); match != nil {
		return html.UnescapeString(match[1])
	}
	return ""
}

func (s shown) link(text string) string {
	s.t.Helper()
	link := s.find(`href="([^"]*)"[^>]*>` + text)
	if link == "" {
		s.t.Fatalf("no link %q in:\n%s", text, s.text())
	}
	return link
}

func pairs(namesAndValues []string) url.Values {
	values := url.Values{}
	for i := 0; i < len(namesAndValues); i += 2 {
		values.Set(namesAndValues[i], namesAndValues[i+1])
	}
	return values
}

func (p *person) send(method, path string, form url.Values, headers ...string) shown {
	p.t.Helper()
	request, err := http.NewRequest(method, p.url+path, strings.NewReader(form.Encode()))
	must(p.t, err)
	request.Header = http.Header(pairs(append(headers, "Content-Type", "application/x-www-form-urlencoded")))
	response, err := p.client.Do(request)
	must(p.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(p.t, err)
	page := shown{response, p.t, string(body)}
	if csrf := page.find(`name="csrf" value="([^"]*)"`); csrf != "" {
		p.csrf = csrf
	}
	return page
}

func (p *person) get(path string) shown {
	p.t.Helper()
	return p.send(http.MethodGet, path, nil)
}

func (p *person) post(path string, fields ...string) shown {
	p.t.Helper()
	return p.send(http.MethodPost, path, pairs(append(fields, "csrf", p.csrf)))
}

// run uses the box, as it is on a newly loaded page.
func (p *person) run(action, server, command string, more ...string) shown {
	p.t.Helper()
	once := p.get("/run").find(`name="once" value="([^"]*)"`)
	return p.post("/run", append(more, "once", once, "action", action, "server", server, "command", command)...)
}
