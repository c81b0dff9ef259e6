package edit_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"postern/engine/hostpath"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

const dev = `policy: "full", tier: "dev"`

// site is an agent, and a way to look at its one host that does not go through postern.
type site struct {
	*testing.T
	agent *testagent.Agent
	sh    func(script string) string // runs in the account's home
}

func sim(t *testing.T, fields, script string) site {
	t.Helper()
	host := testbed.Sim(t)
	s := site{t, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fields))), func(script string) string {
		t.Helper()
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = host.Sim.Home
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}}
	s.sh(script)
	return s
}

func (s site) write(arguments args, parts ...string) string {
	s.Helper()
	text := s.agent.Call("write", arguments).Text
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("write(%.200q): want %q in:\n%.1500s", arguments, part, text)
		}
	}
	return text
}

func (s site) expect(script, want string) {
	s.Helper()
	if got := s.sh(script); got != want {
		s.Errorf("%s: got %.300q, want %.300q", script, got, want)
	}
}

const leftovers = `find . -path ./.postern/jobs -prune -o \( -name '.postern-*' -o -name '*.part' \) -print`

// everyday goes through what must hold under every shell and userland.
func (s site) everyday() {
	s.Helper()
	s.write(args{"path": "~/f", "content": "a\r\npassword=hunter2\r\nc", "mode": "0640"}, "exit=0", "created ~/f", "--- /dev/null")
	s.write(args{"path": "f", "old": "a\n", "new": "b\nb\n"}, "exit=0", "-a\\r\n+b\\r\n+b\\r\n", "CRLF")
	s.expect("cat f; stat -c ' %a' f", "b\r\nb\r\npassword=hunter2\r\nc 640\n")

	inode := s.sh("stat -c '%i %Y' f")
	s.write(args{"path": "f", "content": "bad", "validate": "cat f; echo ' is wrong' >&2; exit 3"}, "exit=1", "status 3", "bad is wrong", "rolled back")
	s.expect("cat f; stat -c '%i %Y' f", "b\r\nb\r\npassword=hunter2\r\nc"+inode)
	s.write(args{"path": "g", "content": "bad", "validate": "false"}, "rolled back")
	s.write(args{"path": "f", "content": "good", "mode": "600", "validate": "grep -qx good f"}, "exit=0", "validate passed", "from 640 to 600")

	s.write(args{"path": "f", "undo": true}, "exit=0", "-good")
	s.write(args{"path": "f", "undo": true, "validate": "false"}, "rolled back")
	s.write(args{"path": "f", "undo": true}, "exit=0")
	s.expect("cat f; stat -c ' %a' f", "a\r\npassword=hunter2\r\nc 640\n")
	s.write(args{"path": "f", "undo": true}, "exit=0", "removed f")
	s.write(args{"path": "f", "undo": true}, "exit=1", "no earlier version")
	s.expect("test ! -e f -a ! -e g", "")

	s.write(args{"path": "f", "content": "a long first version"}, "exit=0")
	s.sh("ln f twin")
	s.write(args{"path": "f", "content": "short"}, "exit=0", "in place", "hard links")
	s.write(args{"path": "f", "content": "something longer", "mode": "600", "validate": "false"}, "rolled back")
	s.expect("cat twin; stat -c ' %a' twin", "short 644\n")

	large := strings.Repeat("\x00 some bytes\n", 20000)
	s.write(args{"path": "large", "content": large + "old" + large}, "exit=0", "binary")
	s.write(args{"path": "large", "old": "old", "empty": true}, "exit=0")
	s.expect("cat large; "+leftovers, large+large)
}

func TestEverydayWrites(t *testing.T) {
	t.Parallel()
	for _, dialect := range []string{"bash", "sh"} {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			sim(t, fmt.Sprintf("%s, shell: %q", dev, dialect), `echo "set -Cu; umask 022; alias mv='mv -i' cat=false" >.profile`).everyday()
		})
	}
}

