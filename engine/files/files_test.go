package files_test

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine/files"
	"postern/engine/hostpath"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

// answer is one server's result, with the fields of every action.
type answer struct {
	result.Entry
	Path, Type, Mode, Owner, MTime, Target string
	Size, Total                            int
	Exists, Binary, Incomplete             bool
	NextOffset                             int `json:"next_offset"`
	Entries                                []files.Entry
}

func call(t *testing.T, agent *testagent.Agent, arguments args) answer {
	t.Helper()
	arguments["json"] = true
	reply := agent.Call("files", arguments)
	var envelope struct{ Results []answer }
	if err := json.Unmarshal(reply.Structured, &envelope); err != nil || len(envelope.Results) != 1 {
		t.Fatalf("files(%v): %s", arguments, reply.Text)
	}
	if len(reply.Text) > result.DefaultBytes || envelope.Results[0].Truncated {
		t.Fatalf("files(%v) does not fit in a result: %.300s", arguments, reply.Text)
	}
	return envelope.Results[0]
}

// box starts a host, and runs a script in its home.
func box(t *testing.T, fields, script string) (string, *testagent.Agent) {
	t.Helper()
	host := testbed.Sim(t)
	setUp := exec.Command("sh", "-ec", script)
	setUp.Dir = host.Sim.Home
	if output, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return host.Sim.Home, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fields)))
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectText(t *testing.T, agent *testagent.Agent, arguments args, parts ...string) {
	t.Helper()
	text := agent.Call("files", arguments).Text
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("files(%q): want %q in:\n%.1500s", arguments, part, text)
		}
	}
}

func TestReadSaysWhatItShows(t *testing.T) {
	t.Parallel()
	_, agent := box(t, "", `seq 1000 >n; : >empty; printf 'a\0b' >bin; printf '\377\376a\0' >wide; mkfifo fifo; printf 'caf\351' >latin`)
	expectText(t, agent, args{"path": "~/n", "offset": 10, "limit": 2}, "exit=0", "stdout:\n10\n11", "lines 10-11", "pass offset 12")
	expectText(t, agent, args{"path": "n"}, "stdout:\n1\n2\n", "lines 1-")
	expectText(t, agent, args{"path": "n", "offset": 1001}, "exit=0", "ends before line 1001")
	expectText(t, agent, args{"path": "empty"}, "exit=0", "the file is empty")
	expectText(t, agent, args{"path": "bin"}, "exit=0", "a binary file of 3 bytes")
	expectText(t, agent, args{"path": "wide"}, "UTF-16")
	expectText(t, agent, args{"path": "latin"}, `caf\xe9`, "not UTF-8")
	expectText(t, agent, args{"path": "fifo"}, "exit=1", "is a fifo")
	expectText(t, agent, args{"path": "/dev/zero"}, "exit=1", "only regular files")
	expectText(t, agent, args{"path": "~"}, "exit=1", "use action list")
	expectText(t, agent, args{"path": "gone/x"}, "exit=1", "no such file")
	expectText(t, agent, args{"path": "n", "cursor": "x"}, "not a cursor")
	expectText(t, agent, args{"action": "read"}, "the path is empty")
	if last := call(t, agent, args{"path": "n", "offset": 999, "limit": 2}); last.Stdout != "999\n1000\n" || last.Cursor != "" {
		t.Errorf("the last page: %+v", last)
	}
}

func TestPagesAddUpToTheFile(t *testing.T) {
	t.Parallel()
	home, agent := box(t, "", ":")
	content := strings.Repeat("short\r\n", 300) + strings.Repeat("é\"\t€", 3000) + "\n" + strings.Repeat("\x01", 2000) + "\nexit=0\nno newline"
	put(t, home+"/f", content)
	var whole strings.Builder
	for page := (answer{}); ; {
		page = call(t, agent, args{"path": "f", "cursor": page.Cursor})
		if whole.WriteString(page.Stdout); page.Cursor == "" {
			break
		}
		if text := agent.Call("files", args{"path": "f", "cursor": page.Cursor}).Text; strings.Contains(text, "[postern] cut") {
			t.Fatalf("the text form of page %s was cut", page.Cursor)
		}
	}
	if whole.String() != content {
		t.Errorf("got %d bytes that differ from the file's %d", whole.Len(), len(content))
	}
}

