//go:build real

package edit_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func on(t *testing.T, host *testbed.Host, fields string) site {
	t.Helper()
	return looking(t, host, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(dev+fields))))
}

func looking(t *testing.T, host *testbed.Host, agent *testagent.Agent) site {
	return site{t, agent, func(script string) string { return host.Root(t, "cd ~"+host.User+"; "+script) }}
}

func TestRealBusybox(t *testing.T) {
	t.Parallel()
	s := on(t, testbed.Dropbear(t), `, shell: "sh"`)
	s.everyday()
	s.sh("mkdir -m 2777 shared; chown 0:5 shared; chmod 2777 shared; echo a >bound; : >/tmp/point; chown 1000:1000 bound; mount --bind bound /tmp/point")
	s.write(args{"path": "bound", "content": "b"}, "exit=0", "bind-mounted")
	s.expect("cat /tmp/point", "b")
}

func TestRealOwnersAndMounts(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	s := on(t, host.As("sudoer"), "")
	s.sh(`mkdir /srv/d; cd /srv/d; echo a | tee theirs open 'bound file' point >/srv/d/group; chown tester:fish theirs; chmod 4750 theirs; chmod 666 open
		mkdir -m 777 /srv/w; cp -p open /srv/w/open; install -d -m 2775 -o sudoer -g fish /srv/g`)

	s.write(args{"path": "/srv/d/theirs", "content": "b"}, "exit=1", "try sudo", "was not changed")
	if text := s.write(args{"path": "/srv/d/theirs", "old": "a", "new": "b", "sudo": true, "validate": `test "$(id -u)" = 0`}, "exit=0"); strings.Contains(text, "in place") {
		t.Error(text)
	}
	s.expect("cat /srv/d/theirs; stat -c '%U:%G %a' /srv/d/theirs /root/.postern/history /root/.postern/history/v1/*",
		"b\ntester:fish 4750\nroot:root 700\nroot:root 600\n")
	s.write(args{"path": "/srv/d/theirs", "undo": true, "sudo": true}, "exit=0", "+a")
	s.write(args{"path": "~/mine", "content": "a", "sudo": true}, "exit=0")
	s.expect("cat mine", "a")

	s.write(args{"path": "/srv/d/open", "content": "b\n"}, "exit=0", "folder is not writable")
	s.write(args{"path": "/srv/w/open", "content": "b\n"}, "exit=0", "owner or group")
	s.write(args{"path": "/srv/g/new", "content": "b\n"}, "exit=0")
	s.expect("cd /srv; cat d/open w/open; stat -c '%U:%G %a' d/open w/open g/new", "b\nb\nroot:root 666\nroot:root 666\nsudoer:fish 644\n")

	// The mount is in a namespace of its own, as a container's is.
	s.sh(`cd /srv/d; mkfifo ready; unshare -m sh -c 'mount --bind "bound file" point; echo $$ >ready; exec sleep 600' >/dev/null 2>&1 & cat ready >pid`)
	s.write(args{"path": "/srv/d/bound file", "content": "seen\n", "sudo": true}, "exit=0", "bind-mounted")
	s.expect("cat /proc/$(cat /srv/d/pid)/root/srv/d/point", "seen\n")
	s.sh("cd /srv/d; mount --bind open group")
	s.write(args{"path": "/srv/d/group", "content": "through\n", "sudo": true}, "exit=0", "bind-mounted")
	s.expect("cat /srv/d/open; cd /srv; "+leftovers, "through\n")

	s = on(t, host.As("zsh"), "")
	s.sh("chown root . && chmod 755 .")
	s.write(args{"path": "/tmp/homeless", "content": "a"}, "exit=0")
	s.write(args{"path": "/tmp/homeless", "undo": true}, "exit=0", "removed")
}

func TestRealFullDisk(t *testing.T) {
	t.Parallel()
	s := on(t, testbed.OpenSSH(t), "")
	old, larger := strings.Repeat("old\n", 25_000), strings.Repeat("new\n", 100_000)
	// With 550 KiB there is room to stage the larger content, and none to write it a second time in place.
	s.sh(`mkdir d; mount -t tmpfs -o size=550k,uid=tester scratch d; yes old | head -n 25000 >d/f; chown tester: d/f; ln d/f d/twin`)
	s.write(args{"path": "d/f", "content": larger}, "exit=1", "No space left", "rolled back")
	s.expect("cat d/twin; "+leftovers, old)

	s.sh("rm d/twin")
	s.write(args{"path": "d/f", "content": larger + larger}, "exit=1", "No space left", "was not changed")
	s.write(args{"path": "d/f", "content": "small", "validate": "cat /dev/zero >d/filler"}, "exit=1", "rolled back")
	s.sh("cat /dev/zero >>d/filler 2>/dev/null || :")
	s.write(args{"path": "d/f", "old": old, "new": "x"}, "exit=1", "No space left", "was not changed")
	s.write(args{"path": "d/new", "content": "x"}, "exit=1", "No space left")
	s.expect("cat d/f; ls d; "+leftovers, old+"f\nfiller\n")

	s.sh("rm d/filler; mount -t tmpfs -o size=16k,uid=tester scratch .postern/history")
	s.write(args{"path": "d/f", "content": "x"}, "exit=1", "No space left", "was not changed")
	s.expect("cat d/f; "+leftovers, old)
}

