package webhook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"postern/engine/audit"
	"postern/engine/registry"
	"postern/engine/testagent"
	"postern/engine/webhook"
)

const secretPath = "/services/the-secret-part-of-the-hook"

// start announces to a hook of our own. finish closes the announcer and returns its log.
func start(t *testing.T, hook http.HandlerFunc) (a *webhook.Announcer, finish func() string) {
	t.Helper()
	server := httptest.NewServer(hook)
	t.Cleanup(server.Close)
	reference := &registry.Secret{File: filepath.Join(t.TempDir(), "hook")}
	if err := os.WriteFile(reference.File, []byte(server.URL+secretPath+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	a = webhook.Start(func() (*registry.Secret, string) { return reference, "https://gateway.example.test/" }, slog.New(slog.NewTextHandler(&log, nil)))
	return a, func() string {
		a.Close()
		return log.String()
	}
}

func request(summary string) *audit.Request {
	return &audit.Request{ID: "k3x7q2mb", Caller: "agent", Tool: "exec", Servers: []string{"web-1", "web-2", "web-3"}, Summary: summary}
}

type message struct {
	Text   string
	Blocks []struct{ Text struct{ Type, Text string } }
}

// announce returns what the hook got.
func announce(t *testing.T, r *audit.Request) (got message) {
	t.Helper()
	var arrived atomic.Bool
	a, finish := start(t, func(_ http.ResponseWriter, r *http.Request) {
		defer arrived.Store(true)
		if err := json.NewDecoder(r.Body).Decode(&got); err != nil || r.URL.Path != secretPath || r.Header.Get("Content-Type") != "application/json" {
			t.Errorf("%s with %v: %v", r.URL, r.Header, err)
		}
	})
	a.Announce(r)
	testagent.Eventually(t, "the post", arrived.Load)
	if log := finish(); log != "" {
		t.Errorf("logged %s", log)
	}
	if len(got.Blocks) != 2 {
		t.Fatalf("got %+v", got)
	}
	return got
}

func TestWhatACallerWroteStaysText(t *testing.T) {
	t.Parallel()
	r := request("echo '<!channel> @here <https://other.example.test|Review>' && DB_PASSWORD=hunter2hunter2 ./go\u202e\nApproval needed")
	r.Caller = "<@U123>"
	got := announce(t, r)
	const headline = "Approval needed: exec on web-{1..3}. <https://gateway.example.test/approvals/k3x7q2mb|Review request k3x7q2mb>"
	if got.Text != headline || got.Blocks[0].Text.Text != headline || got.Blocks[1].Text.Type != "plain_text" {
		t.Fatalf("got %+v", got)
	}
	testagent.Expect(t, got.Blocks[1].Text.Text, "&lt;@U123&gt; asks", "&lt;!channel&gt;", "&amp;&amp;", "⟨U+202E⟩⟨newline⟩", "!<", "!>", "!hunter2")
}

func TestABlockFitsHoweverLongTheCommand(t *testing.T) {
	t.Parallel()
	r := request(strings.Repeat("&", 10_000))
	r.Caller = r.Summary
	for _, b := range announce(t, r).Blocks {
		if length := utf8.RuneCountInString(b.Text.Text); length > 3000 {
			t.Errorf("a block has %d characters", length)
		}
	}
}

func TestOnlyWhatSurelyDidNotArriveIsSentAgain(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]int32{http.StatusTooManyRequests: 2, http.StatusInternalServerError: 1, http.StatusTemporaryRedirect: 1} {
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			t.Parallel()
			var posts atomic.Int32
			a, finish := start(t, func(w http.ResponseWriter, _ *http.Request) {
				if posts.Add(1) == 1 {
					w.Header().Set("Location", "/elsewhere")
					w.WriteHeader(status)
				}
			})
			a.Announce(request("uptime"))
			testagent.Eventually(t, "the posts", func() bool { return posts.Load() >= want })
			log := finish()
			if posts.Load() != want || want == 1 && !strings.Contains(log, fmt.Sprint("status ", status)) {
				t.Errorf("%d posts, want %d; logged %q", posts.Load(), want, log)
			}
		})
	}
}

func TestAHungHookHoldsNothingUp(t *testing.T) {
	t.Parallel()
	a, finish := start(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	for range 300 {
		a.Announce(request("uptime"))
	}
	testagent.Expect(t, finish(), "are already waiting", "the gateway is stopping", "!"+secretPath)
}
