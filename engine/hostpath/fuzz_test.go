package hostpath

import "testing"

func FuzzACleanPathIsShownAndReadBack(f *testing.F) {
	for _, seed := range []string{"~/a/../b", `$'caf\xe9\n'`, "./~x", " a", "-rf", "~app//x/."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		clean, err := Clean(written)
		if err != nil || len(clean) > longest {
			return
		}
		if again, err := Clean(Show(clean)); err != nil || again != clean || Word(clean)[0] == '-' {
			t.Errorf("%q came back as %q, %v; its word is %s", clean, again, err, Word(clean))
		}
	})
}
