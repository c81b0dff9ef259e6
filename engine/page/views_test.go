package page_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/testagent"
)

func TestLookingDialsNothingAndShowsOnlyOnesOwn(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	operator, viewer := s.signIn("operator"), s.signIn("viewer")
	operator.run("check", "vault", "rm -rf secret-plans").says("ask", "destructive", "ask-before")
	operator.post("/locks", "server", "vault", "reason", "secret-plans").says("Changes on vault")
	for _, path := range []string{"/approvals", "/fleet", "/fleet?q=prod&from=9", "/jobs", "/run", "/audit", "/audit?q=operator", "/locks"} {
		operator.get(path).at(strings.Split(path, "?")[0], http.StatusOK)
		testagent.Expect(t, viewer.get(path).html, "!vault", "!web-1", "!secret-plans", "!token:operator")
	}
	operator.get("/jobs/*/j4f7qzk2ma").at("/jobs/*/j4f7qzk2ma", http.StatusNotFound)
	viewer.run("run", "vault", "uptime").says("!exit", "!web-1")
	viewer.run("run", "dev-1", "touch made").says("denied")
	viewer.post("/fleet", "server", "dev-1").says("no role of yours grants health")
	viewer.post("/locks", "server", "dev-1").at("/locks", http.StatusForbidden)
	if dialled := s.host.Sim.Connections(); dialled != 0 {
		t.Errorf("%d connections", dialled)
	}

	operator.get("/fleet?q=DEV").says("1 server.", "dev-1", "!web-1", "not checked")
	operator.post("/fleet", "server", "dev-1,vault").says("healthy", "mem", "checked", "locked")
	viewer.get("/fleet").says("not checked", "!healthy")
}

func TestTheBoxRunsWhatWasTypedOnce(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	operator := s.signIn("operator")
	operator.run("check", "dev-1", "echo checked >>made").says("allow", "change")
	form := []string{"once", "one form", "action", "run", "server", " dev-1 ", "command", "echo one >>made\r\nprintf 'status=</pre><i>\\033[2K'; exit 3\r\n"}
	page := operator.post("/run", form...).says("exit 3", "\nstatus=</pre><i>\\x1b[2K")
	testagent.Expect(t, page.html, "!<i>", "!\x1b")
	operator.post("/run", form...).at(page.Request.URL.Path, http.StatusOK).says("exit 3")
	if made := s.content("made"); made != "one\n" {
		t.Errorf("the commands wrote %q", made)
	}
	s.signIn("deputy").get(page.Request.URL.Path).says("no longer kept", "!echo one")
	operator.run("run", "dev-2", "echo kept").says("dev-2", "echo kept")
	testagent.Expect(t, operator.get("/run?server=dev-1&command=planted").html, `value="dev-1"`, "!planted")

	whole := operator.run("run", "dev-1", "seq 20000").link("Read all of it")
	operator.get(whole+operator.get(whole).says("\n200\n").link("Next page")).says("\n300\n", "!\n200\n")
	s.signIn("deputy").get(whole).says("!\n200\n")
}

func TestAJobIsFollowedAndStoppedByItsOwner(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	owner, operator, other := s.signIn("agent"), s.signIn("operator"), s.signIn("agent-2")
	job := owner.run("run", "dev-1", "echo $((6*7))th; touch made; sleep 60", "detach", "on").link("Follow the job")
	testagent.Eventually(t, "the job is listed", func() bool { return strings.Contains(owner.get("/jobs").html, job) })
	testagent.Eventually(t, "its output shows", func() bool { return strings.Contains(owner.get(job).text(), "42th") })
	other.get("/jobs").says("Nothing is running")
	operator.get("/jobs").says("sleep 60", "only its owner")
	other.get(job).says("!42th", "!sleep 60")
	other.post(job)
	if page := owner.get(job+"?follow=1").says("running", "Stop the job"); page.Header.Get("Refresh") == "" {
		t.Error("the page does not renew itself")
	}
	owner.post(job).says("stopped", "!Stop the job")
	testagent.Eventually(t, "the job leaves the list", func() bool { return strings.Contains(owner.get("/jobs").text(), "Nothing is running") })
}

func TestTheTrailIsSearchedAndPaged(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	agent := s.agent("agent")
	for i := range 55 {
		agent.Call("exec", args{"server": "dev-1", "command": fmt.Sprintf("echo mine-%02d", i), "dry_run": true})
	}
	// One subject is the start of the other.
	s.agent("agent-2").Call("exec", args{"server": "web-1", "command": "rm theirs", "dry_run": true})

	own := s.signIn("agent")
	first := own.get("/audit?kind=decision").says("Your own records", "mine-54", "mine-05", "!mine-04", "!theirs")
	own.get(first.link("Older")).says("mine-04", "mine-00", "!mine-05", "!Older", "Newest")
	own.get("/audit?caller=token:agent-2").says("No records")
	operator := s.signIn("operator")
	operator.get("/audit?q=+THEIRS+&server=web-*&verdict=ask&since=1h").says("rm theirs", "token:agent-2", "!mine-")
	operator.get("/audit?until=1h").says("No records")
	operator.get("/audit?since=teatime").says(`"teatime" is not a time`)
}

func TestLocksAreSetAndLifted(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	operator, agent := s.signIn("operator"), s.agent("agent")
	testagent.Expect(t, operator.post("/locks", "server", "dev-1", "for", "soon", "reason", "typed").says("not a length of time").html, `value="typed"`)
	operator.post("/locks", "user", " ").says("Name the user", "No lock is in force")
	operator.post("/locks", "user", "token:operator").says("That user is you", "No lock is in force")

	lift := operator.post("/locks", "server", "dev-*", "for", "150m", "reason", "failover").says("dev-*", "ends in 2 hours").find(`action="(/locks/[^"]*)"`)
	change := args{"server": "dev-1", "command": "touch made"}
	testagent.Expect(t, agent.Call("exec", change).Text, "status=denied", "failover")
	s.signIn("robot").post(lift).at(lift, http.StatusForbidden)
	operator.post(lift).says("No lock is in force")
	testagent.Expect(t, agent.Call("exec", change).Text, "exit=0")
}

func TestALockTellsOfTheJobsThatItLeaves(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	job := s.agent("agent").One("exec", args{"server": "dev-1", "command": "touch made", "detach": true}).Job
	operator := s.signIn("operator")
	operator.post("/locks", "user", "token:agent-2").says("!may still be running")
	operator.post("/locks", "user", "token:agent").says("postern job stop " + job + " --server dev-1")
}

func TestTheStoreDoesNotRevealWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := startSite(t, "")
	const secret = "hunter2hunter2"
	s.signIn("operator").run("check", "dev-1", "env DB_PASSWORD="+secret+" true").says(secret)
	files, _ := filepath.Glob(filepath.Join(s.StateDir, "audit.db*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), secret) {
			t.Errorf("%s has it", file)
		}
	}
	if files == nil {
		t.Error("no store was found")
	}
}

func TestTheCookieIsSecureIfAProxySaysSo(t *testing.T) {
	t.Parallel()
	browser := stranger(t, startSite(t, "").URL)
	browser.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	page := browser.send("POST", "/sign-in", pairs([]string{"token", tokenOf("operator")}), "X-Forwarded-Proto", "https")
	testagent.Expect(t, page.Header.Get("Set-Cookie"), "__Host-", "Secure")
}
