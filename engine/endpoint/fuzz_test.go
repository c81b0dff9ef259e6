package endpoint

import (
	"strings"
	"testing"
)

func FuzzAnEndpointHasOneSpelling(f *testing.F) {
	for _, seed := range []string{"8080", "https://Example.org:443/a%20b?c=d#e", "[::ffff:127.0.0.1]:22", ":80/up"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (Endpoint, error){Parse, ParseURL} {
			e, err := parse(text)
			if err != nil || len(e.String()) > longest/2 {
				continue
			}
			if again, err := Parse(e.String()); err != nil || again != e || strings.ContainsFunc(e.String(), func(r rune) bool { return r <= ' ' || r > '~' }) {
				t.Errorf("%#v came back as %#v, %v", e, again, err)
			}
		}
	})
}
