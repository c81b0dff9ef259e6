package shell

import (
	"slices"
	"strings"
)

// input is what a command finds on its standard input. The zero input is at its end.
type input struct {
	kind    inputKind
	text    value // or the name of the file
	loops   int   // how many loops were around it when it was made; inside more, an earlier round has had it
	touched bool  // a command may have read part of it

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

// printed says what is known of the output of the few commands that scripts use to make text and numbers.
func (s scope) printed(name string, args []arg, builtin bool) outcome {
	switch {
	case name == "echo":
		return outcome{output: echoed(args, builtin && s.src.dialect == DialectBash)}
	case name == "printf":
		return outcome{output: s.formatted(args)}
	case name == "cat" && len(args) == 0:
		if in := s.takeInput(); in.kind == fromText {
			return outcome{output: textInput(in.text)}
		}
	case name == "pwd" && len(args) == 0:
		return outcome{prints: []value{hole(noDash)}}
	case printsNumbers(name, args):
		return outcome{prints: []value{hole(numeric)}}
	case len(s.shell.defined) == 0 && findsProgram(name, args): // some versions of which print a function's text
		return outcome{prints: []value{plainName, literal("")}}
	}
	return outcome{}
}

// findsProgram reports whether the command only prints where one program is on the operator's PATH.
func findsProgram(name string, args []arg) bool {
	if name == "command" && len(args) == 2 && args[0].is("-v") {
		name, args = "which", args[1:]
	}
	return name == "which" && len(args) == 1 && args[0].known() && !args[0].mayStartWithDash() &&
		args[0].promises()&unbroken != 0 && !strings.Contains(args[0].text, "/")
}

func echoed(args []arg, keepsBackslashes bool) *input {
	var j joiner
	end := "\n"
	if len(args) > 0 && args[0].is("-n") {
		args, end = args[1:], ""
	}
	for i, a := range args {
		if i == 0 && a.mayStartWithDash() || !keepsBackslashes && strings.Contains(a.text, `\`) {
			return nil
		}
		if i > 0 {
			j.add(literal(" "))
		}
		j.add(a.value)
	}
	j.add(literal(end))
	return textInput(j.take())
}

// formatted follows a format that has nothing but %s and \n.
func (s scope) formatted(args []arg) *input {
	if len(args) == 0 || !args[0].known() || args[0].mayStartWithDash() {
		return nil
	}
	pieces := strings.Split(strings.ReplaceAll(args[0].text, `\n`, "\n"), "%s")
	if slices.ContainsFunc(pieces, func(piece string) bool { return strings.ContainsAny(piece, `%\`) }) {
		return nil
	}
	var j joiner
	for rest := args[1:]; s.spend(len(pieces) + len(args[0].text)/bytesPerUnit); {
		for i, piece := range pieces {
			if i > 0 && len(rest) > 0 {
				j.add(rest[0].value)
				rest = rest[1:]
			}
			j.add(literal(piece))
		}
		if len(rest) == 0 || len(pieces) == 1 {
			break
		}
	}
	return textInput(j.take())
}

// printsNumbers matches whole commands, since one more option could make any of these print text.
func printsNumbers(name string, args []arg) bool {
	var forms []string // "*" is any one word, and "." one that is no option
	switch name {
	case "seq":
		return !slices.ContainsFunc(args, func(a arg) bool { return !a.isNumber() })
	case "nproc":
		forms = []string{"", "--all"}
	case "wc":
		forms = []string{"-l", "-c", "-w", "-m"}
	case "id":
		forms = []string{"-u", "-g", "-u .", "-g ."}
	case "grep":
		forms = []string{"-c .", "-c . .", "-ci .", "-ci . .", "-vc .", "-vc . ."}
	case "date":
		forms = []string{"+%s", "+%s%N", "+%s%3N", "-u +%s", "-d * +%s", "+%s -d *", "-r * +%s", "+%Y", "+%m", "+%d", "+%H", "+%M", "+%u"}
	case "stat":
		forms = []string{"-c %s .", "-c%s .", "-c %Y .", "-c%Y .", "-c %s -- *", "-c %Y -- *"}
	case "getconf":
		forms = []string{"PAGESIZE", "PAGE_SIZE", "CLK_TCK", "_NPROCESSORS_ONLN"}
	}
	return slices.ContainsFunc(forms, func(form string) bool {
		return slices.EqualFunc(strings.Fields(form), args, func(want string, a arg) bool {
			return a.is(want) || !a.has(plural) && (want == "*" || want == "." && !a.mayStartWithDash())
		})
	})
}
