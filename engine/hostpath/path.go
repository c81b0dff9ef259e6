// Package hostpath ties the path that a typed tool touches to the path that was judged. The policy sees only text,
// so the host checks that the text leads through no symbolic link. If it does, the script stops before it touches
// anything, and the call is judged again as the path that it resolves to.
//
// A tool cleans the caller's path with [Clean], names it to the policy with [Word] and [Text], begins its script
// with [Locate], and runs it through [Action.On] or [Follow].
package hostpath

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"postern/engine/shell"
)

// longest is PATH_MAX.
const longest = 4096

// Clean checks a path as the caller wrote it, in [Show]'s notation or plainly, and removes "." and ".." steps by the
// text, as the policy does. The result starts with "/", with a home ("~", "~user"), or is counted from the cwd.
func Clean(written string) (string, error) {
	name, err := unquote(written)
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "", errors.New("the path is empty; give one such as /etc/hosts or ~/notes.txt")
	case len(name) > longest || strings.ContainsRune(name, 0):
		return "", fmt.Errorf("the path has a NUL or is over %d bytes, so no file can have it", longest)
	}
	home, rest := splitHome(name)
	rest = path.Clean(rest)
	switch {
	case home != "" && rest == ".":
		return home, nil
	case home != "":
		return home + "/" + rest, nil
	case rest[0] == '~':
		return "./" + rest, nil
	}
	return rest, nil
}

// splitHome takes a leading "~" or "~user" off. "~$draft.doc" and "~1" are ordinary names.
func splitHome(name string) (home, rest string) {
	first, rest, _ := strings.Cut(name, "/")
	user, isHome := strings.CutPrefix(first, "~")
	for i, r := range user {
		letter := r == '_' || r < utf8.RuneSelf && unicode.IsLetter(r)
		isHome = isHome && (letter || i > 0 && strings.ContainsRune("0123456789.-", r))
	}
	if !isHome {
		return "", name
	}
	return first, strings.TrimLeft(rest, "/")
}

// Text is a clean path for gate.Typed's Words. Bytes that shell text cannot carry become U+FFFD.
func Text(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, name)
}

// Word is a clean path as an operand in gate.Typed's StandsFor. It is for judging, not for running.
func Word(name string) string {
	home, rest := splitHome(Text(name))
	switch {
	case home != "" && rest == "":
		return home
	case home != "":
		return home + "/" + shell.Quote(rest)
	case rest[0] == '-':
		rest = "./" + rest
	}
	return shell.Quote(rest)
}

// Show writes a name so that it fits on a line and [Clean] reads it back. One with unprintable characters, bytes that
// are not UTF-8 or space at an end is written as bash would take it: $'caf\xe9'.
func Show(name string) string {
	unprintable := func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }
	if !strings.ContainsFunc(name, unprintable) && !strings.HasPrefix(name, "$'") && strings.TrimSpace(name) == name {
		return name
	}
	quoted := strconv.Quote(name)
	return "$'" + strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}

func unquote(written string) (string, error) {
	rest, opened := strings.CutPrefix(written, "$'")
	rest, closed := strings.CutSuffix(rest, "'")
	if !opened || !closed {
		return written, nil
	}
	var name []byte
	for rest != "" {
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '\'')
		if err != nil {
			return "", errors.New(`the path is in $'...' but has a bad escape; use \n, \t, \\, \' or \xNN`)
		}
		if rest = tail; multibyte {
			name = utf8.AppendRune(name, r)
		} else {
			name = append(name, byte(r))
		}
	}
	return string(name), nil
}
