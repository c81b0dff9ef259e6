package parcel_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
	"postern/engine/tools"
)

type args = testagent.Args

// team is a gateway with the servers web-1 and web-2, and an agent of deployer's that has a shell on its own machine.
type team struct {
	*testing.T
	*testagent.Team
	agent   *testagent.Agent
	homes   []string
	machine string
}

func newTeam(t *testing.T, fields, more string) *team {
	t.Parallel()
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not installed")
	}
	first, second := testbed.Sim(t), testbed.Sim(t)
	w := &team{T: t, homes: []string{first.Sim.Home, second.Sim.Home}, machine: t.TempDir()}
	w.Team = testagent.StartTeam(t, fmt.Sprintf("localRoots: [\".\"]\nservers: {\"web-1\": %s, \"web-2\": %s}\n%s", first.Entry(fields), second.Entry(fields), more))
	w.agent = w.As("deployer")
	return w
}

const dev = `policy: "full", tier: "dev"`

// sh runs a script in a folder, as deployer.
func (w *team) sh(dir, script string) string {
	w.Helper()
	cmd := exec.Command("bash", "-ec", "set -o pipefail\n"+script)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "POSTERN_AUTH_TOKEN=" + w.Token("deployer")}
	output, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// call returns the text of a result, which must hold the wanted pieces and no path of the gateway's.
func (w *team) call(tool string, call args, wanted ...string) string {
	w.Helper()
	text := w.agent.Call(tool, call).Text
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%q is missing from\n%s", want, text)
		}
	}
	for _, path := range []string{w.StateDir, filepath.Dir(w.Registry)} {
		if strings.Contains(text, path) {
			w.Errorf("%s shows in\n%s", path, text)
		}
	}
	return text
}

func curlLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "curl -g") {
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return lines
}

// upload does as the first result says, with the line for a file (0) or a folder (1), and completes the call.
func (w *team) upload(call args, line int) args {
	w.Helper()
	said := w.sh(w.machine, curlLines(w.call("transfer", call, "status=skipped"))[line])
	call["local"] = strings.Split(said, `"`)[1]
	return call
}

func (w *team) status(method, url, token string, body io.Reader) int {
	request, _ := http.NewRequestWithContext(w.Context(), method, url, body)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	response.Body.Close()
	return response.StatusCode
}

func (w *team) link(call args) (url string) {
	w.Helper()
	call["json"] = true
	var envelope struct{ Results []struct{ URL, Curl string } }
	if text := w.call("transfer", call); json.Unmarshal([]byte(text), &envelope) != nil || !strings.Contains(envelope.Results[0].Curl, w.URL) {
		w.Fatal(text)
	}
	return envelope.Results[0].URL
}

const (
	makeTree = `mkdir -p site/sub/empty; cd site; echo one >'a b'; chmod 751 'a b'; head -c 5000000 /dev/urandom >sub/big
		ln -s ../'a b' sub/link; ln 'a b' hard; ln -s /etc/passwd out; echo x >sub/$'caf\xe9'; echo x >CLAUDE.md; touch -d @1500000000 'a b' sub/big`
	describe = `LC_ALL=C; find . ! -name out ! -name CLAUDE.md -printf '%p %y %m %l\n' | sort; cksum 'a b' hard sub/big; stat -c %Y 'a b' sub/big`
)

func TestTheResultsAloneCarryATreeThereAndBack(t *testing.T) {
	w := newTeam(t, dev, "")
	w.sh(w.machine, makeTree)
	want := w.sh(w.machine+"/site", describe)
	w.call("transfer", w.upload(args{"server": "web-*", "direction": "up", "local": "site", "remote": "~/"}, 1), "uploaded 5 files", "out is a link that leads out")
	text := w.call("transfer", args{"server": "web-*", "direction": "down", "remote": "site"}, "CLAUDE.md would be run")
	w.sh(w.machine, strings.Join(curlLines(text), "\n"))
	for _, copied := range []string{w.homes[0], w.homes[1], w.machine + "/postern-downloads/web-1", w.machine + "/postern-downloads/web-2"} {
		if got := w.sh(copied+"/site", describe); got != want {
			t.Errorf("%s has\n%s\nwant\n%s", copied, got, want)
		}
	}
}

