package review_test

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/review"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func each(records ...audit.Record) iter.Seq2[audit.Record, error] {
	return func(yield func(audit.Record, error) bool) {
		for _, record := range records {
			if !yield(record, nil) {
				return
			}
		}
	}
}

func holding(t *testing.T, records ...audit.Record) *audit.Store {
	t.Helper()
	store, err := audit.Open(t.TempDir(), "")
	must(t, err)
	t.Cleanup(func() { store.Close() })
	for _, record := range records {
		must(t, store.Append(record))
	}
	return store
}

// replay returns each difference, less the columns that vary.
func replay(t *testing.T, path string, store *audit.Store) (lines []string, count review.Replayed) {
	t.Helper()
	reg, err := registry.Load(path)
	must(t, err)
	policy, err := gate.Load(reg)
	must(t, err)
	count, err = review.Replayer{Registry: reg, Gate: policy}.Replay(t.Context(), store, audit.Filter{}, func(d review.Difference) error {
		_, rest, _ := strings.Cut(d.Line(), "  "+d.Tool+"  ")
		what, _, _ := strings.Cut(rest, "  | ")
		lines = append(lines, d.Tool+": "+what)
		return nil
	})
	must(t, err)
	return lines, count
}

const database = `databases: app: {server: "box", engine: "sqlite", path: "~/app.db"}`

