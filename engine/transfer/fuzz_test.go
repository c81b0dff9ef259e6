package transfer

import (
	"bufio"
	"path"
	"strings"
	"testing"
)

func FuzzAListingStaysInsideItsTree(f *testing.F) {
	f.Add("cksum\n41ed 0 1 1:1 v/.//\n41ed 0 1 1:2 v/./d//\n81a4 5 1 1:3 v/./d/f//\na1ff 0 1 1:4 v/./l//\nend 0//\n12 5 ./d/f\n//\n")
	f.Fuzz(func(t *testing.T, said string) {
		from := bufio.NewReader(strings.NewReader(said))
		l, err := readListing(from)
		if err != nil {
			return
		}
		_ = l.readSums(from)
		folders, seen := map[string]bool{"/": l.entries[0].mode.IsDir()}, map[string]bool{}
		for _, e := range l.entries[1:] {
			if e.name != path.Clean(e.name) || !folders[path.Dir(e.name)] || seen[e.name] || e.name == "/" || e.size < 0 {
				t.Fatalf("accepted %q", e.name)
			}
			folders[e.name], seen[e.name] = e.mode.IsDir(), true
		}
	})
}
