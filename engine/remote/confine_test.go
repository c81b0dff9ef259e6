package remote

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/testbed"
)

// wantRefused expects the policy to refuse a read because it cannot be confined.
func (b *box) wantRefused(c gate.Command) {
	b.t.Helper()
	ruling, err := b.gate.Judge(b.t.Context(), gate.Call{Tool: "exec", Command: c}, []*registry.Server{b.server})
	check(b.t, err)
	if d := ruling.Decisions[0]; d.Verdict != gate.Deny || d.Permit != nil || d.Reasons[0].Rule != "confine" {
		b.t.Errorf("%.80s: %+v", c.Script, d)
	}
}

// confiningBox skips the test where this machine cannot confine. The tests on real servers never skip.
func confiningBox(t *testing.T, profile string) *box {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_profile", profile)
	if cause := b.run("true").Unconfined; cause == wall("perl").obstacle() || cause == wall("kernel").obstacle() || cause == wall("machine").obstacle() {
		t.Skip(cause)
	}
	return b
}

func TestAConfinedShellHasTheProfilesState(t *testing.T) {
	b := confiningBox(t, `
		echo login >>logins; test -s env.sh || echo 'echo sourced >>logins; FROM_ENV=1' >env.sh
		export BASH_ENV=$HOME/env.sh PERL5OPT=-Mmissing EXPORTED=$'two\nlines'
		plain="it's \"é\" \$x" uid=7; list=(a 'b c'); declare -A map=([k]=v); declare -i number=5; readonly fixed=1
		shopt -s extglob
		tell() { case $1 in @(a|b)) echo yes;; esac; }; shopt -u extglob
		shared() { :; }; export -f shared
		shopt -s nullglob nocasematch expand_aliases; shopt -u sourcepath; set -o pipefail -Cu +h; alias ll='ls -l'
		trap '' HUP; trap 'echo usr1' USR1; umask 027; ulimit -n 200; cd /usr; cd /etc`)
	const look = `declare -p plain uid list map number fixed EXPORTED BASH_ENV; declare -f tell shared; declare -F; alias; set -o; shopt; trap
		umask; ulimit -n; echo $- $0 $# $SHLVL "$PWD" "$OLDPWD" "${FROM_ENV-}" no-match*; env | grep -v ^_= | cksum`
	confined := b.permit(gate.Command{Script: look})
	want, got := b.do(b.asChange(confined.Command())), b.do(confined)
	if !got.Confined || got.stdout != want.stdout || got.stderr != "" || !strings.Contains(got.stdout, "@(a|b)") {
		t.Errorf("%+v\nwant %+v", got, want)
	}
	logins, err := os.ReadFile(filepath.Join(b.host.Sim.Home, "logins"))
	if check(t, err); !strings.HasPrefix(string(logins), "login\n") {
		t.Errorf("the profile could not write: %q", logins)
	}
}

func TestALongProfileIsHandedOver(t *testing.T) {
	var profile strings.Builder
	for i := range 3000 { // more than an argument or a pipe holds
		fmt.Fprintf(&profile, "function_%d() { echo 'one of the many that a version manager defines'; }\n", i)
	}
	b := confiningBox(t, profile.String())
	if got := b.run("declare -F | grep -c function_"); strings.TrimSpace(got.stdout) != "3000" || !got.Confined {
		t.Errorf("%+v", got)
	}
}

func TestAConfinedShellWaitsAfterAnyCall(t *testing.T) {
	t.Parallel()
	for _, script := range []string{"sort", "touch x"} {
		b := newBox(t, testbed.Sim(t), "")
		b.wantOf(script, "")
		for _, k := range b.stocks {
			eventually(t, "a confined shell waits after "+script, func() bool {
				k.mu.Lock()
				defer k.mu.Unlock()
				return k.count(model{kind: shared, confined: true}) == 1
			})
		}
	}
}

func TestRequireRefusesWhatCannotBeConfined(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	b := newBox(t, host, `confine: "require"`)
	for _, c := range []gate.Command{{Script: "ls | sort"}, {Script: "ls", Container: "app"}, {Script: "ls", Detach: true}} {
		b.wantRefused(c)
	}
	newBox(t, host, `confine: "require", shell: "sh"`).wantRefused(gate.Command{Script: "ls"})
}