func TestLocalIsOnlyEverTheCallersPath(t *testing.T) {
	w := newTeam(t, dev, "")
	for _, local := range []string{"-o [1] {a,b} $(touch x) 'q'", "~/.bashrc"} {
		file := filepath.Join(w.machine, strings.TrimPrefix(local, "~/"))
		if err := os.WriteFile(file, []byte(local), 0o600); err != nil {
			t.Fatal(err)
		}
		w.call("transfer", w.upload(args{"server": "web-1", "direction": "up", "local": local, "remote": "copy", "overwrite": true}, 0), "uploaded 1 file")
		os.Remove(file)
		w.sh(w.machine, curlLines(w.call("transfer", args{"server": "web-1", "direction": "down", "local": local, "remote": "copy"}))[0])
		if got, _ := os.ReadFile(file); string(got) != local {
			t.Errorf("%q came back as %q", local, got)
		}
	}
	beside := filepath.Join(filepath.Dir(w.Registry), "notes") // in localRoots
	w.sh(w.machine, "echo gateway >"+beside)
	w.agent.Call("transfer", args{"server": "web-1", "direction": "up", "local": beside, "remote": "taken"})
	w.agent.Call("transfer", args{"server": "web-1", "direction": "down", "local": beside, "remote": "copy", "overwrite": true})
	w.sh(w.homes[0], "test ! -e taken; grep gateway "+beside)
	w.call("transfer", args{"server": "web-1", "direction": "up", "local": "upload:../../audit.db", "remote": "taken"}, "no such upload")
	w.call("logs", args{"kind": "output", "target": "../../audit.db"}, "no stored output")
}

func TestALinkNeedsItsCallersToken(t *testing.T) {
	w := newTeam(t, dev, "")
	w.sh(w.homes[0], "echo hello >greeting")
	url := w.link(args{"server": "web-1", "direction": "down", "remote": "greeting"})
	for token, want := range map[string]int{w.Token("deployer"): 200, w.Token("tester"): 404, "": 401, "wrong": 401} {
		if got := w.status("GET", url, token, nil); got != want {
			t.Errorf("%q got %d, want %d", token, got, want)
		}
	}

	target := w.link(args{"server": "web-1", "direction": "up", "local": "endless", "remote": "x"})
	body, feed := io.Pipe()
	ended := make(chan int, 1)
	go func() { ended <- w.status("PUT", target, w.Token("deployer"), body) }()
	parts := func() []string { found, _ := filepath.Glob(w.StateDir + "/files/*/*.part"); return found }
	testagent.Eventually(t, "the upload begins", func() bool { _, _ = feed.Write([]byte("x")); return len(parts()) == 1 })
	w.Lock("deployer")
	testagent.Eventually(t, "the lock stops the upload", func() bool { _, _ = feed.Write([]byte("x")); return len(parts()) == 0 })
	feed.Close()
	if got, later := <-ended, w.status("GET", url, w.Token("deployer"), nil); got == 201 || later != 403 {
		t.Errorf("after the lock: %d and %d", got, later)
	}
}

func TestRefusalsComeBeforeTheBytes(t *testing.T) {
	w := newTeam(t, `policy: "readonly"`, `gateway: files: linkBytes: 1Mi`)
	if text := w.call("transfer", args{"server": "web-1", "direction": "up", "local": "a", "remote": "a"}, "status=denied"); strings.Contains(text, "curl") {
		t.Error(text)
	}
	w.sh(w.homes[0], "truncate -s 1T huge")
	w.call("transfer", args{"server": "web-1", "direction": "down", "remote": "huge"}, "at most 1.0 MiB")
	w.call("transfer", args{"server": "web-1", "direction": "down", "remote": "missing"}, "exit=")
	if left, _ := filepath.Glob(w.StateDir + "/files/*/*"); left != nil {
		t.Errorf("left %q", left)
	}
}

func TestAnApprovalIsForOneContent(t *testing.T) {
	w := newTeam(t, dev+`, askBefore: "change"`, "")
	send := func(content string) args {
		w.sh(w.machine, "printf "+content+" >app")
		return w.upload(args{"server": "web-1", "direction": "up", "local": "app", "remote": "app"}, 0)
	}
	shown, other := send("abc"), send("xyz")
	id := w.agent.One("transfer", shown).Approval
	approver := w.Handle("tester")
	request, err := approver.PendingRequest(t.Context(), id)
	if err != nil || !strings.Contains(request.Prompt, "ba7816bf8f01cfea") {
		t.Fatalf("%+v, %v", request, err)
	}
	if err := approver.Answer(t.Context(), id, true); err != nil {
		t.Fatal(err)
	}
	delete(shown, "json")
	w.call("transfer", other, "needs_approval")
	w.call("transfer", shown, "uploaded 1 file")
	if got := w.sh(w.homes[0], "cat app"); got != "abc" {
		t.Errorf("the server has %q", got)
	}
}

