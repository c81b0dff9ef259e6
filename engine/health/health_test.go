package health_test

import (
	"encoding/pem"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

// expect makes a check, and wants each phrase in its text. One that starts with ! must be absent.
func expect(t *testing.T, agent *testagent.Agent, arguments args, phrases ...string) {
	t.Helper()
	testagent.Expect(t, agent.Call("health", arguments).Text, phrases...)
}

// pathWith makes a PATH that has only the named programs, and scripts given as "name: body".
func pathWith(t *testing.T, programs ...string) (dir string, complete bool) {
	t.Helper()
	dir = t.TempDir()
	for _, program := range programs {
		name, body, isScript := strings.Cut(program, ": ")
		var err error
		if isScript {
			err = os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700)
		} else if path, missing := exec.LookPath(filepath.Join("/usr/bin", name)); missing != nil {
			return dir, false
		} else {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir, true
}

func site(requests *atomic.Int32) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/up", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "all well ", r.URL.RawQuery) })
	mux.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no database", http.StatusServiceUnavailable)
	})
	mux.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/counted", http.StatusFound) })
	mux.HandleFunc("/key", func(w http.ResponseWriter, _ *http.Request) {
		_ = pem.Encode(w, &pem.Block{Type: "PRIVATE KEY", Bytes: []byte(strings.Repeat("secret", 300))})
	})
	mux.HandleFunc("/counted", func(http.ResponseWriter, *http.Request) { requests.Add(1) })
	mux.HandleFunc("/large", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, strings.Repeat("word ", 1<<20)) })
	return mux
}

func TestHTTPByEachMeans(t *testing.T) {
	t.Parallel()
	var followed atomic.Int32
	plain, secure := httptest.NewServer(site(&followed)), httptest.NewUnstartedServer(site(&followed))
	secure.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	secure.StartTLS()
	t.Cleanup(plain.Close)
	t.Cleanup(secure.Close)
	authority := filepath.Join(t.TempDir(), "authority.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	host, closed := testbed.Sim(t), fmt.Sprint("127.0.0.1:", testbed.FreePort(t))

	for _, c := range []struct{ means, url string }{
		{"bash", plain.URL}, {"curl", plain.URL}, {"busybox", plain.URL}, {"nc", plain.URL},
		{"curl", secure.URL}, {"openssl", secure.URL}, {"python3", secure.URL}, {"wget", secure.URL},
	} {
		scheme, _, _ := strings.Cut(c.url, ":")
		t.Run(scheme+" by "+c.means, func(t *testing.T) {
			t.Parallel()
			path, complete := pathWith(t, c.means, "timeout", "head", "cat", "sh", "true")
			if !complete {
				t.Skip("not installed")
			}
			env := fmt.Sprintf(`env: {PATH: %q, http_proxy: "http://%s", https_proxy: "http://%[2]s"}`, path, closed)
			agent := testagent.Start(t, testbed.Registry(t, "servers: wary: "+host.Entry(env)+
				"\nservers: box: "+host.Entry(fmt.Sprintf("%s, env: {SSL_CERT_FILE: %q, CURL_CA_BUNDLE: %[2]q}", env, authority))))
			check := func(url string, phrases ...string) {
				t.Helper()
				expect(t, agent, args{"server": "box", "check": "http", "target": url}, phrases...)
			}
			refused := "connection refused"
			if c.means == "curl" {
				refused = "Failed to connect" // newer ones do not say why
			}
			check(scheme+"://"+closed, "exit=1", "FAIL http", refused)
			if scheme == "https" {
				expect(t, agent, args{"server": "wary", "check": "http", "target": c.url + "/up"}, "exit=1", "certificate")
			} else if c.means != "curl" {
				expect(t, agent, args{"server": "box", "check": "tcp", "target": plain.Listener.Addr().String()}, "exit=0", "accepts")
				expect(t, agent, args{"server": "box", "check": "tcp", "target": closed}, "exit=1", "refused")
			}
			if c.means == "wget" {
				return // built with GnuTLS, it takes no authority from a variable
			}
			check(c.url+"/up?q=%0d%0a'$(id)[1-2]", "exit=0", "200 OK", "all well q=%0d%0a'$(id)[1-2]")
			check(c.url+"/down", "exit=1", "503 Service Unavailable", "no database")
			check(c.url+"/large", "exit=0", "word [...]")
			check(c.url+"/moved", "exit=1", "302 Found", "not followed")
			if followed.Load() > 0 {
				t.Error("a redirect was followed")
			}
		})
	}
}

func TestTimeoutWaitsForAPass(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/never" || requests.Add(1) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer server.Close()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+testbed.Sim(t).Entry("")))
	expect(t, agent, args{"check": "http", "target": server.URL, "timeout": 30}, "exit=0", "200 OK")
	expect(t, agent, args{"check": "http", "target": server.URL + "/never", "timeout": 0.3}, "exit=1", "502", "did not pass within 300ms")
	expect(t, agent, args{"check": "http", "target": silent.Addr().String(), "timeout": 1}, "exit=1", "no answer within 1s")
}

func TestAnEmptyAllowListGetsVerdictsButNoContent(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(site(nil))
	defer server.Close()
	host := testbed.Sim(t)
	path, _ := pathWith(t, "bash", "timeout", "head", "cat", "df") // so that the summary asks none of this machine's daemons
	agent := testagent.Start(t, testbed.Registry(t, "servers: closed: "+host.Entry(fmt.Sprintf(`policy: "restricted", env: PATH: %q`, path))+
		"\nservers: open: "+host.Entry("")+"\nservers: router: "+host.Entry(`shell: "none"`)))
	expect(t, agent, args{"server": "closed", "check": "ping"}, "exit=0", "PASS ping: reachable, round trip", "up ")
	expect(t, agent, args{"server": "closed", "check": "http", "target": server.URL + "/up"}, "exit=0", "200 OK", "!all well")
	expect(t, agent, args{"server": "closed", "check": "logs"}, "status=denied")
	expect(t, agent, args{"server": "closed"}, " uptime: up ", " mem: ", " disk: ", "! logs: ")
	expect(t, agent, args{"server": "open", "check": "http", "target": server.URL + "/key"}, "200 OK", "!c2VjcmV0")
	expect(t, agent, args{"server": "router", "check": "ping"}, "status=denied", "needs a shell")
	if got := agent.One("health", args{"server": "open", "check": "http", "target": server.URL + "/down"}); got.Status != result.Failed || got.Stdout != "no database\n" {
		t.Errorf("got %+v", got)
	}
}

func TestBadArgumentsRunNothing(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry("")))
	for _, c := range [][3]string{
		{"http", "", "needs a target"}, {"http", "localhost/a\r\nHost: b", "control"}, {"tcp", "localhost", "no port"},
		{"unit", "", "needs a target"}, {"unit", "--host=other", "no options"}, {"container", "api*", "wildcards"},
		{"stats", "a;b", "not the name"}, {"mem", "x", "takes no target"}, {"", "x", "takes no target"}, {"disk", "/a\nb", "control"},
	} {
		expect(t, agent, args{"check": c[0], "target": c[1]}, c[2])
	}
	if host.Sim.Connections() > 0 {
		t.Error("the host was dialled")
	}
}

