package remote

import (
	"embed"
	"fmt"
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

// assign is a statement that sets variables, given as names and values in turn.
func assign(pairs ...string) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		text.WriteString(pairs[i] + "=" + shell.Quote(pairs[i+1]) + " ")
	}
	return text.String() + "; "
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
	return strings.ReplaceAll(strings.ReplaceAll(code, `\builtin eval`, `\eval`), `\builtin `, d.builtin())
}

// oneLine joins scripts that need no line's end.
func oneLine(names ...string) string { return strings.ReplaceAll(script(names...), "\n", " ") }

// driver is scripts as the single line that a login shell runs.
func (d dialect) driver(names ...string) string { return strings.TrimSpace(d.adapt(oneLine(names...))) }

// line is one line of ASCII that runs code. `read` delivers that unharmed in
// any shell and locale, and through a terminal.
func (d dialect) line(code string) string {
	switch {
	case !strings.ContainsFunc(code, func(r rune) bool { return r < ' ' || r > '~' }):
		return code + "\n"
	case d == bash:
		return `\builtin printf -v __postern %b '` + shell.Escape(code) + `'; \builtin eval "$__postern"` + "\n"
	default:
		return `\eval "$(\command printf %b '` + shell.Escape(code) + `')"` + "\n"
	}
}

// A shell reads a line a byte at a time. From these sizes, it is quicker to have bash read a block, or to start dd.
const (
	longForBash = 512
	longLine    = 8 << 10
)

// frame is line, except that long code follows the line as it is. The braces
// make code that was cut short a syntax error.
func (d dialect) frame(code string) string {
	// bash counts a block in characters, and some controls mean something to it.
	asBlock := d == bash && len(code) >= longForBash &&
		!strings.ContainsFunc(code, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' })
	if !asBlock && len(code) < longLine {
		return d.line(code)
	}
	code = "{ " + code + "\n}"
	read := fmt.Sprintf(`__postern=$(\command dd iflag=fullblock bs=%[1]d count=1 2>/dev/null || \command dd bs=1 count=%[1]d 2>/dev/null)`, len(code))
	if asBlock {
		read = readBlock(len(code), "") + read
	}
	return read + d.adapt(`; \builtin eval "$__postern"`) + "\n" + code
}

// readBlock goes before another way to set __postern, which serves a bash that is too old for this one.
func readBlock(size int, redirection string) string {
	return fmt.Sprintf(`IFS= \builtin read -r -N %d __postern %s2>/dev/null || `, size, redirection)
}

// entry is the -c text of a login shell, which takes its driver from the real stdin. It is short, since `ps` shows
// it. Given the driver's size, bash reads it as a block.
func (d dialect) entry(size int) string {
	read := `IFS= \builtin read -r __postern <&8`
	if d == bash && size > 0 {
		read = readBlock(size, "<&8 ") + read
	}
	return d.adapt(`\builtin set --; ` + read + ` && \builtin eval "$__postern"; "$@"`)
}
