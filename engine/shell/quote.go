package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Quote returns shell text that bash and POSIX shells read as exactly one word with the given value, in any
// position: it is never a keyword, an assignment, a pattern or a home directory. No shell word can hold a NUL
// byte; one is kept as it is, and Analyze refuses the result.
func Quote(word string) string {
	if word != "" && !strings.ContainsFunc(word, needsQuotes) && !isKeyword(word) && !looksLikeAssignment(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join returns shell text that is read as exactly these words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Escape writes any bytes as one line of ASCII for printf's %b. It may stand inside single quotes.
func Escape(text string) string {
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

func needsQuotes(r rune) bool {
	return r >= 0x80 || !isNameByte(byte(r)) && !strings.ContainsRune("-./:,@+=", r)
}

func isKeyword(word string) bool { return word == "elif" || syntax.IsKeyword(word) }

func looksLikeAssignment(word string) bool {
	return strings.Contains(word, "=") && word[0] != '-'
}

func isNameByte(c byte) bool {
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// AppendArgs adds args to the end of command as quoted words. It is an error unless they become words of the
// last simple command, rather than a command of their own or part of a comment or a here-document.
func AppendArgs(command string, args []string) (string, error) {
	if len(args) == 0 {
		return command, nil
	}
	command = strings.TrimRight(command, " \t\n")
	var text strings.Builder
	text.WriteString(command)
	starts := make([]int, len(args))
	for i, arg := range args {
		text.WriteByte(' ')
		starts[i] = text.Len()
		text.WriteString(Quote(arg))
	}
	file, err := parse(text.String(), DialectBash)
	if err != nil {
		if _, alone := parse(command, DialectBash); alone != nil || !errors.As(err, new(*SyntaxError)) {
			return "", err
		}
		return "", errArgsMisplaced
	}
	words := lastWords(file)
	if len(words) <= len(args) {
		return "", errArgsMisplaced
	}
	for i, word := range words[len(words)-len(args):] {
		if int(word.Pos().Offset()) != starts[i] {
			return "", errArgsMisplaced
		}
	}
	return text.String(), nil
}

var errArgsMisplaced = errors.New("args can only follow a command that ends in a program and its words; " +
	"remove any trailing comment, separator or here-document, or put the words in the command itself")

func lastWords(file *syntax.File) []*syntax.Word {
	if len(file.Stmts) == 0 {
		return nil
	}
	for stmt := file.Stmts[len(file.Stmts)-1]; stmt != nil; {
		switch cmd := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			stmt = cmd.Y
		case *syntax.TimeClause:
			stmt = cmd.Stmt
		case *syntax.CallExpr:
			return cmd.Args
		default:
			return nil
		}
	}
	return nil
}
