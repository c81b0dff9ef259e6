package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Foreground returns a script up to the "&" that ends one of its outermost statements, or without the one in
// "(command &)", or all of it if it has none. It fails for a script with several, which runs things side by side.
func Foreground(text string) (string, bool) {
	file, err := parse(text, DialectBash)
	if err != nil {
		return "", false
	}
	var background []*syntax.Stmt
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok && stmt.Background {
			background = append(background, stmt)
		}
		return true
	})
	if len(background) != 1 {
		return text, len(background) == 0
	}
	at := offset(background[0].Semicolon)
	kept, after := strings.TrimRight(text[:at], " \t"), strings.TrimLeft(text[at+1:], " \t")
	if !slices.Contains(file.Stmts, background[0]) && strings.HasPrefix(after, ")") {
		kept += after
	}
	_, err = parse(kept, DialectBash) // what was cut off may have closed a block or a here-document
	return kept, err == nil
}
