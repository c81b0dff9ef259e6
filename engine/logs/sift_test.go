package logs

import (
	"cmp"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// search pages back through a file with the host's script, whose windows are shrunk so that a small file has many edges.
func search(t *testing.T, shell, log, grep, prelude string) (found []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.log")
	if err := os.WriteFile(path, []byte(log), 0o600); err != nil {
		t.Fatal(err)
	}
	const sizes = "l_block=4096 l_width=16384 l_widest=8388608"
	p, err := Query{Kind: File, Target: path, Grep: grep, Lines: 25}.check(nil)
	if err != nil {
		t.Fatal(err)
	}
	r := &reader{plan: p, room: 4000, searchSeconds: 3600}
	for more := true; more; {
		command, _ := r.command(File, path, false)
		before, after, ok := strings.Cut(command.Script, sizes)
		said, err := exec.Command(shell, "-c", prelude+before+"l_block=16 l_width=64 l_widest=4096"+after).Output()
		s, err2 := parseScan(said, File, true)
		if err = cmp.Or(err, err2); !ok || err != nil || s.changed || s.gone {
			t.Fatalf("%v, %v:\n%s", ok, err, said)
		}
		page := r.fill(s, File)
		for _, line := range page.lines {
			found = append(found, string(line))
		}
		r.from.at, more = page.last, page.more
	}
	slices.Reverse(found)
	return found
}

func TestASearchFindsEachMatchOnceWhereverTheEdgesFall(t *testing.T) {
	t.Parallel()
	const (
		noOffsets = `grep() { [ "$1" != -abE ] || return 2; command grep "$@"; }; `
		coloured  = `grep() { command grep --color=always "$@"; }; `
		dying     = `grep() { [ "$1" = -abE ] || { command grep "$@"; return; }; head -c 99 | command grep "$@"; return 2; }; `
	)
	for seed, c := range []struct{ shell, grep, prelude string }{
		{"sh", "needle", ""},
		{"bash", "needle", ""},
		{"sh", `^\d+ needle`, ""},
		{"bash", `needle.*\d$|^x`, ""}, // only a line that was cut starts with an x
		{"sh", `\x1aneedle`, ""},
		{"sh", "needle", noOffsets},
		{"sh", "needle", dying},
		{"bash", "needle", coloured},
	} {
		t.Run(c.grep, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			p, _ := parsePattern(c.grep)
			var log strings.Builder
			var want []string
			for n := range 1200 {
				word := "hay"
				if n == 0 || n/30 == 20 || n%194 == 96 || random.IntN(40) == 0 {
					word = []string{"needle", "needle", "\x00needle"}[random.IntN(3)]
				}
				number := strconv.Itoa(n)
				line := number + " " + word + strings.Repeat("x", random.IntN([]int{20, 20, 20, 90}[n%4]+n%97/96*1500)) + number
				if shown := strings.ReplaceAll(line, "\x00", shownNUL); p.matches([]byte(shown)) {
					want = append(want, shown+"\n")
				}
				log.WriteString(strings.Repeat("\x00", n%7/6*3) + line + "\n")
			}
			if got := search(t, c.shell, log.String(), c.grep, c.prelude); !slices.Equal(got, want) || len(want) < 10 {
				t.Errorf("got %d lines, want %d:\n%.12q\n%.12q", len(got), len(want), got, want)
			}
		})
	}
}

func TestAMatchThatEndsAtAnEdgeIsFoundOnce(t *testing.T) {
	t.Parallel()
	for first := 60; first < 66; first++ {
		want := []string{"a\n", "a" + strings.Repeat("-", first-2) + "\n", "ab\n"}
		if got := search(t, "sh", strings.Join(want, "")+strings.Repeat("other\n", 40), "a", ""); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	}
}

// The first tr does what logrotate might at that moment.
func TestARotationDuringAReadIsNoticed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		meanwhile string
		lines     int
		changed   bool
	}{
		{"echo more >>a.log", 5, false},
		{"echo more >>a.log; echo more >>a.log.1", 500, false},
		{"mv a.log a.log.1; seq 99 >a.log", 5, true},
		{"cp a.log new; mv new a.log.1", 500, true},
		{"mv a.log.1 a.log.2", 500, true},
	} {
		folder := t.TempDir()
		p, _ := Query{Kind: File, Target: folder + "/a.log", Lines: c.lines}.check(nil)
		command, _ := (&reader{plan: p, room: 4000}).command(File, p.Target, false)
		run := exec.Command("sh", "-c", `seq 99 >a.log; seq 99 >a.log.1
			tr() { command tr "$@"; [ -e done ] || { : >done; `+c.meanwhile+"; }; }\n"+command.Script)
		run.Dir = folder
		said, err := run.Output()
		if s, err2 := parseScan(said, File, true); cmp.Or(err, err2) != nil || s.changed != c.changed {
			t.Errorf("%s: %v, %v:\n%s", c.meanwhile, err, err2, said)
		}
	}
}
