package testagent

import (
	"strings"
	"testing"
)

// Expect wants each phrase in a text. A phrase that starts with ! must be absent.
func Expect(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if wanted, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, wanted) == absent {
			t.Errorf("want %q in:\n%s", phrase, text)
			return
		}
	}
}
