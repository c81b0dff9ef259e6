package shell_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"postern/engine/shell"
)

func nest(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

func TestAbsurdInputIsRefused(t *testing.T) {
	t.Parallel()
	callTree := "f0() { ls; }"
	for i := range 40 {
		callTree += fmt.Sprintf("; f%d() { f%d; f%d; }", i+1, i, i)
	}
	for name, c := range map[string]struct{ text, want string }{
		"size":          {"echo " + strings.Repeat("a", shell.MaxScriptBytes), "over 1 MiB"},
		"parentheses":   {strings.Repeat("( ", 1<<18), "nested too deeply"},
		"substitutions": {nest(`echo "$(`, "ls", `)"`, 20000), "nested too deeply"},
		"arithmetic":    {"echo $((" + nest("(", "1", ")", 20000) + "))", "nested too deeply"},
		"parameters":    {nest("${a:-", "b", "}", 20000), "nested too deeply"},
		"conditionals":  {nest("if ls; then ", "ls", "; fi", 20000), "nested too deeply"},
		"wrappers":      {strings.Repeat("sudo ", 200) + "ls", "nested too deeply"},
		"evals":         {strings.Repeat("eval ", 200) + "ls", "nested too deeply"},
		"doubling":      {"x=ab; " + strings.Repeat("x=$x$x; ", 60), "too much"},
		"calls":         {callTree + "; f40", "too much"},
		"loops":         {nest("ls | while read x; do y=a$y; ", "ls", "; done", 60), "too much"},
		"count":         {strings.Repeat(":;", 100_001), "over 100,000 commands"},
		"separators":    {strings.Repeat(":|", 150_001) + ":", "over 150,000 lines or separators"},
		"redirections":  {"ls" + strings.Repeat(">a", 100_001), "over 100,000 commands or paths"},
		"NUL":           {"ls\x00; rm x", "NUL byte"},
	} {
		if _, err := shell.Analyze(programs(t), shell.Script{Text: c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestLargeHonestInputIsAccepted(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"commands":      strings.Repeat("grep -c x /var/log/a | sort\n", 4000),
		"functions":     strings.Repeat("f() { ls; }; f\n", 2000),
		"chain":         strings.Repeat("ls && ", 20000) + "ls",
		"sum":           "echo $((" + strings.Repeat("1+", 20000) + "1))",
		"brackets":      "cat <<'E'\n" + strings.Repeat("((({{{[[[\n", 100000) + "E",
		"quoted word":   "echo " + shell.Quote(strings.Repeat("it's ", 20000)),
		"substitutions": nest(`echo "$(`, "ls", `)"`, 60),
		"wrappers":      strings.Repeat("sudo ", 60) + "ls",
		"loops":         nest("for x in a b; do ", "ls $x", "; done", 20),
		"braces":        "echo " + strings.Repeat("{a,b}", 100) + " {1..999999999}",
	} {
		if facts, err := shell.Analyze(programs(t), shell.Script{Text: text}); err != nil || changes(facts) != "" {
			t.Errorf("%s: not a read: %v", name, err)
		}
	}
}

func TestSyntaxErrorsGiveTheirPlace(t *testing.T) {
	t.Parallel()
	_, err := shell.Analyze(programs(t), shell.Script{Text: "ls\necho 'a"})
	if got, ok := errors.AsType[*shell.SyntaxError](err); !ok || got.Line != 2 || got.Column != 6 || got.Offset != 8 {
		t.Errorf("got %#v", err)
	}
}
