package edit

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestReplaceOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ content, old, replacement, want string }{
		{"a\x00\xff b", "b", "$1&\\", "a\x00\xff $1&\\"},
		{"\ufeffa\r\nb\r\nc", "a\nb", "x\ny\nz", "\ufeffx\r\ny\r\nz\r\nc"},
		{"a\r\nb\r\n", "a", "x\ny", "x\r\ny\r\nb\r\n"},
		{"a\r\nb", "b", "x\ny", "a\r\nx\r\ny"},
		{"a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"},
		{"a\r\nb\r\n", "a\r\n", "x\n", "x\nb\r\n"},
		{"a\r\nb\nc\r\n", "b", "x\ny", "a\r\nx\ny\nc\r\n"},
		{"aaa", "aa", "b", "matches 2 times (lines 1, 1)"},
		{"a\nb\na\r\nb", "a\nb", "c", "matches 2 times (lines 1, 3)"},
		{strings.Repeat("a\n", 99), "a", "b", "more than 8 times"},
		{"x\n\tport  80\n", "    port 80", "y", "line 2 has it with other spaces"},
		{"a\r\nb\nc", "a\nb\nc", "y", "line endings"},
		{"a\r\nb", `a\r` + "\nb", "y", "carriage return"},
		{"a\x00b\x00", "ab", "y", "binary or UTF-16"},
		{"caf\xe9", "café", "y", "not UTF-8"},
		{"port 81", "port 80", "port 81", "made already"},
		{"", "a", "b", "copy the text exactly"},
	} {
		got, _, err := replaceOnce([]byte(c.content), c.old, c.replacement)
		if err == nil && string(got) != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q to %q in %q: got %q, %v; want %q", c.old, c.replacement, c.content, got, err, c.want)
		}
	}
}

// patch applies a unified diff, checking its line numbers and context.
func patch(before, unified string) (string, error) {
	const unended = "\n\\ No newline at end of file\n"
	lines, next, header := strings.SplitAfter(before, "\n"), 0, 2
	var after strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(unified, unended, "\x00\n")) {
		switch text := strings.Replace(line[1:], "\x00\n", "", 1); {
		case header > 0:
			header--
		case line[0] == '@':
			var from int
			_, _ = fmt.Sscanf(line, "@@ -%d", &from)
			for ; next < from-1; next++ {
				after.WriteString(lines[next])
			}
		case line[0] == '+':
			after.WriteString(text)
		case lines[next] != text:
			return "", fmt.Errorf("line %d is %q, not %q", next+1, lines[next], text)
		default:
			if next++; line[0] == ' ' {
				after.WriteString(text)
			}
		}
	}
	return after.String() + strings.Join(lines[next:], ""), nil
}

func TestTheDiffAndTheOrderEachGiveTheNewFile(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	text := func(pieces int) (s string) {
		for range random.IntN(pieces) {
			s += []string{"a", "b\n", "\n", "\r\n", fmt.Sprint(random.IntN(99), "\n")}[random.IntN(5)]
		}
		return s
	}
	for i := range 3000 {
		head, middle, tail := text(20), text(20), text(20)
		if i%100 == 0 {
			head += strings.Repeat("padding\n", worthSparing/8)
		}
		before, after := head+text(3)+middle+text(3)+tail, head+text(3)+middle+text(3)+tail
		r := revision{before: version{content: []byte(before)}, after: version{content: []byte(after)}}
		unified, _ := r.unified("f")
		if got, err := patch(before, string(unified)); got != after {
			t.Fatalf("%q to %q: %v\n%s", before, after, err, unified)
		}
		o := Change{}.orderFor(r)
		if before[:o.head]+string(o.content)+before[len(before)-o.tail:] != after || len(o.content) > worthSparing {
			t.Fatalf("%q to %q: %+v", before, after, o)
		}
	}
}

func FuzzTheDiffGivesTheNewFile(f *testing.F) {
	f.Add("a\nb\r\nc", "a\nc\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		if strings.Contains(before+after, "\x00") {
			return
		}
		unified, _ := revision{before: version{content: []byte(before)}, after: version{content: []byte(after)}}.unified("f")
		if got, err := patch(before, string(unified)); got != after {
			t.Errorf("%v\n%s", err, unified)
		}
	})
}

func TestOnlyTheChangedPartOfALargeFileIsCompared(t *testing.T) {
	t.Parallel()
	half := bytes.Repeat([]byte("x\n"), mostDiffLines)
	with := func(middle string) version { return version{content: bytes.Join([][]byte{half, half}, []byte(middle))} }
	got, _ := revision{before: with("a\n"), after: with("b\n")}.unified("f")
	if want := "--- f\n+++ f\n@@ -199998,7 +199998,7 @@\n x\n x\n x\n-a\n+b\n x\n x\n x\n"; string(got) != want {
		t.Errorf("got\n%.500s", got)
	}
	if got, whyNot := (revision{before: with("a\n")}).unified("f"); got != nil || whyNot == "" {
		t.Errorf("got %d bytes of diff", len(got))
	}
}
