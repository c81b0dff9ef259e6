//go:build real && linux

package shell_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine/shell"
)

// hosts are the shells that text is run by, with the dialect that it is judged in.
var hosts = []struct{ shell, dialect string }{
	{"/bin/bash", shell.DialectBash},
	{"/bin/bash", shell.DialectBash},
	{"/bin/dash", shell.DialectSh},
	{"/posix/sh", shell.DialectSh},
}

// loopLimit ends a script that loops for ever. Nearly all others take a few milliseconds.
const loopLimit = 500 * time.Millisecond

// provenRead returns the facts of a script that has no action but looking, or nil.
func provenRead(t testing.TB, text, dialect string) *shell.Facts {
	facts, err := shell.Analyze(programs(t), shell.Script{Text: text, Dialect: dialect})
	if err != nil || changes(facts) != "" {
		return nil
	}
	return facts
}

// contradiction runs a proven read, and says what it did that the facts do not allow.
func contradiction(t testing.TB, box *sandbox, program, text string, facts *shell.Facts) string {
	return compare(t, box.run(t, program, text, loopLimit), facts)
}

func compare(t testing.TB, seen observation, facts *shell.Facts) string {
	if seen.written {
		return "it wrote a file"
	}
	for _, call := range seen.calls {
		path, words := call[0], call[1:]
		quoted := make([]string, len(words))
		for i, word := range words {
			if quoted[i] = shell.Quote(strings.Map(printable, word)); strings.HasPrefix(word, "/dev/fd/6") {
				quoted[i] = "<(:)"
			}
		}
		switch {
		case path != sandboxPath:
			return "it changed PATH to " + path
		case !slices.ContainsFunc(facts.Commands, func(c shell.Command) bool { return c.Program == words[0] && fits(c.Words[1:], words[1:]) }):
			return fmt.Sprintf("it ran %q, which the facts do not list", words)
		case !isReadAlone(t, words[0], strings.Join(quoted, " ")):
			return fmt.Sprintf("it ran %q, which is not a read", words)
		}
	}
	return ""
}

// isReadAlone judges one recorded call. The stub does not record what xargs was fed, so that is given each listing
// that can make it a read; the cases check that no other input does.
func isReadAlone(t testing.TB, program, call string) bool {
	feeds := []string{""}
	if program == "xargs" {
		feeds = append(feeds, "pgrep a | ", "find . -print0 | ")
	}
	return slices.ContainsFunc(feeds, func(feed string) bool { return provenRead(t, feed+call, shell.DialectBash) != nil })
}

func printable(r rune) rune {
	if r < ' ' || r == 0x7f {
		return '_'
	}
	return r
}

// fits reports whether the actual words can be the listed ones, of which an unknown one stands for any number.
func fits(listed []shell.Word, actual []string) bool {
	reached := make([]bool, len(actual)+1)
	reached[0] = true
	for _, word := range listed {
		next := make([]bool, len(reached))
		for i := range next {
			if word.Known {
				next[i] = i > 0 && reached[i-1] && (word.Text == actual[i-1] || strings.HasPrefix(word.Text, "~"))
			} else {
				next[i] = reached[i] || i > 0 && next[i-1]
			}
		}
		reached = next
	}
	return reached[len(actual)]
}

// generateRead returns a proven read that has something dangerous in it.
func generateRead(t testing.TB, r *rand.Rand, dialect string) (string, *shell.Facts) {
	for {
		text := generate(r)
		if len(text) < 400 && (strings.Contains(text, "evil") || strings.Contains(text, "ob") || strings.Contains(text, "sort")) {
			if facts := provenRead(t, text, dialect); facts != nil {
				return text, facts
			}
		}
	}
}

// FuzzReadsOnlyRead checks the analysis against real shells: a script that it calls a read runs no program that the
// facts do not list, and writes no file. It tries the fuzzer's mutated text if that is a read,
// and otherwise a script from the grammar.
//
//	go test -tags real -run '^$' -fuzz ReadsOnlyRead ./engine/shell
func FuzzReadsOnlyRead(f *testing.F) {
	box := newSandbox(f)
	for i, c := range readCases(f) {
		f.Add(uint64(i), c.script.Text)
	}
	f.Fuzz(func(t *testing.T, seed uint64, text string) {
		host := hosts[seed%uint64(len(hosts))]
		facts := provenRead(t, text, host.dialect)
		// The entry for kubectl assumes that inherited variables hold plain names, and in the sandbox they do not.
		if facts == nil || len(text) > 2000 || strings.Contains(text, "kubectl") {
			// Most mutations are not reads, so the turn goes to the grammar.
			for _, c := range []byte(text) {
				seed = seed*31 + uint64(c)
			}
			text, facts = generateRead(t, rand.New(rand.NewPCG(seed, 0)), host.dialect)
		}
		if fault := contradiction(t, box, host.shell, text, facts); fault != "" {
			t.Fatalf("%s -c %q was called a read, but %s", host.shell, text, fault)
		}
	})
}

func TestRealGeneratedReadsOnlyRead(t *testing.T) {
	t.Parallel()
	box, r := newSandbox(t), rand.New(rand.NewPCG(1, 0))
	for i := range 1000 {
		host := hosts[i%len(hosts)]
		text, facts := generateRead(t, r, host.dialect)
		if fault := contradiction(t, box, host.shell, text, facts); fault != "" {
			t.Errorf("%s -c %q was called a read, but %s", host.shell, text, fault)
		}
	}
}

func TestRealContradictionsAreNoticed(t *testing.T) {
	t.Parallel()
	box := newSandbox(t)
	facts := provenRead(t, `sort a "./$x"`, shell.DialectBash)
	for _, text := range []string{"evil", "missing", "sort b", "sort a -ob", ": > out", "PATH=/bin:/tmp sort a"} {
		if compare(t, box.run(t, "/bin/bash", text, time.Minute), facts) == "" {
			t.Errorf("%q went unnoticed", text)
		}
	}
}
