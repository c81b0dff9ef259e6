package importer_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/importer"
	"postern/engine/registry"
)

// convert imports a file, loads the output as a registry, and returns a line for each server and
// database in it, and the notes.
func convert(t *testing.T, path string) (entries, notes string, err error) {
	t.Helper()
	imported, err := importer.Import(path)
	if err != nil {
		return "", "", err
	}
	text, err := imported.Text()
	if err != nil {
		t.Fatal(err)
	}
	reg, err := registry.Parse("/fleet/registry.cue", text)
	if err != nil {
		t.Fatalf("the output does not load: %v\n%s", err, text)
	}
	var lines []string
	for _, s := range reg.Sorted() {
		line := fmt.Sprintf("%s %s@%s:%d %s %s %v %v", s.Name, s.User, s.Host, s.Port, s.Tier, s.Policy, s.Aliases, s.Tags)
		if s.AllowNonTailnet {
			line += " anywhere"
		}
		lines = append(lines, strings.TrimSpace(line+" "+s.Jump+s.Cwd))
	}
	for _, d := range reg.Databases {
		lines = append(lines, fmt.Sprintf("{%s %s %s %s}", d.Name, d.Server, d.Container, d.Engine))
	}
	notes = fmt.Sprint(imported.Notes())
	if strings.Contains(string(text)+notes, "hunter2") {
		t.Errorf("a password was repeated:\n%s\n%s", text, notes)
	}
	return strings.Join(lines, "\n"), notes, nil
}

func file(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// The hosts, users, ports and groups for the Ansible files are those of `ansible-inventory --list`.
func TestFormats(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ path, note, want string }{
		{"servers.json", `servers.json:5: "password" was not carried over`, `
db-1 dba@192.0.2.7:0 dev readonly [] [] anywhere
web-1 deploy@100.64.0.11:0 prod full [w1] []
{app-db web-1 app-db postgres}`},
		{"inventory.yaml", "[]", `
db-1 dba@db-1.example.ts.net:22 prod readonly [] [db]
web-1 deploy@100.64.0.11:2222 prod readonly [] [web eu]`},
		{"deploy.env", `deploy.env:6: "SSH_PASSWORD" was not carried over`, `
100.64.0.11 deploy@100.64.0.11:2222 prod readonly [] [] /srv/my app`},
		{"ini/hosts.ini", `hosts.ini:4: "http_port" was not carried over`, `
db1 dba@192.0.2.7:5022 prod readonly [] [eu db] op@gate.example.com
edge-a edge@100.64.0.5:2222 prod readonly [] [eu web]
edge-c edge@100.64.0.5:2222 prod readonly [] [eu web]
fd7a-115c-a1e0-9 dba@fd7a:115c:a1e0::9:2022 prod readonly [] [eu db] op@gate.example.com
lone.example.com everyone@lone.example.com:2200 prod readonly [] []
web01.example.com europe@web01.example.com:2222 prod readonly [] [eu web]
web02.example.com europe@web02.example.com:2222 prod readonly [] [eu web]`},
		{"yaml/hosts.yaml", "give the server a sudoPassword reference", `
db1 dba@192.0.2.7:2222 prod readonly [] [eu db]
edge edge@100.64.0.5:2222 prod readonly [] [eu web]
lone.example.com everyone@lone.example.com:0 prod readonly [] []
web1 everyone@web1:2222 prod readonly [] [eu web]
web2 everyone@web2:5022 prod readonly [] [eu web]`},
	} {
		got, notes, err := convert(t, filepath.Join("testdata", test.path))
		if err != nil || got != test.want[1:] || !strings.Contains(notes, test.note) {
			t.Errorf("%s: %v\ngot\n%s\n%s\nwant%s\n%s", test.path, err, got, notes, test.want, test.note)
		}
	}
}

