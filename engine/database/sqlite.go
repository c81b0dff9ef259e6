package database

import (
	"regexp"
	"strings"
	"sync"

	"postern/engine/shell"
)

// endsStatement finds the lines that the sqlite3 shell might take for a semicolon.
var endsStatement = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\n([ \t\v\f\r]*(?:/|go\b))`) })

// forSQLiteShell writes a statement that passed the fence so that the shell, which reads its input by lines, hands it
// to SQLite whole. The shell looks for its own commands only between statements, so the text starts with its first
// word, ends with its last, and has no line that ends it early.
func forSQLiteShell(sql string) string {
	var text strings.Builder
	from, end := 0, 0
	add := func(part string, counts bool) {
		if counts || end > 0 {
			text.WriteString(part)
		}
		if counts {
			end = text.Len()
		}
	}
	for _, inert := range append(fences()["sqlite"].inert.FindAllStringIndex(sql, -1), []int{len(sql), len(sql)}) {
		plain, enclosed := endsStatement().ReplaceAllString(sql[from:inert[0]], "\n/**/$1"), sql[inert[0]:inert[1]]
		words := strings.TrimRight(plain, "; \t\n\f\r")
		add(words, words != "")
		add(plain[len(words):], false)
		add(enclosed, enclosed != "" && enclosed[0] != '-' && enclosed[0] != '/')
		from = inert[1]
	}
	// The shell drops one carriage return from the end of a line, even inside a string.
	return strings.ReplaceAll(strings.TrimLeft(text.String()[:end], " \t\n\f\r"), "\r\n", "\r\r\n")
}

// oneLine writes text for the host's read and printf %b, which need no process and then depend on no locale. As read
// takes a byte at a time, an empty line comes before a long one, and leaves it to cat.
func oneLine(text string) string {
	line := shell.Escape(text)
	if len(line) > 2<<10 {
		return "\n" + line
	}
	return line + "\n"
}

// lookAhead is how many rows past the page are printed to be counted, at most, before a count query takes over.
const lookAhead = 5000

var countedAsPrinted = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\s*(pragma|explain)\b|\b(group|distinct|union|intersect|except|over|random|randomblob)\b|[?:@$]`)
})

// countsCheaply reports whether a second run, which prints nothing, is the quicker way to count many rows. It is not
// if the statement does most of its work before its first row, can be no view (as with a parameter), or picks its rows by chance.
func countsCheaply(sql string) bool {
	return !countedAsPrinted().MatchString(fences()["sqlite"].inert.ReplaceAllString(sql, " "))
}
