package shell_test

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"postern/engine/shell"
)

// awkwardWords can do no harm even if they are not quoted, since the shell that reads them has no PATH.
func awkwardWords() []string {
	words := []string{"", "if", "elif", "time", "{", "a=b", "-a=b", "~", "~root", "a:~", "%1", "é", "\xff", "a\r\n", "{a,b}", "\x01\x7f"}
	pieces := []string{"a", "-", "'", `"`, `\`, "$x", "$(x)", "`x`", " ", "\n", "\t", "*", "?", "[a]", "#", ";", "!", "=", "~", "{", ",", "}", "é"}
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var word strings.Builder
		for range 1 + r.IntN(6) {
			word.WriteString(pieces[r.IntN(len(pieces))])
		}
		words = append(words, word.String())
	}
	return words
}

func TestQuotedWordsComeBackFromRealShells(t *testing.T) {
	t.Parallel()
	words := awkwardWords()
	script := `printf '%s\0'`
	for _, word := range words {
		script += " " + shell.Quote(word)
	}
	for _, name := range []string{"bash", "dash"} {
		t.Run(name, func(t *testing.T) {
			program, err := exec.LookPath(name)
			if err != nil {
				t.Skip(err)
			}
			cmd := exec.Command(program, "-c", script)
			cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/nonexistent"}
			output, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
			if len(got) != len(words) {
				t.Fatalf("got %d words, want %d", len(got), len(words))
			}
			for i, word := range words {
				if got[i] != word {
					t.Errorf("%q came back as %q", word, got[i])
				}
			}
		})
	}
}

func TestQuotedWordsAreKnownToTheAnalysis(t *testing.T) {
	t.Parallel()
	for _, word := range awkwardWords() {
		if strings.Contains(word, "\x01") || !utf8.ValidString(word) {
			continue
		}
		for _, dialect := range []string{shell.DialectBash, shell.DialectSh} {
			facts := analyze(t, shell.Script{Text: "ls " + shell.Quote(word), Dialect: dialect})
			if !slices.Equal(facts.Simple, []string{"ls", word}) || changes(facts) != "" {
				t.Errorf("%s: %q is read as %q, with %q", dialect, word, facts.Simple, changes(facts))
			}
		}
	}
}

func TestAppendArgs(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"grep -c":               "grep -c 'a b' -x",
		"cd /srv && ls\n":       "cd /srv && ls 'a b' -x",
		"ls | grep 2>&1":        "ls | grep 2>&1 'a b' -x",
		"":                      "",
		"ls;":                   "",
		"ls &":                  "",
		"ls |":                  "",
		"ls # note":             "",
		"ls >":                  "",
		"x=1":                   "",
		`ls \`:                  "",
		"echo '":                "",
		"{ ls; }":               "",
		"cat <<E\nE":            "",
		"for x in a; do ls; do": "",
	} {
		got, err := shell.AppendArgs(command, []string{"a b", "-x"})
		if got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v; want %q", command, got, err, want)
		}
	}
}

func FuzzAQuotedWordIsOneKnownWord(f *testing.F) {
	for _, seed := range []string{"it's", "~/$(a) *", "a=b", "if", "\\\n", "{a,b}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		facts, err := shell.Analyze(programs(t), shell.Script{Text: "echo " + shell.Quote(word)})
		if err != nil {
			return
		}
		if words := facts.Commands[0].Words; changes(facts) == "" && (len(words) != 2 || !words[1].Known || words[1].Text != word) {
			t.Errorf("got %+v", words)
		}
	})
}