func TestADumpComesByLink(t *testing.T) {
	if _, err := exec.LookPath("sqlite3"); err != nil {
		t.Skip("sqlite3 is not installed")
	}
	w := newTeam(t, dev, `databases: shop: {server: "web-1", engine: "sqlite", path: "~/shop.db"}`)
	w.sh(w.homes[0], `sqlite3 shop.db "create table t(a); insert into t values('kept')"`)
	w.sh(w.machine, curlLines(w.call("db", args{"action": "dump", "local": "dumps/"}, "dumped shop"))[0]+"\nzcat dumps/shop-*.sql.gz | grep kept; stat -c %a dumps/* | grep -x 600")
}

func TestToolsTellOfLinksWithinTheBudget(t *testing.T) {
	w := newTeam(t, dev, "")
	if listing := string(w.agent.Request("tools/list", args{}).Result); len(listing) >= 12000 || strings.Count(listing, "curl line") != 2 || strings.Contains(listing, "where postern runs") {
		t.Errorf("%d bytes: %s", len(listing), listing)
	}
}

func TestErrorsShowNoPathOfTheGateways(t *testing.T) {
	w := newTeam(t, dev, fmt.Sprintf(`servers: keyless: {host: "127.0.0.1", port: %d, identityFile: "lost", allowNonTailnet: true}
		servers: "web-1": sudoPassword: file: "lost"
		gateway: files: dir: "registry.cue/files"`, testbed.Sim(t).Port))
	w.call("inspect", args{"server": "keyless", "command": "true"}, "lost cannot be read")
	w.call("inspect", args{"server": "web-1", "command": "true", "sudo": true}, "cannot get the secret")
	w.call("transfer", args{"server": "web-1", "direction": "up", "local": "a", "remote": "a"}, "gateway.files.dir")
	w.call("transfer", args{"server": "web-1", "direction": "down", "remote": "a"}, "gateway.files.dir")
}

func TestAPassOpensOneLinkWhileItsTokenLasts(t *testing.T) {
	w := newTeam(t, dev, "")
	w.sh(w.homes[0], "echo hello >greeting")
	user := identity.User{Subject: "u1", Groups: []string{"all"}, Expires: time.Now().Add(time.Hour)}
	lines := func(call args) []string {
		handle, err := w.Beside.For(user)
		if err != nil {
			t.Fatal(err)
		}
		tool := tools.Named("transfer")
		values, _ := tool.Parse(result.Encode(call))
		answer, err := tool.Call(t.Context(), handle, engine.Call{}, values)
		if err != nil || strings.Contains(answer.Text(), "POSTERN_AUTH_TOKEN") || strings.Contains(string(answer.JSON()), "REDACTED") {
			t.Fatalf("got %+v, %v", answer, err)
		}
		return curlLines(answer.Text())
	}
	down := args{"server": "web-1", "direction": "down", "remote": "greeting", "local": "copy"}
	fetch, send := lines(down)[0], lines(args{"server": "web-1", "direction": "up", "remote": "x", "local": "copy"})[0]
	testagent.Expect(t, w.sh(w.machine, fetch+"; cat copy; "+send), "hello", "The gateway has it")

	pass, url := regexp.MustCompile(`-H '.*?'`), regexp.MustCompile(`http://[\w.:/]+`)
	refused := func(words ...string) {
		t.Helper()
		if got := w.sh(w.machine, "curl -s -o /dev/null -w %{http_code} "+strings.Join(words, " ")); got != "401" {
			t.Errorf("%q got %s", words, got)
		}
	}
	refused(url.FindString(fetch))
	refused(url.FindString(fetch), pass.FindString(send))
	refused(w.URL+"/mcp", pass.FindString(fetch))
	user.Expires = time.Now().Add(7 * time.Second)
	brief := lines(down)[0]
	time.Sleep(time.Until(user.Expires))
	refused(url.FindString(brief), pass.FindString(brief))
	if _, err := w.Handle("operator").Lock(t.Context(), audit.Lock{User: "u1"}); err != nil {
		t.Fatal(err)
	}
	refused(url.FindString(fetch), pass.FindString(fetch))

	store, _ := w.Beside.Store()
	uses, err := store.Search(t.Context(), audit.Filter{Tool: "link", Caller: "u1"}, 0, 10)
	if err != nil || len(uses) != 2 {
		t.Fatalf("the trail has %+v, %v", uses, err)
	}
	testagent.Expect(t, string(uses[0].Decision.Arguments), "PUT", "copy")
	testagent.Expect(t, string(uses[1].Decision.Arguments), "GET", "greeting", "web-1")
}