func TestReplayOfRealCalls(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	before := testbed.Registry(t, fmt.Sprintf("servers: {box: %s, old: %[1]s}\n"+database, host.Entry(`policy: "full"`)))
	agent := testagent.StartPrompting(t, engine.Options{Registry: before, StateDir: t.TempDir()}, testagent.OldRevision)
	store, err := audit.Open(agent.StateDir, "")
	must(t, err)
	defer store.Close()

	agent.Call("inspect", args{"server": "box,old", "command": "uname"})
	agent.Call("write", args{"server": "box", "path": "conf", "content": "x"})
	agent.Converse("exec", args{"server": "box", "command": "rm -rf build"}, func(string) string { return "accept" })
	agent.Call("exec", args{"server": "box", "command": "touch made", "env": []string{"API_TOKEN=hunter2-hunter2"}})
	agent.Call("exec", args{"server": "box", "command": "cat >big", "stdin": strings.Repeat("x", 1<<20+1)})
	agent.Call("exec", args{"server": "box", "command": "echo 'open"})
	// Only the tool's own facts deny this, so a replay without them would allow it.
	agent.Call("db", args{"database": "app", "sql": "select 1; select 2"})
	must(t, store.Lock(audit.Lock{ID: "a"}, time.Now()))
	agent.Call("exec", args{"server": "box", "command": "touch locked"})
	must(t, agent.Close())

	if lines, count := replay(t, before, store); len(lines) > 0 || count.Inexact != 2 {
		t.Errorf("the same policy gives %q, %+v", lines, count)
	}
	got, _ := replay(t, testbed.Registry(t, "servers: box: "+host.Entry("")), store)
	if want := []string{
		"inspect: allow -> unknown-server on old",
		"write: allow -> deny (readonly) on box",
		"exec: ask -> deny (readonly) on box",
		"exec: allow -> deny (readonly) on box [inexact]",
		"exec: allow -> deny (readonly) on box [inexact]",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAllThatIsJudgedIsRecorded(t *testing.T) {
	if fields := reflect.TypeFor[gate.Typed]().NumField() + reflect.TypeFor[gate.Command]().NumField(); fields != 14 {
		t.Errorf("a call now has %d fields; if the policy sees the new one, add it to audit.Judged and to replay", fields)
	}
}

func TestReplayUsesTheRecordedTimeAndCaller(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	rule := `package site` + "\n" + `deny contains "frozen" if { input.time.date == "2020-12-24"; input.caller == "deployer" }`
	must(t, os.WriteFile(filepath.Join(dir, "freeze.rego"), []byte(rule), 0o600))
	on := func(day int, caller string) audit.Record {
		return audit.Record{Time: time.Date(2020, 12, day, 12, 0, 0, 0, time.UTC), Caller: caller, Tool: "exec", Decision: &audit.Decision{
			Judged: audit.Judged{Tool: "exec", Command: "uname"}, Verdicts: []audit.Verdict{{Server: "box", Verdict: "allow"}},
		}}
	}
	path := testbed.Registry(t, fmt.Sprintf(`policyDirs: [%q], servers: box: host: "100.64.0.1"`, dir))
	if got, count := replay(t, path, holding(t, on(23, "deployer"), on(24, "deployer"), on(24, "tester"))); fmt.Sprint(got) != "[exec: allow -> deny (site) on box]" {
		t.Errorf("got %q, %+v", got, count)
	}
}

func TestAHintIsFollowedOnlySoonAndByItsCaller(t *testing.T) {
	t.Parallel()
	call := func(minute int, caller, tool string, hints ...audit.Hint) audit.Record {
		return audit.Record{Time: time.Unix(int64(minute)*60, 0), Caller: caller, Tool: tool, Decision: &audit.Decision{Hints: hints}}
	}
	logs, cwd := audit.Hint{Rule: "docker-logs", Tool: "logs"}, audit.Hint{Rule: "cd", Tool: "exec"}
	stats, err := review.Count(each(
		call(0, "soon", "exec", logs), call(0, "late", "exec", logs), call(0, "far", "exec", logs),
		call(1, "other", "logs"), call(1, "soon", "exec"), call(2, "soon", "logs"), call(2, "soon", "logs"),
		call(3, "far", "job"), call(3, "far", "job"), call(3, "far", "job"), call(3, "far", "logs"),
		call(11, "late", "logs"), call(12, "deaf", "exec", cwd), call(12, "deaf", "exec", cwd),
	))
	must(t, err)
	if got := fmt.Sprint(stats.Calls, *stats.Hints[0], *stats.Hints[1]); got != "14 {docker-logs logs 3 1} {cd exec 2 0}" {
		t.Errorf("got %s", got)
	}
}

func TestALineIsOneLineWhateverTheCallerWrote(t *testing.T) {
	t.Parallel()
	const hostile = "a\n9  \x1b[2J\u202e"
	for _, record := range []audit.Record{
		{Caller: hostile, Summary: hostile, Decision: &audit.Decision{Error: hostile}},
		{Decision: &audit.Decision{Step: true, Judged: audit.Judged{Command: hostile}, Verdicts: []audit.Verdict{{Approver: hostile}}}},
		{Lock: &audit.Lock{Reason: hostile}},
	} {
		if line := review.Line(record); strings.ContainsAny(line, "\n\x1b\u202e") {
			t.Errorf("got %q", line)
		}
	}
}

func TestParseTime(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 31, 12, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "01-31 09:30", "1.5D": "01-29 23:00", "2027-01-02": "01-01 23:00", " 2027-01-02 14:00": "01-02 13:00",
		"2027-01-02T14:00:00Z": "01-02 14:00", "-1h": "", "5": "", "1e9d": "", "NaNd": "", "": "",
	} {
		got, err := review.ParseTime(text, now)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestReplayJudgesAGatewaysCallerByTheirRolesNow(t *testing.T) {
	t.Parallel()
	by := func(group string) audit.Record {
		return audit.Record{Time: time.Now(), Caller: group, Tool: "exec", Decision: &audit.Decision{
			Judged:   audit.Judged{Tool: "exec", Command: "touch " + group, User: &identity.User{Subject: group, Groups: []string{group}}},
			Verdicts: []audit.Verdict{{Server: "box", Verdict: "allow", Effect: "change"}},
		}}
	}
	path := testbed.Registry(t, `servers: box: {host: "127.0.0.1", allowNonTailnet: true, policy: "full", tier: "dev"}
		roles: ops: {groups: ["ops"], tools: ["*"], servers: ["*"], effect: "change"}`)
	unjudged := audit.Record{Time: time.Now(), Tool: "servers", Decision: &audit.Decision{}}
	got, count := replay(t, path, holding(t, by("ops"), by("former"), unjudged))
	if fmt.Sprint(got) != "[exec: allow -> deny (role) on box]" || count.Judged != 2 {
		t.Errorf("got %q, %+v", got, count)
	}
}
