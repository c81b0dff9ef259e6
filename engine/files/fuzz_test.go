package files

import (
	"strings"
	"testing"
)

func FuzzAListedNameStaysOnItsLine(f *testing.F) {
	f.Add("./a//nb\n./l\n//0 2\n\x00-rw-r--r--/5/1/0/root/0/root/./a\nb//\nlrwxrwxrwx/1/1/7/UNKNOWN/0/x/./l//\n\x00./l\x00t\n\x00")
	f.Fuzz(func(t *testing.T, said string) {
		found, _, _ := parseListing(said, "/srv")
		for _, entry := range found.Entries {
			if line := entry.line(entry.Path); strings.Count(line, "\n") != 1 {
				t.Errorf("got %q", line)
			}
		}
	})
}
