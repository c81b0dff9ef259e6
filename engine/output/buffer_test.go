package output

import (
	"io"
	"strings"
	"testing"
)

func TestHeadAndTailKeepTheirEndsHoweverWritesAreSplit(t *testing.T) {
	for _, c := range []struct {
		writes, head, tail string
		overflows          bool
	}{
		{"", "", "", false},
		{"ab cd", "abcd", "abcd", false},
		{"abc de", "abcd", "bcde", true},
		{"abcdefghij k", "abcd", "hijk", true},
	} {
		told := false
		head, tail := &Head{Limit: 4, OnFull: func() { told = true }}, &Tail{Limit: 4}
		for piece := range strings.SplitSeq(c.writes, " ") {
			if _, err := io.WriteString(io.MultiWriter(head, tail), piece); err != nil {
				t.Fatal(err)
			}
		}
		size := int64(len(strings.ReplaceAll(c.writes, " ", "")))
		if head.String() != c.head || head.Overflowed() != c.overflows || told != c.overflows || tail.String() != c.tail || tail.Size() != size {
			t.Errorf("%q: got %q (overflowed %t, told %t) and %q of %d", c.writes, head, head.Overflowed(), told, tail, tail.Size())
		}
	}
}