func TestACallThatCannotBeRightChangesNothing(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "echo 'a a' >f; mkfifo fifo; truncate -s 33M huge")
	for want, arguments := range map[string]args{
		"to make the file empty, pass empty": {"path": "f", "content": ""},
		"run chmod with exec":                {"path": "f", "content": "", "mode": "600"},
		"names a folder":                     {"path": "g/", "content": "b"},
		"to delete that text":                {"path": "f", "old": "a a"},
		"new needs old":                      {"path": "f", "new": "b", "empty": true},
		"only one of":                        {"path": "f", "content": "b", "old": "a a", "new": "b"},
		"octal digits":                       {"path": "f", "content": "b", "mode": "u+x"},
		"matches 2 times":                    {"path": "f", "old": "a", "new": "b"},
		"does not exist":                     {"path": "g", "old": "a", "new": "b"},
		"no such directory":                  {"path": "d/g", "content": "b"},
		"is a directory":                     {"path": "~", "content": "b"},
		"not a regular file":                 {"path": "fifo", "content": "b"},
		"use transfer or exec":               {"path": "huge", "empty": true},
		"like that already":                  {"path": "f", "content": "a a\n"},
		"-a a\n+b":                           {"path": "f", "content": "b\n", "dry_run": true, "validate": "touch ran"},
		"validate command may not run":       {"path": "f", "content": "b", "validate": "echo 'unclosed"},
	} {
		s.write(arguments, want)
	}
	s.expect("cat f; ls; test ! -e .postern/history", "a a\nf\nfifo\nhuge\n")
	s.write(args{"path": "f", "empty": true}, "exit=0")
	s.expect("cat f", "")
}

func TestAnyNameCanBeWritten(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "mkdir d")
	home := strings.TrimSpace(s.sh("pwd"))
	for _, name := range []string{"-n", "new\nline\n", "caf\xe9 *", "$(touch made)'", "old", "holder", strings.Repeat("n", 255)} {
		path := hostpath.Show("d/" + name)
		if err := os.WriteFile(home+"/d/"+name, []byte("1"), 0o600); err != nil {
			t.Fatal(err)
		}
		s.write(args{"path": path, "old": "1", "new": "2", "validate": "true"}, "exit=0")
		if got, err := os.ReadFile(home + "/d/" + name); string(got) != "2" {
			t.Errorf("%q holds %q, %v", name, got, err)
		}
	}
	s.expect("ls; "+leftovers, "d\n")
}

// The key is worked out here for most names, and on the host for the others.
func TestTheHistoryKnowsAFileByItsResolvedPath(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "echo 'export LC_ALL=C.UTF-8' >.profile")
	home := strings.TrimSpace(s.sh("pwd -P"))
	for _, name := range []string{"plain", ` a\b `, "caf\xe9", "two\nlines"} {
		s.write(args{"path": hostpath.Show("~/" + name), "content": "a"}, "exit=0")
		s.sh(fmt.Sprintf("test -f .postern/history/v1/%x.1000000001.absent.%x", sha256.Sum256([]byte(home+"/"+name)), sha256.Sum256([]byte("a"))))
	}
}

func TestALinkStaysALink(t *testing.T) {
	t.Parallel()
	s := sim(t, dev+`, deny: ["tee *kept"]`, "echo a | tee real >kept; ln -s real link; ln -s kept other; ln -s made dangling")
	s.write(args{"path": "~/link", "old": "a", "new": "b"}, "exit=0", "resolves to ~/real")
	s.write(args{"path": "dangling", "content": "c\n"}, "exit=0")
	s.write(args{"path": "other", "content": "d"}, "status=denied", "deny-entry")
	s.expect("readlink link dangling; cat real made kept", "real\nmade\nb\nc\na\n")
}

func TestWriteShowsNothingThatMayNotBeRead(t *testing.T) {
	t.Parallel()
	for fields, path := range map[string]string{dev: "a.key", `policy: "restricted", allow: ["tool:write *"]`: "plain"} {
		s := sim(t, fields, "echo hunter2 >"+path)
		for _, probe := range []args{
			{"old": "hunter%d", "new": "x"}, {"old": "hunter%d", "new": "x", "dry_run": true}, {"content": "hunter%d\n", "dry_run": true},
		} {
			var answers [2]string
			for i := range answers {
				arguments := args{"path": path, "new": probe["new"], "dry_run": probe["dry_run"]}
				for _, name := range []string{"old", "content"} {
					if guess, ok := probe[name].(string); ok {
						arguments[name] = fmt.Sprintf(guess, i+1)
					}
				}
				_, answers[i], _ = strings.Cut(s.write(arguments, " effect=read "), "\n") // the read is refused
				answers[i], _, _ = strings.Cut(answers[i], "postern approve")             // each request has an id of its own
			}
			if answers[0] != answers[1] {
				t.Errorf("a right guess and a wrong one differ:\n%s\n%s", answers[1], answers[0])
			}
		}
		for _, arguments := range []args{{"content": "hunter2\n"}, {"content": "other\n"}, {"undo": true}} {
			arguments["path"] = path
			if text := s.write(arguments, "exit=0", "replaced", "no diff"); strings.Contains(text, "hunter2") {
				t.Error(text)
			}
		}
		s.expect("cat "+path+"; stat -c %a .postern/history .postern/history/v1/*", "hunter2\n700\n600\n")
	}
}