func TestAwkwardFiles(t *testing.T) {
	t.Parallel()
	one := func(fields string) string { return `{"servers": [{"name": "a", "host": "h", ` + fields + `}]}` }
	const plain, restricted = "a @h:0 prod readonly [] []", "a @h:0 prod restricted [] []"
	for _, test := range []struct{ name, text, want, note string }{
		{"s.json", "\ufeff" + `{"Servers": [{"NAME": " a ", "Host": "u@h:22", "Tier": "Dev ", "allow_non_tailnet": "yes"}]}`, "a u@h:22 dev readonly [] [] anywhere", "[]"},
		{"s.json", one(`"policy": "locked"`), restricted, "restricted, with nothing allowed"},
		{"s.json", one(`"policy": "full", "denyPatterns": ["rm"]`), restricted, "a limit on it was not carried over"},
		{"s.json", one(`"policy": "full", "security": {"readOnly": true}`), restricted, "a limit on it"},
		{"s.json", one(`"enabled": false`), restricted, "a limit on it"},
		{"s.json", one(`"enabled": true, "deny": []`), plain, `"enabled" was not carried over`},
		{"s.json", `{"blocklist": ["rm"], "servers": [{"name": "a", "host": "h", "policy": "full"}]}`, restricted, `"blocklist"`},
		{"s.json", one(`"tier": "staging"`), plain, `the tier of "a" was not carried over`},
		{"s.json", one(`"aliases": ["A", "b"], "tags": "x y, z"`), "a @h:0 prod readonly [b] [x-y z]", "one of the aliases"},
		{"s.json", one(`"x": 1}, {"name": "b", "host": "i", "port": "ssh"}, {"name": "c", "host": "j", "jump": "b"`), plain, `"c" was left out because of its jump`},
		{"s.json", `{"servers": [{"name": "a", "host": "h"}], "databases": [{"name": "d", "server": "a", "engine": "mongo"}]}`, plain, `"d" was left out`},
		{"s.json", `{"servers": {"my box": {"host": "u:hunter2@h"}}}`, "my-box u@h:0 prod readonly [] []", "passwords are never copied"},
		{"s.json", `{"servers": [{"name": "Zu\u0308rich 1", "host": "h"}, {"name": "東京", "host": "i"}]}`,
			"i @i:0 prod readonly [] []\nZurich-1 @h:0 prod readonly [] []", "named after its host"},
		{".env", "KEY=-----BEGIN X-----\nhunter2==\n-----END X-----\nSSH_HOST=h\nREMOTE_PATH=$APP\n", "h @h:0 prod readonly [] []", ":5: the directory"},
		{".env", "ssh_host = h\r\nSSH_USER=u # me\r\nSSH_PORT= # none\r\n", "h u@h:0 prod readonly [] []", "[]"},
		{".env.local", "KEY=\"hunter2\nSSH_HOST=x\"\nSSH_HOST=h\nOTHER=1\n", "h @h:0 prod readonly [] []", `:4: "OTHER"`},
		{".env", "REMOTE_HOST=h\nSSH_HOST=i\nSSH_USER=u\n", "h @h:0 prod readonly [] []\ni u@i:0 prod readonly [] []", "[]"},
		{"hosts", "a ansible_host=h\nb ansible_connection=local\n", plain, "is not SSH"},
		{"hosts", "a ansible_host=h\nb ansible_user='{{ who }}'\n", plain, "is a template"},
		{"hosts", "a ansible_host=h\nb ansible_ssh_common_args='-o ProxyCommand=\"sshpass -p hunter2 ssh g\"'\n", plain, `"b" was left out`},
		{"hosts", "a ansible_host=h\nb ansible_ssh_extra_args='-p 2222'\n", plain, `"b" was left out`},
		{"hosts", "a ansible_host=h\nb ansible_ssh_common_args=-lroot\n", plain, `"b" was left out`},
		{"hosts", "a ansible_host=h ansible_ssh_extra_args='-C -J u@g:2'\n", plain + " u@g:2", `"-C" in ansible_ssh_extra_args`},
		{"hosts", "servers:\n  hosts:\n    a: {ansible_host: h, ansible_password: !vault hunter2}\n", "a @h:0 prod readonly [] [servers]", "ansible_password"},
	} {
		got, notes, err := convert(t, file(t, test.name, test.text))
		if err != nil || got != test.want || !strings.Contains(notes, test.note) {
			t.Errorf("%s: %v\ngot  %s\n%s\nwant %s\n%s", test.text, err, got, notes, test.want, test.note)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, text, want string }{
		{"s.json", `{"servers": [{"name": "a", "host": "h"}, {"name": "A", "host": "i"}]}`, "duplicate"},
		{"s.json", `{"servers": [{"host": "h", "policy": "readonly", "Policy": "full"}]}`, "duplicate"},
		{"s.json", `{"servers": [`, "not valid JSON"},
		{"s.json", `{"name": "a package"}`, "no server could be imported"},
		{".env", "SSH_PASSWORD=hunter2\n", "no server could be imported"},
		{".env", "SSH_HOST=h\nSSH_PASSWORD=\"hunter2\n", ":2: the quote"},
		{".env", "REMOTE_HOST=h\nREMOTE_USER=a\nSSH_USER=b\n", "another user"},
		{"hosts", "a ansible_password=two hunter2\n", "word 3"},
		{"hosts", "web[9:1]\n", "range is not valid"},
		{"hosts", "web[1:999999999]\n", "more than 50000 hosts"},
		{"hosts", "w[1:999][1:999]\n", "more than 50000 hosts"},
		{"hosts", "[a:children]\nb\n[b:children]\na\n", "within itself"},
		{"hosts", "[web]\nh\n[wbe:vars]\nansible_user=u\n", `"wbe" has no section`},
		{"hosts", "[web:var]\n", "cannot end in"},
	} {
		_, _, err := convert(t, file(t, test.name, test.text))
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s\ngot  %v\nwant %s", test.text, err, test.want)
		}
	}
}

// convert fails the test if an import succeeds and its output does not load.
func TestOutputOfDamagedFilesLoads(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	const marks = " \t\n\"'\\[]{}:=#;,-*$@(0"
	imported := 0
	for _, name := range []string{"servers.json", "inventory.yaml", "deploy.env", "ini/hosts.ini", "yaml/hosts.yaml"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			damaged := []byte(strings.ReplaceAll(string(data), "hunter2", "x"))
			damaged[random.IntN(len(damaged))] = marks[random.IntN(len(marks))]
			if _, _, err := convert(t, file(t, filepath.Base(name), string(damaged))); err == nil {
				imported++
			}
		}
	}
	if imported < 50 {
		t.Errorf("only %d damaged files were imported, too few to show anything", imported)
	}
}