func TestDisks(t *testing.T) {
	t.Parallel()
	const df = `df: echo 'Filesystem 1024-blocks Used Available Capacity Mounted on'
		case $1 in
		-Pk) printf '%s\n' '/dev/a 1000 100 900 10% /mail spool' '/dev/b 1000 990 -5 101% /full' '/dev/b 1000 990 -5 101% /full/again' \
			'squashfs 10 10 0 100% /image' 'tmpfs 10 0 10 0% /idle' 'server:/my files 2000 1000 1000 50% /half' ;;
		-Pi) printf '%s\n' '/dev/a 100 99 1 99% /mail spool' '/dev/b 0 0 0 - /full' ;;
		esac`
	path, _ := pathWith(t, df, "timeout", "cat")
	host := testbed.Sim(t)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fmt.Sprintf("env: PATH: %q", path))+"\nservers: own: "+host.Entry("")))
	expect(t, agent, args{"server": "box", "check": "disk"}, "exit=1", "95% used or more on /full, /mail spool\n",
		"/full: 101% used, 0 B of", "/mail spool: 10% used, 900 KiB of 1000 KiB free, inodes 99%", "/half: 50%", "!/image", "!/idle", "!again")
	expect(t, agent, args{"server": "box", "check": "disk", "json": true}, `"passed":false`, `"mount":"/half","total_bytes":2048000`, `"stdout":""`)
	expect(t, agent, args{"server": "box", "check": "containers"}, "exit=1", "FAIL containers: the host has no docker")
	expect(t, agent, args{"server": "own", "check": "disk", "target": "~"}, "% used, ")
	expect(t, agent, args{"server": "own", "check": "disk", "target": "-no such"}, "exit=1", "./-no such", "No such file")
}

func TestLongListsFitTheJSONForm(t *testing.T) {
	t.Parallel()
	path, _ := pathWith(t, "timeout", "seq", `docker: seq -f 'web-%g	Up 1 hour	nginx	80/tcp' 500; echo 'api	Up 1 hour (unhealthy)	api	'`)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+testbed.Sim(t).Entry(fmt.Sprintf("env: PATH: %q", path))))
	expect(t, agent, args{"check": "containers", "json": true}, `"status":"failed"`, `"container_list":[{"name":"api"`, "500 running", "cut short")
}
