package shell

import (
	"strings"

	"postern/engine/catalogue"
)

// input is what a command finds on its standard input. The zero input is at its end.
type input struct {
	kind    inputKind
	text    value            // or the name of the file
	loops   int              // how many loops were around it when it was made; inside more, an earlier round has had it
	touched bool             // a command may have read part of it
	listing catalogue.Output // what is known of it, when its text is not

	holdsScript bool // it is the rest of the script that the shell is reading
	reader      Span
}

type inputKind uint8

const (
	noInput inputKind = iota
	fromText
	fromFile
	fromUnknown
)

func unknownInput() *input        { return &input{kind: fromUnknown} }
func textInput(text value) *input { return &input{kind: fromText, text: text} }

func fileInput(path value) *input {
	switch {
	case path.is("/dev/null"):
		return &input{}
	case isStream(path):
		return unknownInput()
	}
	return &input{kind: fromFile, text: path}
}

func isStream(path value) bool {
	return path.has(piped) || strings.HasPrefix(path.text, "/dev/") || strings.HasPrefix(path.text, "/proc/")
}

func (in *input) touch() { in.touched = true }

// takeInput returns the input as a command that reads all of it finds it.
func (s scope) takeInput() input {
	in := *s.stdin
	if in.kind == fromText && (in.touched || s.loops > in.loops) || s.shell.quirks&redirected != 0 {
		in = input{kind: fromUnknown}
	}
	s.stdin.touch()
	return in
}

// checkScriptInput is for the end of a line with more to follow. A command that reads the script which the shell
// is reading makes the shell go on from some other place, such as the middle of a quoted word.
func (s scope) checkScriptInput() {
	if in := s.stdin; in.holdsScript && in.touched {
		in.touched = false
		s.report(Action{Kind: KindUnknownWord, Command: -1, Span: in.reader,
			Detail: "gives a shell its script on standard input, where a command in it could read part of the script",
			Remedy: "send the script itself as the command, or use bash -c"})
	}
}

// ignoresInput reports whether a program never reads its standard input.
func ignoresInput(program string) bool {
	switch program {
	case ":", "true", "false", "echo", "printf", "cd", "pwd", "set", "export", "test", "[", "exit", "unset", "umask",
		"ls", "uname", "uptime", "id", "whoami", "df", "free", "ps", "sleep":
		return true
	}
	return false
}
