package shell_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"postern/engine/shell"
)

func texts(words []shell.Word) (all []string) {
	for _, word := range words {
		all = append(all, word.Text)
	}
	return all
}

func TestCommandsAreListedWithTheirPlaces(t *testing.T) {
	t.Parallel()
	const text = `for f in a b; do LC_ALL=C sudo -u app tail --lines=5 $f "$x" *.log 2>err | wc & done`
	var got []string
	for _, c := range analyze(t, shell.Script{Text: text}).Commands {
		got = append(got, fmt.Sprintf("%s %v parent=%d via=%v stage=%d loop=%v background=%v `%s`",
			c.Entry, texts(c.Operands), c.Parent, c.Via, c.Stage, c.InLoop, c.Background, text[c.Span.Start:c.Span.End]))
	}
	const outer, inner = "`LC_ALL=C sudo -u app tail --lines=5 $f \"$x\" *.log 2>err`", "`tail --lines=5 $f \"$x\" *.log`"
	want := []string{
		`sudo [tail --lines=5 a "$x" *.log] parent=-1 via=[] stage=0 loop=true background=true ` + outer,
		`tail [a "$x" *.log] parent=0 via=[sudo] stage=0 loop=true background=true ` + inner,
		`sudo [tail --lines=5 b "$x" *.log] parent=-1 via=[] stage=0 loop=true background=true ` + outer,
		`tail [b "$x" *.log] parent=2 via=[sudo] stage=0 loop=true background=true ` + inner,
		"wc [] parent=-1 via=[] stage=1 loop=true background=true `wc`",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestWordsOptionsAssignmentsAndRedirections(t *testing.T) {
	t.Parallel()
	c := analyze(t, shell.Script{Text: `TZ=UTC tail --lines=5 'a b' "$x" *.log 2>>err`}).Commands[0]
	got := fmt.Sprint(c.Options, c.Operands, c.Assigns, c.Redirects)
	const want = `[{-n {5 true false {12 21}}}] [{a b true false {22 27}} {"$x" false false {28 32}} {*.log false true {33 38}}] ` +
		`[{TZ {UTC true false {0 6}}}] [{2>> {err true false {42 45}}}]`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheOtherArgumentsOfACall(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		script shell.Script
		want   string
	}{
		{shell.Script{Text: "cat id_rsa", Cwd: "~/.ssh"}, "read:~/.ssh/id_rsa"},
		{shell.Script{Text: "cat ../x", Cwd: "app/logs"}, "read:~/app/x"},
		{shell.Script{Text: "rm -r ./*", Cwd: "/"}, "delete:/*"},
		{shell.Script{Text: "cat x", Container: "db"}, "read:./x"},
		{shell.Script{Text: "cat $f", Env: []string{"f=/etc/shadow"}}, "read:/etc/shadow"},
		{shell.Script{Text: "sort $OPTS", Env: []string{"OPTS=-o/x"}}, "write:/x"},
		{shell.Script{Text: "echo $((n))", Env: []string{"n=a[$(id)]"}}, "hidden"},
		{shell.Script{Text: "id", Env: []string{"LD_PRELOAD=/x"}}, "assign:LD_PRELOAD"},
		{shell.Script{Text: "id", Env: []string{"BASH_FUNC_id%%=() { :; }"}}, "assign:BASH_FUNC_id%%"},
		{shell.Script{Text: "curl localhost", Env: []string{"http_proxy=x"}}, "assign:http_proxy fetch:localhost"},
		{shell.Script{Text: "curl localhost", HostEnv: []string{"RAILS_ENV=production", "PATH=/opt/bin"}}, "fetch:localhost"},
		{shell.Script{Text: "APP=x; curl localhost", HostEnv: []string{"APP=y"}}, "assign:APP fetch:localhost"},
		{shell.Script{Text: "bash", Stdin: "rm /x"}, "delete:/x"},
		{shell.Script{Text: "sudo sh -s", Stdin: "id"}, ""},
		{shell.Script{Text: "python3", Stdin: "print(1)"}, "change hidden"},
		{shell.Script{Text: "head -c2; bash", Stdin: "# rm /x"}, "hidden"},
		{shell.Script{Text: "bash"}, ""},
		{shell.Script{Text: "cat /x | tr a b | base64"}, "encode:/x read:/x"},
		{shell.Script{Text: "curl FILE:///etc/%73hadow"}, "read:/etc/shadow send"},
		{shell.Script{Text: "base64 < /x"}, "encode:/x read:/x"},
	} {
		if got := brief(analyze(t, c.script), func(shell.Action) bool { return true }); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.script, got, c.want)
		}
	}
	if via := analyze(t, shell.Script{Text: "nice id", Sudo: true}).Commands[1].Via; !slices.Equal(via, []string{"sudo", "nice"}) {
		t.Errorf("with Sudo, Via is %q", via)
	}
}