func TestSecretsStayMaskedAcrossPages(t *testing.T) {
	t.Parallel()
	home, agent := box(t, "", ":")
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: bytes.Repeat([]byte("not a real key; "), 600)})
	put(t, home+"/f", strings.Repeat("LONG_SETTING_FOR_THE_SERVICE_PASSWORD=hunter2\n", 200)+string(key)+
		strings.Repeat(`{"password":"hunter2-hunter2-hunter2-hunter2-hunter2-hunter2"},`, 400))
	for page := (answer{}); ; {
		page = call(t, agent, args{"path": "f", "cursor": page.Cursor})
		if strings.Contains(page.Stdout, "ter2") || strings.Contains(page.Stdout, "bm90IGEgcmVhbCBr") || !strings.Contains(page.Stdout, "[REDACTED:") {
			t.Fatalf("the page before %s:\n%s", page.Cursor, page.Stdout)
		}
		if page.Cursor == "" {
			return
		}
	}
}

var oddNames = []string{"-rf", "two words", "new\nline", "\nfirst", "last\n", "caf\xe9", "*", "$(touch made)", "~", "it's", `back\n`, "$'x'", "n"}

// expectOddNames finds each of oddNames as a folder under top that holds a file of the same name and content.
func expectOddNames(t *testing.T, agent *testagent.Agent, top string) {
	t.Helper()
	found := call(t, agent, args{"action": "find", "path": top, "type": "file"})
	if len(found.Entries) != len(oddNames) {
		t.Fatalf("%+v", found)
	}
	for _, entry := range found.Entries {
		path, _ := hostpath.Clean(entry.Path)
		name := filepath.Base(path)
		if !slices.Contains(oddNames, name) || !strings.HasSuffix(path, name+"/"+name) || entry.Size != int64(len(name)) {
			t.Errorf("found %+v", entry)
		}
		if read := call(t, agent, args{"path": entry.Path}); read.Stdout != strings.ReplaceAll(name, "\xe9", `\xe9`) {
			t.Errorf("read %s: %+v", entry.Path, read)
		}
	}
}

func TestAnyNameIsFoundAndRead(t *testing.T) {
	t.Parallel()
	for _, dialect := range []string{"bash", "sh"} {
		home, agent := box(t, fmt.Sprintf("shell: %q", dialect), ":")
		for _, name := range oddNames {
			if err := os.MkdirAll(home+"/top/"+name, 0o700); err != nil {
				t.Fatal(err)
			}
			put(t, home+"/top/"+name+"/"+name, name)
		}
		expectOddNames(t, agent, "top")
	}
}

func TestListFindAndStat(t *testing.T) {
	t.Parallel()
	_, agent := box(t, `cwd: "~/app"`, `mkdir -p app/a/b app/none; cd app; printf 12345 >x.conf; chmod 640 x.conf
		touch -d 2020-01-02T03:04:05Z x.conf; : >a/b/y.conf; : >.hidden; ln -s nowhere link`)
	paths := func(arguments args) (joined string) {
		for _, entry := range call(t, agent, arguments).Entries {
			joined += " " + entry.Path
		}
		return joined
	}
	for want, arguments := range map[string]args{
		" ./.hidden ./a ./link ./none ./x.conf": {"action": "list"},
		" ~/app/a/b/y.conf ~/app/x.conf":        {"action": "find", "path": "~/app/", "name": "*.conf"},
		" ./x.conf":                             {"name": "*.conf", "max_depth": 2},
		" ./a ./a/b ./none":                     {"action": "find", "type": "d"},
		" x.conf":                               {"action": "list", "path": "x.conf"},
		" ./link":                               {"action": "list", "offset": 3, "limit": 1},
		"":                                      {"action": "find", "name": "-delete"},
	} {
		if got := paths(arguments); got != want {
			t.Errorf("%v: got %q, want %q", arguments, got, want)
		}
	}
	expectText(t, agent, args{"action": "list"}, " link -> nowhere\n", "file      0640 ", " 5 2020-01-02T03:04:05Z x.conf")
	expectText(t, agent, args{"action": "list", "path": "none"}, "exit=0", "no entries")
	expectText(t, agent, args{"action": "list", "path": "gone"}, "exit=1", "no such file")
	expectText(t, agent, args{"type": "pipe"}, "type must be")
	expectText(t, agent, args{"action": "stat", "path": "x.conf/gone"}, "exit=0", "does not exist")

	if a := call(t, agent, args{"action": "stat", "path": "x.conf"}); !a.Exists || a.Type != "file" || a.Size != 5 || a.Mode != "0640" ||
		a.MTime != "2020-01-02T03:04:05Z" || a.Owner == "" {
		t.Errorf("%+v", a)
	}
	if a := call(t, agent, args{"action": "stat", "path": "link"}); a.Type != "symlink" || a.Target != "nowhere" {
		t.Errorf("%+v", a)
	}
	if a := call(t, agent, args{"action": "stat", "path": "gone"}); a.Status != result.OK || a.Exists {
		t.Errorf("%+v", a)
	}
}

