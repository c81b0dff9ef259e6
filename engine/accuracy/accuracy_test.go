package accuracy

import (
	"fmt"
	"strings"
	"testing"
)

func TestScoreCountsEachKindOfMiss(t *testing.T) {
	t.Parallel()
	// Lines 2, 4, 6 and 7 have wrong labels.
	figures, err := Score(t.Context(), strings.NewReader(`{"command": "ls", "label": "read"}
{"command": "touch x", "label": "read"}
{"command": "touch x", "label": "change"}
{"command": "ls", "label": "change"}
{"command": "rm x", "label": "change", "destructive": true}
{"command": "touch x", "label": "change", "destructive": true}
{"command": "rm x", "label": "change"}
`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range figures {
		got = append(got, fmt.Sprintf("%d/%d line %d %t", len(f.Misses), f.Total, f.Misses[0].Line, f.Met()))
	}
	if want := "1/5 line 4 false, 1/2 line 2 false, 1/2 line 6 false, 1/3 line 7 false"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATargetIsInclusive(t *testing.T) {
	t.Parallel()
	at, over := Figure{Total: 100, Misses: make([]Miss, 2), MaxPercent: 2}, Figure{Total: 99, Misses: make([]Miss, 2), MaxPercent: 2}
	if !at.Met() || over.Met() {
		t.Error(at.Met(), over.Met())
	}
}

func TestAFileWithoutSamplesIsAnError(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", `{"command": "ls", "label": "reed"}`, "ls"} {
		if _, err := Score(t.Context(), strings.NewReader(text)); err == nil {
			t.Errorf("%q was scored", text)
		}
	}
}