func TestPrivate(t *testing.T) {
	t.Parallel()
	for want, scripts := range map[bool][]string{
		true: {
			"sleep 1 &", "setsid ls", "echo $$", "echo $PPID", "echo $((BASHPID))", "echo ${!a*}", "set", "declare -p", "set -u",
			"echo ${x:?}", "cat /proc/*/fd/0", "cat /proc/self/environ", "cd /proc/1 && cat fd/0", "grep -r x /", `cat "$f"`,
			"cat <(ls)", "trap : INT", "exec ls", "cat <&3", "kill -0 1", "echo $((1 / 0))\nls",
		},
		false: {
			"ls | wc -l", "cat /proc/meminfo", "x=1; echo $x $?", "cd /tmp; ls 2>&1", "set -e; export LC_ALL=C; umask 077", "sudo ls /proc/1",
			"ls\necho $((1 / 0))\n", "ls || exit 1\nls",
		},
	} {
		for _, text := range scripts {
			if got := analyze(t, shell.Script{Text: text}).Private; got != want {
				t.Errorf("%q: Private is %v", text, got)
			}
		}
	}
}

func TestSimple(t *testing.T) {
	t.Parallel()
	if got := analyze(t, shell.Script{Text: `systemctl restart "my app" a\ b;`}).Simple; !slices.Equal(got, []string{"systemctl", "restart", "my app", "a b"}) {
		t.Errorf("got %q", got)
	}
	for _, text := range []string{
		"", "ls; ls", "ls | wc", "ls &", "! ls", "ls > x", "x=1 ls", "ls *", "ls ~", "ls $HOME", "ls $(id)", "ls {a,b}", "cd /", "echo a",
		"time ls", "(ls)", "ls a\r",
	} {
		if got := analyze(t, shell.Script{Text: text}).Simple; got != nil {
			t.Errorf("%q: Simple is %q", text, got)
		}
	}
}

func TestNeeds(t *testing.T) {
	t.Parallel()
	for want, scripts := range map[string][]string{
		"": {
			"ls | wc -l", "cat /proc/meminfo /proc/net/tcp", "grep proc /etc/fstab", "ls /srv/process /", "diff <(ls) x",
			"find /var/log -exec wc -l {} +", "bash -c ls", "dpkg -l", "zgrep x y",
		},
		"scratch":   {"ls | sort", "tac", "cat <<E\nx\nE", "[[ a ]] <<<x", "bash -lc ls", "dpkg -I x", "zgrep -f - y", "git status", "sh -c 'timeout 1 sort'"},
		"privilege": {"sudo ls", "ping -c1 localhost", "crontab -l"},
		"processes": {
			"ss -p", "lsof", "ps e", "ls /proc/1/fd", "readlink /proc/$p/exe", "test -e /proc/1/cwd", "echo /proc/*/root/*", "cd /proc; echo 1/cwd/*",
			"cd / && echo proc/1/cwd/*", "grep NoNew /proc/self/status", "find / -name x", "ls /*/1/fd", `cat "$f"`, "cat list | xargs ls",
		},
		"unproven": {"smartctl -a /dev/sda", "ls | gawk 1"},
	} {
		for _, text := range scripts {
			got := ""
			if needs := analyze(t, shell.Script{Text: text}).Needs; needs != nil {
				got = string(needs[0].Kind)
			}
			if got != want {
				t.Errorf("%q needs %q, not %q", text, got, want)
			}
		}
	}
	if analyze(t, shell.Script{Text: "echo *", Cwd: "/proc/1/cwd"}).Needs == nil {
		t.Error("a cwd in /proc needs nothing")
	}
}
