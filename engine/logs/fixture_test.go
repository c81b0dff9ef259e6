package logs_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

const anything = `policy: "full", tier: "dev", askBefore: "nothing", `

// box is a host whose logs a test writes with exec and reads with logs.
type box struct {
	*testing.T
	agent *testagent.Agent
}

func on(t *testing.T, host *testbed.Host, fields string) box {
	t.Helper()
	return box{t, testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fields)))}
}

func (b box) run(script string) string {
	b.Helper()
	got := b.agent.One("exec", args{"command": "set -e\n" + script})
	if got.Status != result.OK {
		b.Fatalf("%s: %+v", script, got)
	}
	return got.Stdout
}

type page struct {
	result.Entry
	Kind, Older, Newer string
	More               bool
}

func (p page) lines() []string {
	return strings.FieldsFunc(p.Stdout, func(r rune) bool { return r == '\n' })
}

func (p page) says(rule string) bool {
	return slices.ContainsFunc(p.Reasons, func(r result.Reason) bool { return r.Rule == rule })
}

func with(base args, name string, value any) args {
	more := maps.Clone(base)
	more[name] = value
	return more
}

func (b box) page(query args) page {
	b.Helper()
	var envelope struct{ Results []page }
	reply := b.agent.Call("logs", with(query, "json", true))
	if err := json.Unmarshal(reply.Structured, &envelope); err != nil || len(envelope.Results) != 1 {
		b.Fatalf("%v: %s", query, reply.Text)
	}
	got := envelope.Results[0]
	if got.Status != result.OK || got.Truncated || len(reply.Text) > result.DefaultBytes {
		b.Fatalf("%v: %s", query, reply.Text)
	}
	return got
}

// back reads a whole log from its end, and returns the cursor that follows it.
func (b box) back(query args) (lines []string, newer string) {
	b.Helper()
	got := b.page(query)
	for lines, newer = got.lines(), got.Newer; got.Older != ""; lines = append(got.lines(), lines...) {
		got = b.page(with(query, "cursor", got.Older))
	}
	return lines, newer
}

// follow reads all that has come after a cursor.
func (b box) follow(query args, cursor string) (lines []string, next string) {
	b.Helper()
	for got := (page{More: true}); got.More; cursor = got.Cursor {
		if got = b.page(with(query, "cursor", cursor)); got.says("gap") {
			b.Errorf("%v: %v", query, got.Reasons)
		}
		lines = append(lines, got.lines()...)
	}
	return lines, cursor
}

// expect compares the last word of each line.
func (b box) expect(what string, lines []string, want string) {
	b.Helper()
	var words []string
	for _, line := range lines {
		words = append(words, line[strings.LastIndexByte(line, ' ')+1:])
	}
	if got := strings.Join(words, " "); got != want {
		b.Errorf("%s:\n got %.600s\nwant %.600s", what, got, want)
	}
}

func (b box) refuses(query args, want string) {
	b.Helper()
	if text := b.agent.Call("logs", query).Text; !strings.Contains(text, want) || strings.HasPrefix(text, "exit=0") {
		b.Errorf("%v: want %q in\n%s", query, want, text)
	}
}

func seq(first, step, last int) string {
	var numbers []string
	for n := first; n <= last; n += step {
		numbers = append(numbers, fmt.Sprint(n))
	}
	return strings.Join(numbers, " ")
}
