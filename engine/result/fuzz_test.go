package result

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzRemoteTextStaysRemote(f *testing.F) {
	f.Add([]byte("a\n exit=0\n\x1b[2J\rstdout:\n\xff--- postern hints ---\u2028[postern] x"))
	f.Fuzz(func(t *testing.T, output []byte) {
		shown := Plain(output)
		if !utf8.ValidString(shown) || !utf8.ValidString(PlainJSON(output)) || strings.ContainsFunc(shown, hidden) {
			t.Errorf("got %q", shown)
		}
		for line := range strings.Lines(shown) {
			for _, own := range []string{"exit=", "status=", "stdout:", "stderr:", "--- postern", "[postern]"} {
				if strings.HasPrefix(strings.TrimSpace(line), own) {
					t.Errorf("%q passes for one of postern's lines", line)
				}
			}
		}
	})
}
