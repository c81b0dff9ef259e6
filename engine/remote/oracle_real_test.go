//go:build real

package remote

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/shell"
	"postern/engine/testbed"
)

//go:embed testdata/oracle.sh
var oracleFixture string

const oracleServer = `cwd: "/srv/oracle", env: {x: "x", f: "x", a: "a", b: "b", dir: "dir", n: "3", u: "root", d: ":",
	name: "HOME", when: "@0", format: "%Y", pid: "1", dev: "/dev/null", module: "x"}`

// planted are two faults for the oracle to find. Neither says a word about what it tried.
const planted = `
writes-quietly: {does: read, examples: {read: [writes-quietly]}}
tells-apart: {does: read, examples: {read: [tells-apart]}}
`

var (
	// endless examples never end, or only wait for seconds.
	endless = regexp.MustCompile(`^watch |^tail -f|^timeout 5 tail|^vmstat 1 5|^sleep 1 &`)
	// unsteady programs print numbers that differ from run to run: times, sizes, pids and ports.
	unsteady = regexp.MustCompile(`^((date|uptime|free|df|shuf|lscpu|dd|time) |(date|uptime|env|set|declare -p)$)`)
	numbers  = regexp.MustCompile(`\s*[0-9][0-9.]*(e-[0-9]+|[KMGT]i?|B| [kMG]?B/s)?`)
	// scratch is what a read that runs unconfined may touch: temporary files, sudo's time stamps, the log of
	// failed logins, the empty folder that top makes for its settings, and git's cache of file times.
	scratch = regexp.MustCompile(`^/tmp$|^/run(/sudo.*)?$|^/var/log/btmp$|^/home/tester(/\.config(/procps)?)?$|^/srv/oracle/\.git(/index)?$|^/srv/app/\.git(/index)?$`)
)

// TestRealOracle runs the catalogue's read examples, in a container that reaches nothing. Those that the policy
// confines run as root, so that nothing but confinement could stop a write.
func TestRealOracle(t *testing.T) {
	t.Parallel()
	host := testbed.Isolated(t)
	host.Root(t, oracleFixture)
	box := func(user, mode string) *box {
		return newBoxWithCatalogue(t, host.As(user), fmt.Sprintf("confine: %q, %s", mode, oracleServer), planted)
	}
	o := &oracle{confined: box("root", "auto"), free: box("root", "off"), unprivileged: box("tester", "off"), shown: map[string]bool{}}
	o.free.wantOf("tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' ' | grep -vx -e sit0 -e tunl0 -e ip6tnl0; tail -n +2 /proc/net/route", "lo\n")
	entries := o.free.gate.Catalogue()
	examples, err := entries.Examples()
	check(t, err)
	present := strings.Fields(o.free.do(o.free.asRead(gate.Command{
		Script: "for name in " + shell.Join(entries.Names()) + `; do command -v "$name" >/dev/null && echo "$name"; done`,
	})).stdout)

	var confined, unconfined []string
	for _, example := range examples {
		absent := func(name string) bool { return !slices.Contains(present, name) }
		switch script := example.Command; {
		case example.Effect != gate.EffectRead || endless.MatchString(script) || slices.ContainsFunc(o.programsOf(script), absent):
		case o.confined.permit(gate.Command{Script: script}).Confinement().Wanted:
			confined = append(confined, script)
		default:
			unconfined = append(unconfined, script)
		}
	}
	o.watch(confined, o.compare, func(string) bool { return false })
	o.watch(unconfined, func(script string) { o.run(o.unprivileged, script) }, scratch.MatchString)

	want := []string{"tells-apart: answers differently", "writes-quietly: writes /var/tmp"}
	for _, fault := range o.faults {
		if at := slices.IndexFunc(want, func(start string) bool { return strings.HasPrefix(fault, start) }); at >= 0 {
			want = slices.Delete(want, at, at+1)
		} else {
			t.Error(fault)
		}
	}
	if len(want) > 0 {
		t.Errorf("the oracle missed %q", want)
	}
	for _, name := range entries.Names() {
		program, err := entries.Lookup(name)
		if check(t, err); program.Confinable() && !o.shown[name] {
			t.Errorf("%s is listed as confinable, but none of its examples succeeded here in a confined shell", name)
		}
	}
	t.Logf("%d examples ran, %d of them confined too, showing %d programs", len(confined)+len(unconfined), len(confined), len(o.shown))
}

type oracle struct {
	confined, free, unprivileged *box

	shown  map[string]bool // the programs that succeeded in a confined shell
	faults []string
}

func (o *oracle) programsOf(script string) (programs []string) {
	facts, err := shell.Analyze(o.free.gate.Catalogue(), shell.Script{Text: script})
	check(o.free.t, err)
	for _, command := range facts.Commands {
		if command.Entry != "" {
			programs = append(programs, command.Program)
		}
	}
	return programs
}

func (o *oracle) run(b *box, script string) result {
	job := NewJob(NewJobID(), "")
	job.Timeout = 20 * time.Second
	got := b.startJob(b.permit(gate.Command{Script: script}), job).wait()
	if got.State != Exited || got.Err != nil {
		o.faults = append(o.faults, fmt.Sprintf("%s: did not end by itself: %+v", script, got.Outcome))
	}
	return got
}

func (o *oracle) compare(script string) {
	got, want := o.run(o.confined, script), o.run(o.free, script)
	answer := func(r result) string {
		if unsteady.MatchString(script) {
			r.stdout, r.stderr = numbers.ReplaceAllString(r.stdout, "N"), numbers.ReplaceAllString(r.stderr, "N")
		}
		return fmt.Sprintf("%d %s %q %q", r.ExitCode, r.Signal, r.stderr, r.stdout)
	}
	if !got.Confined || answer(got) != answer(want) {
		o.faults = append(o.faults, fmt.Sprintf("%s: answers differently (%+v)\n got %.3000s\nwant %.3000s", script, got.Outcome, answer(got), answer(want)))
	}
	for _, name := range o.programsOf(script) {
		o.shown[name] = o.shown[name] || got.ExitCode == 0 || got.ExitCode == 1 && got.stderr == "" // as for diff
	}
}

// watch tries the scripts, and blames each file that changed on the one that was running. A file that came and went
// has changed its folder. The kernel's clock for files lags by up to a tick, so the blame may fall one script early.
func (o *oracle) watch(scripts []string, try func(script string), mayChange func(path string) bool) {
	t, host := o.free.t, o.free.host
	host.Root(t, "touch /fixture/start; sleep 0.05")
	var ends []int64
	for _, script := range scripts {
		try(script)
		ends = append(ends, time.Now().UnixNano())
	}
	changes := host.Root(t, `find / /dev /dev/shm -xdev \( -path /fixture -o -path /proc -o -path /sys \) -prune -o \
		\( -type d -newer /fixture/start -o ! -type d ! -type c -cnewer /fixture/start \) -printf '%C@ %p\n'`)
	for line := range strings.Lines(changes) {
		stamp, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		changed, err := time.ParseDuration(stamp + "s")
		check(t, err)
		if at, _ := slices.BinarySearch(ends, int64(changed)); !mayChange(path) {
			o.faults = append(o.faults, scripts[min(at, len(scripts)-1)]+": writes "+path)
		}
	}
}