// interruptions end a call from our side. Each gives an agent, and the way to interrupt it.
func interruptions(t *testing.T, host *testbed.Host) map[string]func(*testing.T) (site, func()) {
	program := testagent.Build(t)
	relayed := func(t *testing.T) (*testbed.Relay, string) {
		relay := testbed.NewRelay(t, host.Port, 0)
		return relay, testbed.Registry(t, "servers: box: "+host.Via(relay).Entry(dev))
	}
	return map[string]func(*testing.T) (site, func()){
		"cut": func(t *testing.T) (site, func()) {
			relay, registry := relayed(t)
			return looking(t, host, testagent.Start(t, registry)), relay.Cut
		},
		"killed": func(t *testing.T) (site, func()) {
			_, registry := relayed(t)
			agent := testagent.Spawn(t, program, registry, t.TempDir())
			return looking(t, host, agent), func() {
				if process, err := os.FindProcess(agent.PID); err != nil || process.Kill() != nil {
					t.Error("postern could not be killed")
				}
			}
		},
	}
}

func TestRealInterruptedWriteLeavesAWholeFile(t *testing.T) {
	t.Parallel()
	const waits = "touch started; until [ -e go ]; do sleep 0.05; done; "
	cases := map[string]struct {
		arguments args
		midway    string // prints something once the write is there
		want      string
	}{
		"sending":  {args{"content": strings.Repeat("new\n", 1<<20)}, "find . -path './.postern-*/f' -size +64k", "old\n"},
		"failing":  {args{"content": "new\n", "validate": waits + "echo wrong; false"}, "find started", "old\n"},
		"passing":  {args{"content": "new\n", "validate": waits + "echo right"}, "find started", "new\n"},
		"in-place": {args{"content": "new and longer\n", "validate": waits + "false"}, "find started", "old\n"},
	}
	// This cat holds the content up halfway, with more still to come than a channel's window takes.
	host := testbed.OpenSSH(t)
	host.Root(t, `echo 'cat() { case $#,$PWD in 0,*-sending/.postern-*) head -c 100000; until [ -e ../go ]; do sleep 0.05; done; esac
		command cat "$@"; }' >>~tester/.profile`)
	for how, start := range interruptions(t, host) {
		for when, c := range cases {
			t.Run(how+"/"+when, func(t *testing.T) {
				t.Parallel()
				s, interrupt := start(t)
				dir := how + "-" + when
				s.sh(fmt.Sprintf("mkdir %[1]s; echo old >%[1]s/f; [ %[2]s != in-place ] || ln %[1]s/f %[1]s/twin; chown -R tester: %[1]s", dir, when))
				arguments := args{"path": dir + "/f", "content": c.arguments["content"]}
				if validate, ok := c.arguments["validate"].(string); ok {
					arguments["validate"] = "cd " + dir + "; " + validate
				}
				s.agent.Begin("write", arguments)
				look := func(script string) string { return s.sh("cd " + dir + "; " + script + " 2>/dev/null || :") }
				testagent.Eventually(t, "the write is under way", func() bool { return look(c.midway) != "" })
				interrupt()
				look("touch go")
				testagent.Eventually(t, "the host has tidied up", func() bool { return look("ls -d .postern-*") == "" })
				s.expect("cat "+dir+"/f", c.want)
			})
		}
	}
}

func TestRealAWriteKilledOnTheHostCanBeUndone(t *testing.T) {
	t.Parallel()
	s := on(t, testbed.OpenSSH(t), "")
	s.sh("echo old >f; chown tester: f")
	_, wait := s.agent.Begin("write", args{"path": "f", "content": "new\n", "validate": "touch started; sleep 600"})
	testagent.Eventually(t, "validate starts", func() bool { return s.sh("ls") == "f\nstarted\n" })
	s.sh("read -r pid boot <$(echo .postern-*/holder); kill -KILL $pid")
	if text := wait().Text; !strings.Contains(text, "read the file") {
		t.Error(text)
	}
	s.expect("cat f", "new\n")
	s.write(args{"path": "f", "undo": true}, "exit=0")
	s.expect("cat f; "+leftovers, "old\n")
}
