package shell

import (
	"embed"
	"strings"
)

// Compact drops comment lines, blank lines and indentation from one of postern's own scripts, since shells read
// a request byte by byte. It must not see a caller's text.
func Compact(script string) string {
	var kept strings.Builder
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// Scripts joins the embedded scripts host/NAME.sh, compacted.
func Scripts(files embed.FS, names ...string) string {
	var joined strings.Builder
	for _, name := range names {
		text, err := files.ReadFile("host/" + name + ".sh")
		if err != nil {
			panic(err) // the names are constants
		}
		joined.WriteString(Compact(string(text)))
	}
	return joined.String()
}
