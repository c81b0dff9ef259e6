package demo

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"postern/engine/result"
	"postern/engine/testagent"
)

// printed passes on what is written to it.
type printed chan string

func (p printed) Write(text []byte) (int, error) {
	p <- string(text)
	return len(text), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheGatewayWorksAsItSaysAndTouchesNothingElse(t *testing.T) {
	users, temporary := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "POSTERN_STATE_DIR", "POSTERN_REGISTRY", "POSTERN_STORE", "SSH_AUTH_SOCK"} {
		t.Setenv(name, users)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	out, ended := make(printed, 1), make(chan error, 1)
	go func() { ended <- Serve(ctx, out, slog.New(slog.DiscardHandler)) }()
	var welcome string
	select {
	case welcome = <-out:
	case err := <-ended:
		t.Fatal(err)
	}
	find := func(pattern, text string) string {
		t.Helper()
		match := regexp.MustCompile(pattern).FindStringSubmatch(text)
		if match == nil {
			t.Fatalf("no %s in:\n%s", pattern, text)
		}
		return match[1]
	}
	address := find(`(http://\S+)\n`, welcome)

	jar, err := cookiejar.New(nil)
	must(t, err)
	browser := &http.Client{Jar: jar}
	read := func(response *http.Response, err error) string {
		t.Helper()
		must(t, err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		must(t, err)
		return string(page)
	}
	list := read(browser.PostForm(address+"/sign-in", url.Values{"token": {find(`(operator-\S+)`, welcome)}}))
	testagent.Expect(t, list, "rm -rf cache")
	testagent.Expect(t, read(browser.Get(address+"/jobs")), "./backup.sh")
	request := address + find(`href="(/approvals/\w+)">\s*<span class="row"><strong>write`, list)
	page := read(browser.Get(request))
	testagent.Expect(t, page, `data-sign="-">timeout = 5s`)
	read(browser.PostForm(request, url.Values{"answer": {"approve"}, "csrf": {find(`name="csrf" value="(\w+)"`, page)}}))

	bearer := oauth2.StaticTokenSource(&oauth2.Token{AccessToken: find(`Bearer (\S+)"`, welcome)})
	agent, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx,
		&mcp.StreamableClientTransport{Endpoint: find(`(http://\S+/mcp)`, welcome), HTTPClient: oauth2.NewClient(ctx, bearer)}, nil)
	must(t, err)
	call := func(tool string, arguments []byte, phrases ...string) {
		t.Helper()
		reply, err := agent.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		must(t, err)
		testagent.Expect(t, reply.Content[0].(*mcp.TextContent).Text, phrases...)
	}
	call("write", []byte(find(`write\((.*)\)`, welcome)), "exit=0", "+timeout = 15s")
	call("servers", []byte(`{}`), "web-1", "!db-1")
	call("health", []byte(`{"server": "staging"}`), "uptime", "!containers", "!failed:")

	own := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a port of this machine was reached") }))
	defer own.Close()
	elsewhere := filepath.Join(users, "app.conf")
	for _, beyond := range []struct {
		tool string
		args testagent.Args
	}{
		{"exec", testagent.Args{"command": "cat " + elsewhere, "dry_run": true}},
		{"exec", testagent.Args{"command": "rm -rf cache", "cwd": users, "dry_run": true}},
		{"exec", testagent.Args{"command": "echo exit >backup.sh", "dry_run": true}},
		{"exec", testagent.Args{"command": "echo $(id)", "dry_run": true}},
		{"exec", testagent.Args{"command": "ls", "env": []string{"PATH=."}, "dry_run": true}},
		{"exec", testagent.Args{"command": "ls", "sudo": true, "dry_run": true}},
		{"write", testagent.Args{"path": elsewhere, "content": "x"}},
		{"write", testagent.Args{"path": "app.conf", "content": "exit", "validate": "sh app.conf"}},
		{"files", testagent.Args{"action": "list", "path": users}},
		{"health", testagent.Args{"check": "http", "target": own.URL}},
	} {
		beyond.args["server"] = "staging"
		call(beyond.tool, result.Encode(beyond.args), "status=denied")
	}

	agent.Close()
	stop()
	must(t, <-ended)
	for _, dir := range []string{users, temporary} {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("%s has %v (%v)", dir, left, err)
		}
	}
}
