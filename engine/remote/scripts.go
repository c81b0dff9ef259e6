package remote

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"postern/engine/shell"
)

//go:embed host/*.sh host/*.pl
var hostFiles embed.FS

// bootstrap is all that the account's login shell ever parses, and means the
// same to sh, fish and tcsh. It runs the first line that starts with "postern".
const bootstrap = `exec /bin/sh -c 'until [ "$p_a" = postern ]; do read -r p_a p_b || exit; done; eval "$p_b"'`

// firstLine wraps code for the bootstrap. The empty lines are for an rc file
// that reads stdin.
func firstLine(code string) string {
	return strings.Repeat("\n", 16) + "postern " + posix.line(code)
}

// hostScripts holds each host/NAME.sh, and NAME.pl under that name, without comments or
// indentation, since shells read a line byte by byte.
var hostScripts = sync.OnceValue(func() map[string]string {
	scripts := map[string]string{}
	entries, _ := hostFiles.ReadDir("host") // embedded, so it cannot fail
	for _, entry := range entries {
		text, _ := hostFiles.ReadFile("host/" + entry.Name())
		scripts[strings.TrimSuffix(entry.Name(), ".sh")] = shell.Compact(string(text))
	}
	return scripts
})

func script(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString(hostScripts()[name])
	}
	return text.String()
}

// assign is a line that sets variables, given as names and values in turn.
func assign(pairs ...string) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		text.WriteString(pairs[i] + "=" + shell.Quote(pairs[i+1]) + " ")
	}
	return text.String() + "\n"
}

// flag is a truth value as the scripts take it.
func flag(set bool) string {
	if set {
		return "1"
	}
	return ""
}

// dialect is the name of the shell that runs a script.
type dialect string

const (
	bash  dialect = shell.DialectBash
	posix dialect = shell.DialectSh
)

// builtin goes before a builtin's name, to get past aliases and functions.
func (d dialect) builtin() string {
	if d == bash {
		return `\builtin `
	}
	return `\command `
}

// adapt rewrites our own code, which is written for bash. It must not see a
// caller's text. sh lets no function hide eval, and `command eval` would survive
// errors that end a script.
func (d dialect) adapt(code string) string {
	if d == bash {
		return code
	}
	code = strings.ReplaceAll(code, readBlock(blockSize), "")
	return strings.ReplaceAll(strings.ReplaceAll(code, `\builtin eval`, `\eval`), `\builtin `, d.builtin())
}

// driver joins scripts into the single line that a shell gets with -c.
func (d dialect) driver(names ...string) string {
	return strings.TrimSpace(strings.ReplaceAll(d.adapt(script(names...)), "\n", " "))
}

// line is one line of ASCII that runs code. `read` delivers that unharmed in
// any shell and locale, and through a terminal.
func (d dialect) line(code string) string {
	switch {
	case !strings.ContainsFunc(code, func(r rune) bool { return r < ' ' || r > '~' }):
		return code + "\n"
	case d == bash:
		return `\builtin printf -v __postern %b '` + escape(code) + `'; \builtin eval "$__postern"` + "\n"
	default:
		return `\eval "$(\command printf %b '` + escape(code) + `')"` + "\n"
	}
}

// longLine is the size from which starting dd beats reading byte by byte.
const longLine = 8 << 10

// frame is line, except that long code follows the line as it is. The braces
// make code that was cut short a syntax error.
func (d dialect) frame(code string) string {
	if len(code) < longLine {
		return d.line(code)
	}
	code = "{ " + code + "\n}"
	return fmt.Sprintf(d.adapt(`\builtin eval "$(\command dd iflag=fullblock bs=%[1]d count=1 2>/dev/null || \command dd bs=1 count=%[1]d 2>/dev/null)"`),
		len(code)) + "\n" + code
}

// blockSize is the size of a request's first line in host/shared.sh.
const blockSize = 1024

// readBlock goes before a plain read, which serves a bash that is too old for it.
func readBlock(size int) string {
	return `IFS= \builtin read -r -N ` + strconv.Itoa(size) + ` __postern 2>/dev/null || `
}

// block gives a frame the first line that a shared bash expects: its own, padded,
// or else one that reads its own.
func block(frame string) string {
	first, rest, _ := strings.Cut(frame, "\n")
	if len(first) >= blockSize {
		first, rest = `{ `+readBlock(len(first)+1)+`IFS= \builtin read -r __postern; } || \builtin exit 255; \builtin eval "$__postern"`, frame
	}
	return first + strings.Repeat(" ", blockSize-1-len(first)) + "\n" + rest
}

// escape writes any bytes for printf's %b, inside single quotes.
func escape(text string) string {
	escaped := make([]byte, 0, len(text)+len(text)/4)
	for _, c := range []byte(text) {
		switch {
		case c == '\n':
			escaped = append(escaped, `\n`...)
		case c == '\\':
			escaped = append(escaped, `\\`...)
		case c < ' ' || c > '~' || c == '\'':
			escaped = append(escaped, '\\', '0', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
