package edit

import (
	"bytes"
	"strings"
	"testing"
)

func TestCommonEndsMeetAChangeAnywhere(t *testing.T) {
	t.Parallel()
	before := bytes.Repeat([]byte("a"), 3000)
	for place := range before {
		after := bytes.Clone(before)
		after[place] = 'b'
		if head, tail := commonEnds(before, after); head != place || tail != len(before)-place-1 {
			t.Fatalf("a change at %d: head %d, tail %d", place, head, tail)
		}
		if head, tail := commonEnds(before, before[:place]); head != place || tail != 0 {
			t.Fatalf("a cut at %d: head %d, tail %d", place, head, tail)
		}
	}
}

func TestAFetchedFileMayDifferFromItsAnnouncedSize(t *testing.T) {
	t.Parallel()
	for _, size := range []string{"0", "7", "9000"} {
		f, err := readFetched(strings.NewReader("/a\nb\x00644 600 3 " + size + "\noldcurrent"))
		if err != nil || f.path != "/a\nb" || string(f.previous.content) != "old" || string(f.current.content) != "current" {
			t.Errorf("size %s: %q, %v", size, f, err)
		}
	}
}

func TestAMalformedFetchIsRefused(t *testing.T) {
	t.Parallel()
	for _, output := range []string{
		"", "/f\x00644 same 0 1", "/f\x00644 same\n", "/f\x00644 same 4 0\nold", "/f\x00644 same 0 4000000000\n",
		strings.Repeat("/", 2*mostHeader) + "\x00644 same 0 0\n", "/f\x00644 same 0 0\n" + strings.Repeat("x", largestFile+1),
	} {
		if _, err := readFetched(strings.NewReader(output)); err == nil {
			t.Errorf("%.40q was accepted", output)
		}
	}
}
