package page_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
)

func TestAnApprovalIsShownAsItIsAndUsedOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	call := args{
		"server": "web-1", "command": "echo '<b>\u202egpj</b>' >>made\n\tnice cat", "stdin": "\x1b[2Kinput",
		"env": []string{"STAGE=eu"}, "reason": "</q><script>alert(1)</script>",
	}
	request, operator := s.ask("exec", call), s.signIn("operator")
	if link := operator.get("/approvals").says("(1) Approvals", "token:agent").find(`href="(/approvals/[^"]*)"`); link != request {
		t.Fatalf("the list links to %q, want %q", link, request)
	}
	page := operator.get(request).says("echo '<b>⟨U+202E⟩gpj</b>' >>made", "⟨tab⟩nice cat", "⟨U+001B⟩[2Kinput", "STAGE=eu",
		"</q><script>alert(1)</script>", "ask-before", "Commands found", "prod")
	testagent.Expect(t, page.html, "!<script", "!<b>", "!\u202e", "!\x1b")

	operator.post(request, "answer", "yes").says("gave no answer")
	operator.post(request, "answer", "approve").at(request, http.StatusOK).says("Approved by token:operator", "one repeat")
	s.signIn("deputy").post(request, "answer", "refuse").at(request, http.StatusNotFound)
	agent := s.agent("agent")
	if first, second := agent.One("exec", call), agent.One("exec", call); first.Status != result.OK || second.Status != result.NeedsApproval {
		t.Errorf("the repeats gave %+v and %+v", first, second)
	}
	if made := s.content("made"); made != "<b>\u202egpj</b>\n" {
		t.Errorf("the command wrote %q", made)
	}
	testagent.Eventually(t, "the outcome shows", func() bool { return strings.Contains(operator.get(request).text(), "exit=0 on web-1") })
}

func TestAWriteShowsItsDiffAndCanBeRefused(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	const before = "-- a comment\ntimeout = 5s\n"
	s.write(s.file("app.conf"), before)
	call := args{"server": "web-1", "path": "app.conf", "content": "timeout = 15s\n", "validate": "touch validated"}
	request, operator := s.ask("write", call), s.signIn("operator")
	testagent.Expect(t, operator.get(request).says("touch validated").html, `data-sign="-">-- a comment<`, `data-sign="&#43;">timeout = 15s<`)
	operator.post(request, "answer", "refuse").says("Refused by token:operator")
	if again := s.agent("agent").One("write", call); again.Status != result.Denied || s.content("app.conf") != before {
		t.Errorf("the repeat gave %+v, and left %q", again, s.content("app.conf"))
	}
}

func TestOnlyASecondPersonApproves(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	operator := s.signIn("operator")
	request := operator.run("run", "web-1", "echo ran >>made").says("needs approval").link("request")
	operator.get(request).says("needs a second person", "Withdraw", "!Approve once")
	operator.post(request, "answer", "approve").at(request, http.StatusForbidden)
	s.signIn("robot").post(request, "answer", "approve").says("!Approved by")
	for _, name := range []string{"viewer", "agent"} {
		other := s.signIn(name)
		other.get("/approvals").says("Nothing is waiting")
		other.get(request).at(request, http.StatusNotFound).says("!echo ran")
		other.post(request, "answer", "approve").at(request, http.StatusNotFound)
	}
	s.signIn("deputy").post(request, "answer", "approve").says("Approved by token:deputy")
	operator.run("run", "web-1", "echo ran >>made").says("exit 0")
	if made := s.content("made"); made != "ran\n" {
		t.Errorf("the command wrote %q", made)
	}
}

func TestAnOldSignInIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := startSite(t, "gateway: recentSignInSeconds: 1")
	request, operator := s.ask("exec", args{"server": "web-1", "command": "touch made"}), s.signIn("operator")
	testagent.Eventually(t, "the sign-in is old", func() bool { return strings.Contains(operator.get(request).text(), "Sign in again to approve") })
	stale := operator.send(http.MethodPost, request, pairs([]string{"answer", "approve", "csrf", operator.csrf}), "Referer", s.URL+request)
	again := stale.at(request, http.StatusForbidden).link("Sign in again")
	if next := operator.get(again).find(`name="next" value="([^"]*)"`); next != request {
		t.Errorf("the sign-in leads to %q", next)
	}

	// What was typed into the box is still there afterwards.
	next := operator.get(operator.run("run", "web-1", "touch typed").link("Sign in again")).find(`name="next" value="([^"]*)"`)
	operator.post("/sign-in", "token", tokenOf("operator"), "next", next).says("touch typed")
}

func TestWhatCannotBeShownWholeCannotBeApproved(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	request, operator := s.ask("exec", args{"server": "web-1", "command": "tee made", "stdin": strings.Repeat("\n", 60_000)}), s.signIn("operator")
	operator.get(request).says("too large", "!Approve once", "Refuse")
	operator.post(request, "answer", "approve").says("too large")
}

func TestEachRequestIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	posts := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- string(body)
	}))
	defer hook.Close()
	reference := filepath.Join(t.TempDir(), "hook")
	s := startSite(t, fmt.Sprintf("gateway: webhook: file: %q", reference))
	s.write(reference, hook.URL+"/hook")

	first := s.ask("exec", args{"server": "web-1", "command": "touch one"})
	s.ask("exec", args{"server": "web-1", "command": "touch one"})
	second := s.ask("exec", args{"server": "web-1", "command": "touch two"})
	testagent.Eventually(t, "two announcements", func() bool { return len(posts) >= 2 })
	testagent.Expect(t, <-posts, s.URL+first, "touch one")
	testagent.Expect(t, <-posts, s.URL+second, "touch two")
}
