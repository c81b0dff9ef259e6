package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Foreground returns a script up to the "&" that ends one of its outermost statements, and all of it if there is no
// such "&". It fails for a script with several, which runs things side by side.
func Foreground(text string) (string, bool) {
	file, err := parse(text, DialectBash)
	if err != nil {
		return "", false
	}
	inBackground := func(stmt *syntax.Stmt) bool { return stmt.Background }
	i := slices.IndexFunc(file.Stmts, inBackground)
	if i < 0 {
		return text, true
	}
	start := strings.TrimRight(text[:offset(file.Stmts[i].Semicolon)], " \t")
	_, err = parse(start, DialectBash) // a here-document's text follows the "&"
	return start, err == nil && !slices.ContainsFunc(file.Stmts[i+1:], inBackground)
}