func TestAnEditBesideSecretsNeitherShowsNorHarmsThem(t *testing.T) {
	t.Parallel()
	key := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: bytes.Repeat([]byte("not a real key; "), 30)}))
	s := sim(t, dev, "printf %s 'password=hunter2\nport=1\n"+key+"tls=off\n' >f")
	for _, arguments := range []args{
		{"old": "port=1", "new": "port=2"}, {"old": "tls=off", "new": "tls=on"}, {"content": "other\n", "dry_run": true},
	} {
		arguments["path"] = "f"
		if text := s.write(arguments, "exit=0", "[REDACTED:"); strings.Contains(text, "hunter2") || strings.Contains(text, "bm90IGEg") {
			t.Error(text)
		}
	}
	s.write(args{"path": "f", "content": "password=[REDACTED:password]\nport=3\n"}, "holds a [REDACTED")
	s.expect("cat f", "password=hunter2\nport=2\n"+key+"tls=on\n")
}

func TestEachStepIsJudged(t *testing.T) {
	t.Parallel()
	s := sim(t, "", "echo a >f")
	s.write(args{"path": "f", "content": "b"}, "status=denied", "readonly")
	s.write(args{"path": "f", "content": "b", "dry_run": true}, "status=denied", "readonly")

	s = sim(t, `policy: "full", askBefore: "change"`, "echo a >f")
	s.write(args{"path": "f", "content": "b"}, "status=needs_approval")
	s.write(args{"path": "f", "content": "b", "dry_run": true}, "verdict=ask", "-a\n+b")

	s = sim(t, `policy: "restricted", allow: ["tool:write *", "tool:files read *", "test -s f"]`, "echo a >f")
	s.write(args{"path": "f", "content": "b", "validate": "touch ran"}, "status=denied", "not touched")
	s.write(args{"path": "f", "content": "b", "mode": "4755"}, "status=denied")
	s.expect("cat f; ls", "a\nf\n")
	s.write(args{"path": "f", "old": "a", "new": "b", "validate": "test -s f"}, "exit=0")
	s.write(args{"path": "g", "content": "b"}, "exit=0")
	s.write(args{"path": "g", "undo": true}, "status=needs_approval", "would delete it")
}

func TestValidateRunsAsExecWould(t *testing.T) {
	t.Parallel()
	s := sim(t, dev+`, cwd: "~/app", env: STAGE: "eu"`, "mkdir -p app/conf; echo 'umask 027' >.profile")
	const script = "# a comment\n\n  printf '%s\\n' \"$STAGE $(umask) ${PWD##*/} $# ${p_path-}\" 'it'\\''s\t' >../seen; cat >>../seen"
	s.write(args{"path": "conf/f", "content": "a", "validate": script}, "exit=0")
	s.expect("cat seen; stat -c %a app/conf/f", "eu 0027 app 0 \nit's\t\n640\n")
}

func TestAChangeByAnotherIsNeverLost(t *testing.T) {
	t.Parallel()
	// The profile's cp is called while the new file is being staged.
	s := sim(t, dev, `echo a >f; echo 'cp() { command cp "$@"; [ ! -e ~/meddle ] || echo theirs >>~/f; }' >.profile`)
	s.write(args{"path": "f", "old": "a", "new": "b"}, "exit=0")
	s.sh("touch meddle")
	s.write(args{"path": "f", "old": "b", "new": "c"}, "exit=1", "changed while it was being edited")
	s.write(args{"path": "f", "undo": true}, "exit=1", "undo would lose that change")
	s.expect("cat f; ls .postern/history/v1 | wc -l; "+leftovers, "b\ntheirs\n1\n")
}

func TestEditsSentAtOnceAllApplyAndTheHistoryIsBounded(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "seq 10 21 >f; mkdir -p .postern/history/v1; cd .postern/history/v1; touch -d '31 days ago' 0.1.same.0")
	var waits []func() testagent.Reply
	for n := 10; n <= 21; n++ {
		_, wait := s.agent.Begin("write", args{"path": "f", "old": fmt.Sprint(n), "new": "x"})
		waits = append(waits, wait)
	}
	for _, wait := range waits {
		if text := wait().Text; !strings.HasPrefix(text, "exit=0") {
			t.Error(text)
		}
	}
	s.expect("cat f", strings.Repeat("x\n", 12))
	testagent.Eventually(t, "ten versions are left", func() bool { return s.sh("ls .postern/history/v1 | wc -l") == "10\n" })
}

