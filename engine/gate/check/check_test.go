package check

import (
	"encoding/json"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/shell"
)

func loadExamples(t *testing.T) (*registry.Registry, *gate.Gate) {
	t.Helper()
	reg, err := registry.Load("../../../policy/examples/registry.cue")
	if err != nil {
		t.Fatal(err)
	}
	g, err := gate.Load(reg)
	if err != nil {
		t.Fatal(err)
	}
	return reg, g
}

func TestShippedExamples(t *testing.T) {
	t.Parallel()
	reg, g := loadExamples(t)
	outcomes, err := Test(t.Context(), reg, g)
	if err != nil || len(g.CaseFiles()) != 3 || len(outcomes) < 3 {
		t.Fatal(outcomes, err)
	}
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			t.Errorf("%s: %s: %v", outcome.File, outcome.Name, outcome.Err)
		}
	}
}

func TestBatchAnswersEveryLineInPlace(t *testing.T) {
	t.Parallel()
	reg, g := loadExamples(t)
	checker := Checker{Gate: g, Servers: []*registry.Server{reg.Servers["dev"]}}
	lines := [][2]string{
		{`{"command": "echo é"}`, "allow"},
		{``, "line 2 is blank"},
		{`{"command": 5}`, "line 3 has a number for command"},
		{`["ls"]`, "not a JSON object"},
		{`null`, "has no command"},
		{`{"command": "ls"} {"command": "ls"}`, "not valid JSON"},
		{`{"command": "ls", "env": ["LD_PRELOAD=x"], "tool": "inspect"}`, "LD_PRELOAD"},
		{`{"command": "ls", "tool": "logs"}`, "use exec or inspect"},
		{`{"command": "touch x", "cwd": "/srv/app", "sudo": null}`, "allow"},
		{`{"command": "touch x"}`, "not proven to stay under"},
		{`{"command": "echo ` + strings.Repeat("x", 70_000) + `"}`, "allow"},
		{` {"Command": "ls"} `, "allow"},
	}
	var texts []string
	for _, line := range lines {
		texts = append(texts, line[0])
	}
	windows := strings.Join(texts, "\r\n") + "\r\n\r\n \r\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, input := range map[string]string{"no last newline": strings.Join(texts, "\n"), "BOM and CRLF": "\ufeff" + windows, "UTF-16": utf16} {
		answers := batch(t, checker, input)
		if len(answers) != len(lines) {
			t.Fatalf("%s: %d answers to %d lines", name, len(answers), len(lines))
		}
		for i, answer := range answers {
			want := lines[i][1]
			if answer.Verdict != want && (answer.Verdict != gate.Deny || !strings.Contains(answer.Reasons[0].Message, want)) {
				t.Errorf("%s, line %d: got %+v, want %q", name, i+1, answer, want)
			}
		}
	}

	answers := batch(t, checker, strings.Repeat("x", maxLine+9000)+"\n"+texts[0])
	if len(answers) != 2 || !strings.Contains(answers[0].Reasons[0].Message, "longer than 16 MiB") || answers[1].Verdict != gate.Allow {
		t.Errorf("after a huge line: %+v", answers)
	}
}

func batch(t *testing.T, checker Checker, input string) (answers []Answer) {
	t.Helper()
	var out strings.Builder
	if err := checker.Batch(t.Context(), gate.Request{}, strings.NewReader(input), &out); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		var answer Answer
		if err := json.Unmarshal([]byte(line), &answer); err != nil || answer.Reasons == nil || answer.Hints == nil {
			t.Fatalf("%s: %v", line, err)
		}
		answers = append(answers, answer)
	}
	return answers
}

func TestCaretsLineUp(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		"ls\n\techo 日本 é; rm x\nls":        "   echo 日本 é; rm x\n                ^^^^\n",
		strings.Repeat("a", 99) + "; rm x": "  …" + strings.Repeat("a", 58) + "; rm x\n  " + strings.Repeat(" ", 61) + "^^^^\n",
	} {
		start := strings.Index(script, "rm x")
		if got := pointAt(script, shell.Span{Start: start, End: start + 4}); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	}
}
