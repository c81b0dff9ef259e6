package registry_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"postern/engine/datafile"
	"postern/engine/registry"
)

func parse(t testing.TB, name, text string) *registry.Registry {
	t.Helper()
	reg, err := registry.Parse("/fleet/"+name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return reg
}

func asJSON(t *testing.T, reg *registry.Registry) string {
	t.Helper()
	data, err := json.Marshal(reg)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestDefaultsAreSafe(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", `servers: {a: host: "h", b: {host: "i", tier: "dev"}}`)
	want := &registry.Server{Name: "a", Host: "h", Tier: "prod", Policy: "readonly", AskBefore: "destructive", Shell: "bash", Confine: "auto"}
	if !reflect.DeepEqual(reg.Servers["a"], want) {
		t.Errorf("got %+v, want %+v", reg.Servers["a"], want)
	}
	limits := registry.Limits{OutputBytes: 8192, CallSeconds: 45, ConnectSeconds: 10, Concurrency: 64, MaxHosts: 500, StoredBytes: 64 << 20,
		ApprovalSeconds: 900, AuditDays: 365, AuditBytes: 1 << 30}
	if !reg.RequireTailnet || reg.Limits != limits || reg.Servers["b"].AskBefore != "wipe" {
		t.Errorf("got %s", asJSON(t, reg))
	}
}

func TestLocalPathsAreAbsolute(t *testing.T) {
	t.Setenv("HOME", "/home/op")
	reg := parse(t, "r.cue", `policyDirs: ["site"], localRoots: ["~"]
		servers: a: {host: "h", identityFile: "keys/a", cwd: "~/app", sudoPassword: command: ["./pass", "x/y"]}`)
	a := reg.Servers["a"]
	got := []string{reg.SSHConfig, reg.KnownHosts, reg.PolicyDirs[0], reg.LocalRoots[0], a.IdentityFile, a.Cwd, strings.Join(a.SudoPassword.Command, " ")}
	want := []string{"/home/op/.ssh/config", "/home/op/.ssh/known_hosts", "/fleet/site", "/home/op", "/fleet/keys/a", "~/app", "/fleet/pass x/y"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryWayToWriteItGivesOneResult(t *testing.T) {
	t.Parallel()
	const body = `
limits: storedBytes: 1Mi
servers: "web-1": {host: "100.64.0.1", port: 22, tier: "dev", allowNonTailnet: true, tags: ["2024"], env: V: "1.10"}
databases: db: {server: "web-1", engine: "postgres"}
`
	const imports = "import \"postern.local/schema\"\n"
	const yaml = `
limits: {storedBytes: 1Mi}
servers:
  web-1:
    <<: {host: 100.64.0.1, port: 2}
    port: 22
    tier: dev
    allowNonTailnet: yes
    user:
    tags: [2024]
    env: {V: 1.10}
databases:
  db: {server: WEB-1, engine: postgres}
`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(yaml)
	if err != nil {
		t.Fatal(err)
	}
	want := asJSON(t, parse(t, "r.cue", body))
	for name, text := range map[string]string{
		"package.cue":  "package fleet\n" + body,
		"twice.cue":    body + "limits: storedBytes: 1Mi",
		"import.cue":   imports + "schema.#Registry & {" + body + "}",
		"both.cue":     "package fleet\n" + imports + "schema.#Registry & {" + body + "}",
		"windows.cue":  "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n"),
		"no-extension": body,
		"computed.cue": imports + `import "strings"
			#Dev: schema.#Server & {tier: *"dev" | _, allowNonTailnet: true}
			_port: 22
			limits: storedBytes: 1024 * 1024
			for i in [1] {servers: "web-\(i)": #Dev & {host: "100.64.0.\(i)", port: _port, tags: strings.Fields("2024"), env: V: "1.10"}}
			databases: db: {server: "web-1", engine: "postgres"}`,
		"plain.yaml": yaml,
		"UTF16.YML":  utf16,
		"loose.json": `{"limits": {"storedBytes": 1048576.0}, "databases": {"db": {"server": "web-1 ", "engine": "Postgres"}}, "servers": {" web-1": {
			"host": " 100.64.0.1\u00a0", "port": "22", "tier": "DEV ", "allowNonTailnet": "True", "user": "", "jump": null, "tags": [2024], "env": {"V": 1.10}}}}`,
	} {
		if got := asJSON(t, parse(t, name, text)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	t.Parallel()
	server := func(fields string) string { return `sshConfig: "none", servers: a: {host: "h", ` + fields + `}` }
	for _, test := range []struct{ file, text, want string }{
		{"r.cue", "\n\n" + server(`polcy: "full"`), `r.cue:3: servers.a.polcy: unknown field; did you mean "policy"?`},
		{"r.cue", server(`Policy: "full"`), `did you mean "policy"?`},
		{"r.cue", server(`password: "hunter2"`), "unknown field; the fields here are"},
		{"r.cue", server(`sudoPassword: "hunter2"`), "write a reference, never the secret itself"},
		{"r.cue", server(`sudoPassword: hunter2`), "put it in double quotes"},
		{"r.cue", server(`sudoPassword: env: "hunter2!"`), "write a reference"},
		{"r.cue", server(`sudoPassword: {env: "A", file: "b"}`), "write a reference"},
		{"r.cue", server(`sudoPassword: command: []`), "write a reference"},
		{"r.cue", server(`jump: "op:hunter2@b.example"`), "hop 1 is not valid"},
		{"r.cue", `servers: a: host: "op:hunter2@h"`, "write a host name or an IP address alone"},
		{"r.cue", server(`confine: "always"`), `write one of "auto", "require", "off"`},
		{"r.cue", server(`policy: "ful"`), `did you mean "full"?`},
		{"r.cue", server(`port: 0`), "write a port number from 1 to 65535"},
		{"r.cue", server(`port: 22.5`), "write a port number"},
		{"r.cue", server(`user: "-oProxyCommand=x"`), "write a login name"},
		{"r.cue", server(`user: "a$(id)"`), "write a login name"},
		{"r.cue", server(`user: string`), "no value; give it one"},
		{"r.cue", server(`user: 'x'`), "needs double quotes"},
		{"r.cue", server(`aliases: ["a,b"]`), "aliases[0]"},
		{"r.cue", server(`aliases: ["A"]`), `duplicate: "A" is already used by servers.a`},
		{"r.cue", server(`cwd: "/a\n/b"`), "write one line of text"},
		{"r.cue", server(`deny: ["re\u200bboot"]`), "no invisible characters"},
		{"r.cue", server(`env: A "hunter2"`), "not valid CUE"},
		{"r.yaml", "servers:\n  a:\n    host:\u00a0h\n", "r.yaml:3: this line has a no-break space"},
		{"r.cue", server(`env: "A-B": "x"`), "write a variable name"},
		{"r.cue", server(`hostKey: "SHA256:short"`), "not a host key"},
		{"r.cue", server(`identityFile: "~op/key"`), "under ~/"},
		{"r.cue", server(`socks5: "localhost:70000"`), "is not a port"},
		{"r.cue", server(`jump: "b.example", proxyCommand: "nc %h %p"`), "cannot be combined"},
		{"r.cue", server(`jump: "-J"`), "hop 1 is not valid"},
		{"r.cue", server(`jump: "a"`), "cycle (a -> a)"},
		{"r.cue", server(`jump: "op@b:22"`) + `, servers: c: {host: "i", aliases: ["b"], jump: "A"}`, "cycle (a -> c -> a)"},
		{"r.cue", server(`jump: "bastoin"`) + `, servers: bastion: host: "i"`, `no server is named "bastoin"; did you mean "bastion"?`},
		{"r.cue", server(``) + `, databases: d: {server: "zzz", engine: "mysql"}`, `databases.d.server: no server is named "zzz"`},
		{"r.cue", server(``) + `, servers: A: host: "i"`, "letter case does not count"},
		{"r.cue", server(``) + "\nservers: a: host: \"h\"", "r.cue:2: servers.a.host: duplicate: already given on line 1"},
		{"r.cue", server(`tags: ["x"]`) + "\nservers: a: tags: [\"y\", \"z\"]", "servers.a.tags: is given values that disagree"},
		{"r.cue", server(``) + `, networks: a: cidr: "100.64.0.0/24"`, "networks.a: duplicate"},
		{"r.cue", `networks: {a: cidr: "100.64.0.0/24", b: cidr: "100.64.0.0/24"}`, "has the same range"},
		{"r.cue", `networks: a: {cidr: "100.64.0.0/24", host: "h"}`, "networks.a.host: unknown field"},
		{"r.cue", `allowedNetworks: ["100.64.0.7/16"]`, "write 100.64.0.0/16 or 100.64.0.7/32"},
		{"r.cue", `allowedNetworks: ["100.64.0.0/33"]`, "is not an address range"},
		{"r.cue", `servers: "web*": host: "h"`, "this name cannot be used"},
		{"r.cue", `servers: "-x": host: "h"`, "this name cannot be used"},
		{"r.cue", `servers: a: host: "-oProxyCommand=x"`, "write a host name"},
		{"r.cue", `servers: a: host: "h;id"`, "write a host name"},
		{"r.cue", `servers: a: host: "h:22"`, "a port goes in the port field"},
		{"r.cue", `servers: a: host: "100.64.0.010"`, "no leading zeros"},
		{"r.cue", `servers: a: user: "u"`, "servers.a: host is missing"},
		{"r.cue", "servers: {\n", "not valid CUE"},
		{"r.cue", "servers: a: {host: “100.64.0.1”}", "curly quotes"},
		{"r.cue", "import \"example.com/fleet\"\nservers: fleet.all", "r.cue:1: cannot import"},
		{"r.cue", "schema.#Registry & {servers: {}}", "add the line: import"},
		{"r.cue", "// nothing\n", "the file is empty"},
		{"r.cue", "a: \"\xe9\"", "save it as UTF-8"},
		{"r.cue", "a: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "nest more than"},
		{"r.json", "{\"servers\": {\"a\": {\"host\": \"h\"},\n\"a\": {\"host\": \"h\"}}}", "r.json:2: servers.a: duplicate: already given on line 1"},
		{"r.json", "{\n\"servers\": {},\n}", "r.json:3: not valid JSON"},
		{"r.json", `{"servers": [{"name": "a"}]}`, "postern import"},
		{"r.json", strings.Repeat("[", 100) + strings.Repeat("]", 100), "nest more than"},
		{"r.yaml", "servers:\n  a:\n    host: h\n    policy: readonly\n    policy: full\n", "r.yaml:5: servers.a.policy: duplicate"},
		{"r.yaml", "servers:\n\ta: {}\n", "r.yaml:2: not valid YAML"},
		{"r.yaml", "servers: {a: }\n", "servers.a: an empty value"},
		{"r.yaml", "servers: {a: {host: h, port: 022}}\n", "write a port number"},
		{"r.yaml", "servers: {a: {host: h, sudoPassword: *hunter2}}\n", "not valid YAML"},
		{"r.yaml", "servers: {}\n---\nrequireTailnet: false\n", "a second YAML document"},
		{"r.yaml", "servers: &s {a: *s}\n", "contain themselves"},
	} {
		_, err := registry.Parse("/fleet/"+test.file, []byte(test.text))
		switch {
		case err == nil || !strings.Contains(err.Error(), test.want):
			t.Errorf("%s\ngot  %v\nwant %s", test.text, err, test.want)
		case strings.Contains(err.Error(), "hunter2"), strings.Contains(err.Error(), "problems:"):
			t.Errorf("%s\ngot a secret, or more than one problem: %v", test.text, err)
		}
	}
}

func TestAPastedDenyEntryStillMatches(t *testing.T) {
	t.Parallel()
	if got := parse(t, "r.cue", `servers: a: {host: "h", deny: ["docker\u00a0rm ... "]}`).Servers["a"].Deny[0]; got != "docker rm ..." {
		t.Errorf("got %q", got)
	}
}

func TestWhere(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", "servers: a: {host: \"h\", allow: [\n\"ls\",\n\"id\",\n]}")
	if got := reg.Where(reg.Servers["a"], "id"); got != "/fleet/r.cue:3" {
		t.Errorf("got %s", got)
	}
}

func TestYAMLAliasesCannotExpandWithoutEnd(t *testing.T) {
	t.Parallel()
	text := "a0: &a0 [x]\n"
	for i := range 30 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	if _, err := registry.Parse("/r.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "expands to more than") {
		t.Errorf("got %v", err)
	}
}

func TestJumpMayNameAnSSHConfigAlias(t *testing.T) {
	t.Parallel()
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte("Host gate\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	reg := parse(t, "r.cue", fmt.Sprintf(`sshConfig: %q, servers: a: {host: "h", jump: "gate , op@[fd7a::1]:22"}`, config))
	if got := reg.Servers["a"].Jump; got != "gate,op@[fd7a::1]:22" {
		t.Errorf("jump is %q", got)
	}
}

func TestLoad(t *testing.T) {
	t.Parallel()
	if reg, err := registry.Load("../../registry.cue"); err != nil || reg.Servers["web-1"].Policy != "restricted" {
		t.Errorf("the example: %v", err)
	}
	path := filepath.Join(t.TempDir(), "registry.cue")
	if _, err := registry.Load(path); err == nil || !strings.Contains(err.Error(), "postern init") {
		t.Errorf("a missing file: %v", err)
	}
	if err := os.WriteFile(path, make([]byte, datafile.MaxBytes+1), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := registry.Load(path); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Errorf("a huge file: %v", err)
	}
}

func BenchmarkParse(b *testing.B) {
	for _, count := range []int{100, 1000, 10000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, `servers: "web-%d": {host: "100.64.%d.%d", port: 22, user: "deploy", identityFile: "/keys/id", tags: ["web", "eu"], policy: "full"}`+"\n",
				i, i/250, i%250)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				parse(b, "r.cue", text.String())
			}
		})
	}
}