func TestTheHistoryIsBoundedInSize(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, `mkdir -p .postern/history/v1; cd .postern/history/v1
		for n in 1 2 3; do truncate -s 100M $n.1.same.0; touch -d "$n hours ago" $n.1.same.0; done`)
	s.write(args{"path": "f", "content": "a"}, "exit=0")
	testagent.Eventually(t, "the oldest version has gone", func() bool {
		return s.sh("ls .postern/history/v1 | grep -v absent") == "1.1.same.0\n2.1.same.0\n"
	})
}

// The names are spelt out here, because hosts keep them from one release to the next.
func TestAHistoryOfFormatV1IsRead(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "printf new >f; mkdir -p .postern/history/v1")
	key := sha256.Sum256([]byte(strings.TrimSpace(s.sh("pwd -P")) + "/f"))
	s.sh(fmt.Sprintf(`cd .postern/history/v1; printf old >%[1]x.1000000001.604.%[2]x; printf new >%[1]x.1000000002.same.%[3]x`,
		key, sha256.Sum256([]byte("new")), sha256.Sum256([]byte("a write that never took place"))))
	s.write(args{"path": "f", "undo": true}, "exit=0")
	s.expect("cat f; stat -c ' %a' f", "old 604\n")
}

func TestACancelledValidationRollsBackAndHoldsTheLockTillThen(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, "echo old >f")
	id, _ := s.agent.Begin("write", args{"path": "f", "content": "new\n", "validate": "touch started; sleep 600"})
	testagent.Eventually(t, "validate starts", func() bool { return s.sh("ls") == "f\nstarted\n" })
	s.expect("cat f; stat -c %a .postern-*", "new\n700\n")
	s.write(args{"path": "~/f", "content": "second"}, "exit=1", "another write")
	s.agent.Notify("notifications/cancelled", args{"requestId": id})
	testagent.Eventually(t, "the old file is back", func() bool { return s.sh("cat f; "+leftovers+" 2>&1 || :") == "old\n" })
}

func TestAStepThatOneServerRefusesKeepsTheChangeFromAll(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	s := site{T: t, agent: testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {a: %s, b: %s}",
		host.Entry(dev), host.Entry(`policy: "full", askBefore: "destructive", deny: ["false ...", "cat ~/closed"]`))))}
	s.write(args{"server": "*", "path": "f", "content": "x", "validate": "false"}, "status=denied", "all-or-none")
	s.write(args{"server": "*", "path": "closed", "old": "x", "new": "y"}, "status=denied", "all-or-none")
	s.write(args{"server": "*", "path": "f", "content": "x", "validate": "rm -f none"}, "status=needs_approval", "all-or-none")
	if host.Sim.Connections() != 0 {
		t.Error("a refused write dialled a host")
	}
}

func TestADenyEntryHoldsForEverySpellingOfItsPath(t *testing.T) {
	t.Parallel()
	s := sim(t, dev+`, cwd: "~/app", deny: ["tool:write ~/app/a", "tee ~/b", "tool:files read ~/app/c", "tool:files list ~/app/d"]`, "mkdir app")
	for _, arguments := range []args{{"path": "a"}, {"path": "~/app/a", "mode": "644"}, {"path": "../b"}, {"path": "c", "dry_run": true}} {
		arguments["content"] = "x"
		s.write(arguments, "status=denied", "deny-entry")
	}
	testagent.Expect(t, s.agent.Call("files", args{"action": "list", "path": "d"}).Text, "deny-entry")
	s.write(args{"path": "d", "content": "x"}, "exit=0")
	s.expect("find . -type f ! -path './.*'", "./app/d\n")
}

func TestAResultsEscapesAreNotWrittenBack(t *testing.T) {
	t.Parallel()
	s := sim(t, dev, `printf 'port=1\r\nx=2\r\n' >crlf; printf 'port=1\nname=caf\351\r\n' >latin1; printf 'port=1\nexit=3\n' >marked`)
	before := s.sh("cat crlf latin1 marked")
	for _, path := range []string{"crlf", "latin1", "marked"} {
		_, shown, _ := strings.Cut(s.agent.Call("files", args{"path": path}).Text, "stdout:\n")
		s.write(args{"path": path, "content": strings.Replace(shown, "port=1", "port=2", 1)}, "exit=1", "line 2", "as a result shows it")
	}
	s.write(args{"path": "latin1", "content": s.agent.One("files", args{"path": "latin1"}).Stdout}, "exit=1", "line 2")
	s.expect("cat crlf latin1 marked", before)
	s.sh(`printf '\357\273\277port=1' >bom`)
	s.write(args{"path": "bom", "content": `\ufeffport=2`}, "exit=1", "line 1")
	s.write(args{"path": "crlf", "content": s.agent.One("files", args{"path": "crlf"}).Stdout + `printf '\r'`}, "exit=0")
}