// oddEntries makes what expectOddEntries looks for, in the current folder.
const oddEntries = `for mode in 0000 0777 1776 2654 4100 7001; do : >$mode; chmod $mode $mode; done; mkfifo pipe
	TZ=UTC touch -t 196912312359.58 0777; ln -s 'a//
b
' link; ln -s /dev/null link2`

func expectOddEntries(t *testing.T, agent *testagent.Agent, folder string) {
	t.Helper()
	entries := call(t, agent, args{"action": "list", "path": folder}).Entries
	if len(entries) != 9 {
		t.Fatalf("%+v", entries)
	}
	for _, entry := range entries[:6] {
		if entry.Type != "file" || entry.Mode != filepath.Base(entry.Path) {
			t.Errorf("%+v", entry)
		}
	}
	if entries[1].MTime != "1969-12-31T23:59:58Z" || entries[6].Target != hostpath.Show("a//\nb\n") ||
		entries[7].Target != "/dev/null" || entries[8].Type != "fifo" {
		t.Errorf("%+v", entries)
	}
	expectText(t, agent, args{"action": "stat", "path": "/dev/null"}, "device    0666")
}

func TestEveryModeTypeAndTarget(t *testing.T) {
	t.Parallel()
	_, agent := box(t, "", "mkdir d; cd d; "+oddEntries)
	expectOddEntries(t, agent, "d")
}

func TestPagesAddUpToTheFolder(t *testing.T) {
	t.Parallel()
	_, agent := box(t, "", `mkdir d; cd d; seq 1000 1299 | xargs touch`)
	seen := 0
	for offset := 1; offset > 0; {
		page := call(t, agent, args{"action": "list", "path": "d", "offset": offset})
		for _, entry := range page.Entries {
			if seen++; entry.Path != fmt.Sprint("d/", 999+seen) || page.Total != 300 {
				t.Fatalf("entry %d of %d is %+v", seen, page.Total, entry)
			}
		}
		offset = page.NextOffset
	}
	if text := agent.Call("files", args{"action": "list", "path": "d"}).Text; seen != 300 || strings.Contains(text, "[postern] cut") {
		t.Errorf("saw %d entries; the text form is:\n%s", seen, text)
	}
}

func TestALinkIsJudgedAsWhereItLeads(t *testing.T) {
	t.Parallel()
	const script = `mkdir -p .ssh pub .postern/history/v1; echo hunter2 | tee .ssh/id_rsa private >.postern/history/v1/a; echo hello >pub/a
		ln -s ../.ssh/id_rsa pub/key; ln -s .ssh keys; ln -s a pub/near; ln -s ../private pub/far`
	_, agent := box(t, "", script)
	for _, path := range []string{"~/.ssh/id_rsa", "pub/key", "keys/id_rsa", "pub/../.ssh/id_rsa", ".postern/history/v1/a"} {
		if a := call(t, agent, args{"path": path}); a.Status != result.Denied || a.Reasons[0].Rule != "key-material" || a.Stdout+a.Stderr != "" {
			t.Errorf("%s: %+v", path, a)
		}
	}
	expectText(t, agent, args{"action": "list", "path": "keys"}, "exit=0", "id_rsa")

	_, agent = box(t, `policy: "restricted", allow: ["tool:files read '~/pub/'*"]`, script)
	expectText(t, agent, args{"path": "~/pub/near"}, "exit=0", "hello", "resolves to ~/pub/a")
	expectText(t, agent, args{"path": "~/pub/far"}, "status=denied", "resolves to ~/private")

	_, agent = box(t, `shell: "none"`, ":")
	expectText(t, agent, args{"path": "x"}, "status=denied", "needs a shell")
}

func TestADenyEntryKnowsTheHomeByBothNames(t *testing.T) {
	t.Parallel()
	entry := testbed.Sim(t).As("app").Entry(`deny: ["tool:files read /home/app/a", "cat ~/b"]`)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+entry))
	for _, path := range []string{"a", "~/a", "b", "/home/app/b"} {
		testagent.Expect(t, agent.Call("files", testagent.Args{"path": path}).Text, "status=denied", "deny-entry")
	}
}

func TestFindTestsAFileThatItIsGiven(t *testing.T) {
	t.Parallel()
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+testbed.Sim(t).Entry("")))
	testagent.Expect(t, agent.Call("files", testagent.Args{"path": "/etc/passwd", "name": "pass*"}).Text, "/etc/passwd")
	testagent.Expect(t, agent.Call("files", testagent.Args{"path": "/etc/passwd", "type": "directory"}).Text, "no entries")
}
