package review_test

import (
	"testing"

	"postern/engine/review"
)

func FuzzDurationsComeBack(f *testing.F) {
	for _, seed := range []string{"1.5d", "1h30m", "nand", "-1e300d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if length, err := review.ParseDuration(text); err == nil {
			if again, err := review.ParseDuration(length.String()); err != nil || again != length || length <= 0 {
				t.Errorf("%v came back as %v, %v", length, again, err)
			}
		}
	})
}
