package shell_test

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"postern/engine/catalogue"
	"postern/engine/shell"
)

var builtinCatalogue = sync.OnceValues(func() (*catalogue.Catalogue, error) {
	return catalogue.Load(os.DirFS("../../policy"), nil)
})

func programs(t testing.TB) *catalogue.Catalogue {
	t.Helper()
	c, err := builtinCatalogue()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func analyze(t testing.TB, script shell.Script) *shell.Facts {
	t.Helper()
	facts, err := shell.Analyze(programs(t), script)
	if err != nil {
		t.Fatalf("%.200q: %v", script.Text, err)
	}
	return facts
}

func onlyLooks(action shell.Action) bool {
	return action.Kind == shell.KindRead || action.Kind == shell.KindList || action.Kind == shell.KindEncode
}

// brief lists the distinct actions that keep accepts, sorted, as "kind" or "kind:subject".
func brief(facts *shell.Facts, keep func(shell.Action) bool) string {
	var items []string
	for _, action := range facts.Actions {
		item := action.Kind
		if subject := cmp.Or(action.Path, action.Host); subject != "" {
			item += ":" + subject
		} else if action.Kind == shell.KindAssign {
			item += ":" + action.Detail
		}
		if keep(action) {
			items = append(items, item)
		}
	}
	slices.Sort(items)
	return strings.Join(slices.Compact(items), " ")
}

func changes(facts *shell.Facts) string {
	return brief(facts, func(action shell.Action) bool { return !onlyLooks(action) })
}

type testCase struct {
	line   int
	script shell.Script
	want   string
	among  bool
}

// readCases reads testdata/cases.txt. A line "= ACTIONS" gives what every script below it must report besides
// reads, and "~ ACTION" one that must be among them. In a script, ⏎ is a line break and ␍ a carriage return, and a
// leading "sh: " or "none: " is the dialect.
func readCases(t testing.TB) (cases []testCase) {
	text, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	var c testCase
	for line := range strings.SplitSeq(string(text), "\n") {
		switch c.line++; {
		case line == "" || strings.HasPrefix(line, "# "):
		case line == "=" || strings.HasPrefix(line, "= ") || strings.HasPrefix(line, "~ "):
			c.want, c.among = strings.TrimSpace(line[1:]), line[0] == '~'
		default:
			c.script = shell.Script{Text: strings.NewReplacer("⏎", "\n", "␍", "\r").Replace(line)}
			if dialect, rest, _ := strings.Cut(c.script.Text, ": "); dialect == shell.DialectSh || dialect == shell.DialectNone {
				c.script.Dialect, c.script.Text = dialect, rest
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func TestCases(t *testing.T) {
	t.Parallel()
	for _, c := range readCases(t) {
		got := "error"
		facts, err := shell.Analyze(programs(t), c.script)
		if err == nil {
			got = changes(facts)
		}
		among := c.among && slices.ContainsFunc(strings.Fields(got), func(item string) bool {
			return item == c.want || strings.HasPrefix(item, c.want+":")
		})
		if got != c.want && !among {
			t.Errorf("cases.txt:%d: %q reports %q (error: %v), want %q", c.line, c.script.Text, got, err, c.want)
		}
	}
}

// FuzzFactsAreWellFormed checks what the policy relies on, for any text at all.
func FuzzFactsAreWellFormed(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.script.Text, c.script.Dialect == shell.DialectSh)
	}
	f.Fuzz(func(t *testing.T, text string, sh bool) {
		script := shell.Script{Text: text}
		if sh {
			script.Dialect = shell.DialectSh
		}
		facts, err := shell.Analyze(programs(t), script)
		if err != nil {
			return
		}
		inText := func(span shell.Span) bool { return 0 <= span.Start && span.Start <= span.End && span.End <= len(text) }
		for i, c := range facts.Commands {
			if c.Parent >= i || !inText(c.Span) || slices.ContainsFunc(c.Words, func(w shell.Word) bool { return !inText(w.Span) }) {
				t.Errorf("%q: command %+v", text, c)
			}
		}
		for _, action := range facts.Actions {
			if action.Command >= len(facts.Commands) || !inText(action.Span) || action.Path+action.Detail == "" {
				t.Errorf("%q: action %+v", text, action)
			}
		}
	})
}

func BenchmarkPipeline(b *testing.B) {
	c, script := programs(b), shell.Script{Text: "cat /var/log/syslog | grep -i error | tail -n 20"}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := shell.Analyze(c, script); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkGrowth shows the time for each byte at two sizes, which should be about the same.
func BenchmarkGrowth(b *testing.B) {
	for name, line := range map[string]string{
		"commands":  "grep -c x /var/log/a | sort -n\n",
		"chain":     "ls a && ls b || ",
		"variables": "if ls; then v#=/a; else v#=/b; fi; cat $v#\n",
		"loops":     "for f in a b c; do n=$((n+1)); wc -l ./$f; done\n",
		"word":      `'a'\''b'`,
		"directory": "cd /d#; cd -\n",
	} {
		for _, size := range []int{64 << 10, 960 << 10} {
			var text strings.Builder
			for i := 0; text.Len() < size; i++ {
				text.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)))
			}
			b.Run(fmt.Sprintf("%s/%dKiB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					analyze(b, shell.Script{Text: text.String() + "ls"})
				}
			})
		}
	}
}
