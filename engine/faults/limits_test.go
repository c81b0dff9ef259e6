package faults

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
	"postern/engine/tools"
)

// capped has the kernel end postern after 10 s of CPU time, or at 512 MiB of memory. CPU time, unlike the clock's, does
// not depend on what else the machine is doing.
func capped(t *testing.T, registry string, words ...string) *exec.Cmd {
	const script = `ulimit -t 10 && ulimit -d 524288 && exec "$@"`
	cmd := testagent.Command("sh", registry, t.TempDir(), append([]string{"-c", script, "sh", program(t)}, words...)...)
	cmd.Dir = filepath.Dir(registry)
	return cmd
}

// serveCapped returns a function that calls a tool, and gives the text of its refusal or "".
func serveCapped(t *testing.T, registry string) func(tool string, arguments args) string {
	cmd, log := capped(t, registry, "serve"), &bytes.Buffer{}
	cmd.Stderr = log
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		stdin.Close()
		_ = cmd.Wait() // a crash has been reported
	})
	responses := bufio.NewReader(stdout)
	request := func(method string, params args) []byte {
		fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`+"\n", method, result.Encode(params))
		line, err := responses.ReadBytes('\n')
		if err != nil {
			t.Fatalf("postern ended with %v:\n%.1500s", cmd.Wait(), log)
		}
		return line
	}
	request("initialize", args{"protocolVersion": testagent.OldRevision, "capabilities": args{}, "clientInfo": args{"name": "limits", "version": "1"}})
	return func(tool string, arguments args) string {
		var response struct {
			Error  struct{ Message string }
			Result struct {
				Content []struct{ Text string }
				IsError bool
			}
		}
		line := request("tools/call", args{"name": tool, "arguments": arguments})
		must(t, json.Unmarshal(line, &response))
		if len(line) > result.DefaultBytes {
			t.Errorf("the answer has %d bytes: %.300s", len(line), line)
		}
		if response.Result.IsError {
			return response.Result.Content[0].Text
		}
		return response.Error.Message
	}
}

// closedFleet has a full policy, and a port on which nothing listens.
func closedFleet(t *testing.T) string {
	entry := fmt.Sprintf(`{host: "127.0.0.1", port: %d, allowNonTailnet: true, policy: "full", askBefore: "nothing"}`, testbed.FreePort(t))
	return testbed.Registry(t, fmt.Sprintf(`limits: maxHosts: 1
		localRoots: [%q]
		servers: {box: %[2]s, other: %[2]s}
		databases: app: {server: "box", engine: "postgres"}`, t.TempDir(), entry))
}

func nested(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

func series(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

func TestACallPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	x := func(n int) string { return strings.Repeat("x", n) }
	command := func(text string) args { return args{"command": text} }
	for name, c := range map[string]struct {
		tool      string
		arguments args
		want      string
	}{
		"message":          {"exec", args{"command": "cat", "stdin": x(33 << 20)}, "over 32 MiB"},
		"list items":       {"exec", args{"command": "ls", "args": json.RawMessage("[" + strings.Repeat("1,", 4<<20) + "1]")}, "at most 2 MiB"},
		"unknown names":    {"exec", args{"command": "ls", x(1 << 20): 1}, "has no argument"},
		"hosts":            {"inspect", args{"server": "*", "command": "ls"}, "maxHosts"},
		"range":            {"inspect", args{"server": "w{1..99999999999}", "command": "ls"}, "too many names"},
		"selector":         {"inspect", args{"server": x(256<<10 + 1), "command": "ls"}, "256 KiB"},
		"globs":            {"inspect", args{"server": series("[b%d]*,", 1001), "command": "ls"}, "more than 1000 globs"},
		"script":           {"exec", command("echo " + x(1<<20)), "over 1 MiB"},
		"separators":       {"exec", command(strings.Repeat(":|", 150_001) + ":"), "150,000"},
		"commands":         {"exec", command(strings.Repeat(":;", 100_001)), "100,000"},
		"syntax depth":     {"exec", command(strings.Repeat("( ", 1<<18)), "nested too deeply"},
		"wrappers":         {"exec", command(strings.Repeat("sudo ", 101) + "ls"), "nested too deeply"},
		"analysis":         {"exec", command("x=ab; " + strings.Repeat("x=$x$x; ", 60)), "too much"},
		"paths":            {"exec", command("cat" + series(" f%d", 60_001)), "60000 parts or paths"},
		"changes":          {"exec", command("touch" + series(" f%d", 20_001)), "20000 changes"},
		"cwd":              {"exec", args{"command": "ls", "cwd": x(4097)}, "4096 bytes"},
		"env":              {"exec", args{"command": "ls", "env": []string{"A=" + x(1<<20)}}, "over 1 MiB"},
		"reason":           {"exec", args{"command": "ls", "reason": x(4097)}, "4096 bytes"},
		"number":           {"exec", args{"command": "ls", "timeout": 1e300}, "from 0 to"},
		"path":             {"files", args{"path": x(4097)}, "4096 bytes"},
		"validate":         {"write", args{"path": "f", "content": "a", "validate": x(101 << 10)}, "100 KiB"},
		"SQL":              {"db", args{"sql": "select 1" + strings.Repeat(" ", 100<<10) + "a"}, "100 KiB"},
		"SQL depth":        {"db", args{"sql": "select " + nested("(", "1", ")", 40_000)}, "nest"},
		"SQL in a command": {"inspect", command("psql -c 'select " + strings.Repeat("1+", 400_000) + "1'"), "too "},
		"log pattern":      {"logs", args{"grep": x(4097)}, "too long"},
		"log repeats":      {"logs", args{"grep": strings.Repeat("[a-z]{1000}", 300)}, "repeats too much"},
		"job pattern":      {"job", args{"id": "j1", "grep": x(4097)}, "4096 bytes"},
		"job cursor":       {"job", args{"id": "j1", "cursor": "99999999999999999999.0"}, "not a job's cursor"},
		"units":            {"service", args{"target": series("u%d,", 33)}, "more than 32 names"},
		"URL":              {"health", args{"check": "http", "target": "localhost/" + x(2048)}, "2048 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			arguments := args{"server": "box"}
			maps.Copy(arguments, c.arguments)
			if got := serveCapped(t, closedFleet(t))(c.tool, arguments); got == "" || !strings.Contains(got, c.want) || strings.Contains(got, "unreachable") {
				t.Errorf("want a refusal with %q, got %.500q", c.want, got)
			}
		})
	}
}

// A new argument is covered without being listed.
func TestOnlyDataMayBeHuge(t *testing.T) {
	t.Parallel()
	data := map[string]bool{"stdin": true, "content": true, "old": true, "new": true}
	valid := map[string]args{
		"inspect": {"command": "ls"}, "exec": {"command": "ls"}, "job": {"id": "j1"}, "files": {"action": "find", "path": "/srv"},
		"logs": {"kind": "compose"}, "health": {"check": "unit", "target": "a"}, "service": {"kind": "compose", "action": "ps"},
		"write": {"path": "f", "content": "a"}, "transfer": {"direction": "down", "remote": "/srv/f"}, "db": {"sql": "select 1"},
	}
	huge := strings.Repeat("a", 1<<20+1)
	call := serveCapped(t, closedFleet(t))
	for _, tool := range tools.All() {
		for _, param := range tool.Params {
			arguments := args{"server": "box"}
			maps.Copy(arguments, valid[tool.Name])
			if data[param.Name] || param.Type != tools.String && param.Type != tools.List {
				continue
			}
			arguments[param.Name] = huge
			if got := call(tool.Name, arguments); got == "" || strings.Contains(got, "unreachable") {
				t.Errorf("%s takes a huge %s: %.200q", tool.Name, param.Name, got)
			}
		}
	}
}

// FILE is a sparse file of 1 GiB. Each of these is met only once a call needs it.
func TestASettingPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, want string }{
		"secret file":    {`servers: box: sudoPassword: file: "FILE"`, "64 KiB"},
		"secret command": {`servers: box: sudoPassword: command: ["cat", "FILE"]`, "64 KiB"},
		"policy file":    {`policyDirs: ["DIR"]`, "4 MiB"},
		"known hosts":    {`knownHosts: "FILE"`, "256 MiB"},
		"key file":       {`servers: box: identityFile: "FILE"`, "1 MiB"},
		"hops":           {`servers: box: jump: "` + strings.Repeat("127.0.0.1:PORT,", 10) + `127.0.0.1:PORT"`, "10 hops"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, port := t.TempDir(), fmt.Sprint(testbed.Sim(t).Port)
			huge, registry := filepath.Join(dir, "huge.rego"), filepath.Join(t.TempDir(), "registry.cue")
			put(t, huge, "")
			must(t, os.Truncate(huge, 1<<30))
			put(t, registry, strings.NewReplacer("FILE", huge, "DIR", dir, "PORT", port).Replace(`sshConfig: "none"
				servers: box: {host: "127.0.0.1", port: PORT, allowNonTailnet: true}
				`+c.settings))
			if output, err := capped(t, registry, "inspect", "box", "--sudo", "--", "id").CombinedOutput(); err == nil || !bytes.Contains(output, []byte(c.want)) {
				t.Errorf("want a refusal with %q, got %v: %.500s", c.want, err, output)
			}
		})
	}
}

func TestTooManyCallsAtOnceAreRefused(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	registry := testbed.Registry(t, "limits: connectSeconds: 600\nservers: box: "+host.Via(testbed.NewRelay(t, host.Port, time.Hour)).Entry(""))
	agent := testagent.Spawn(t, program(t), registry, t.TempDir())
	for range 256 {
		agent.Begin("inspect", args{"command": "true"})
	}
	testagent.Eventually(t, "a call is refused", func() bool {
		agent.Begin("inspect", args{"command": "true"}) // in case the last look took one's place
		return strings.Contains(agent.Call("servers", nil).Text, "256 calls are already in progress")
	})
}

// endless is input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAFilePastALimitIsRefused(t *testing.T) {
	t.Parallel()
	const vet, importIt = "vet --registry FILE", "import FILE"
	for name, c := range map[string]struct{ file, text, words, want string }{
		"registry size":   {"", "", "vet --registry /dev/zero", "16 MiB"},
		"CUE depth":       {"r.cue", "a: " + nested("[", "", "]", 200_000), vet, "nest"},
		"JSON depth":      {"r.json", nested("[", "", "]", 200_000), vet, "nest"},
		"YAML depth":      {"r.yaml", "a: " + nested("[", "", "]", 200_000), vet, "nest"},
		"JSON values":     {"r.json", "[" + strings.Repeat("1,", 7<<20) + "1]", vet, "1000000 values"},
		"YAML values":     {"r.yaml", "[" + strings.Repeat("1,", 7<<20) + "1]", vet, "1000000 values"},
		"CUE values":      {"r.cue", "a: [" + strings.Repeat("1,", 7<<20) + "1]", vet, "1000000 values"},
		"YAML aliases":    {"r.yaml", "a: &a [1,1,1,1,1,1,1,1]\n" + aliasLadder(), vet, "1000000 values"},
		"inventory size":  {"", "", "import /dev/zero", "16 MiB"},
		"inventory":       {"hosts", "w[1:999][1:999][1:999]\n", importIt, "50000 hosts"},
		"includes":        {"config", "Include FILE FILE\n", "init --print --registry FILE.cue --ssh-config FILE", "nested Include"},
		"ssh_config size": {"config", strings.Repeat("#", 16<<20+1), "init --print --registry FILE.cue --ssh-config FILE", "16 MiB"},
		"piped text":      {"", "", "exec box --stdin - -- cat", "32 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			registry := closedFleet(t)
			path := filepath.Join(t.TempDir(), "my"+c.file)
			must(t, os.WriteFile(path, []byte(strings.ReplaceAll(c.text, "FILE", path)), 0o600))
			cmd := capped(t, registry, strings.Fields(strings.ReplaceAll(c.words, "FILE", path))...)
			cmd.Stdin = endless{}
			output, err := cmd.CombinedOutput()
			if err == nil || !bytes.Contains(output, []byte(c.want)) || len(output) > 2000 {
				t.Errorf("want a short refusal with %q, got %v: %.500s", c.want, err, output)
			}
		})
	}
}

// aliasLadder has each name from b on repeat the one before it eight times.
func aliasLadder() (text string) {
	for name := 'b'; name < 'p'; name++ {
		text += fmt.Sprintf("%c: &%[1]c [%s]\n", name, strings.Repeat(fmt.Sprintf("*%c,", name-1), 8))
	}
	return text
}
