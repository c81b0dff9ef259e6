package snippet

import (
	"slices"
	"strings"
)

// awkProgram looks through the tokens for the few ways that awk has of
// reaching beyond its input: redirections, pipes, system, getline and ARGV.
type awkProgram struct {
	awkTokens
	*report
}

// awkLevel is the state of one level of parentheses.
type awkLevel struct {
	printing bool // > redirects output
	getting  bool // < redirects input
}

func readAwk(r *report, text string) {
	if strings.Contains(text, "\\\r") {
		r.hidden("a backslash comes before a carriage return, which only gawk skips; use LF line ends")
		return
	}
	lexer := awkLexer{cursor: cursor{text: text}, report: r}
	for !lexer.done() && lexer.next() {
	}
	if !lexer.done() || len(r.findings) > 0 {
		return
	}
	p := awkProgram{lexer.tokens, r}
	levels, setsEnvironment := []awkLevel{{}}, false
	for i, token := range p.awkTokens {
		level := &levels[len(levels)-1]
		switch token.text {
		case "(":
			levels = append(levels, awkLevel{})
		case ")":
			levels = levels[:len(levels)-1]
		case ";", "\n", "{", "}":
			*level = awkLevel{}
		case "print", "printf":
			level.printing = true
		case "getline":
			level.getting = true
		case "<":
			if level.getting {
				p.input(i + 1)
			}
		case ">", ">>":
			if level.printing || token.is(">>") {
				p.output(i + 1)
			}
		case "|", "|&":
			p.pipe(i)
		case "system":
			p.run(p.at(i+2), p.at(i+1).is("(") && p.at(i+3).is(")"), "awk's system()")
		case "ARGV":
			if !p.onlyReadsElement(i) {
				p.hidden("a change to ARGV makes awk open files or network connections named at run time")
			}
		case "ENVIRON":
			setsEnvironment = setsEnvironment || !p.onlyReadsElement(i)
		case "SYMTAB", "extension":
			if token.is("SYMTAB") || p.at(i+1).is("(") {
				p.hidden("gawk's %s reaches variables or code named at run time", token.text)
			}
		}
	}
	if setsEnvironment && slices.ContainsFunc(r.findings, func(f Finding) bool { return f.Kind == Runs }) {
		p.hidden("gawk passes a change to ENVIRON on to the commands that it runs")
	}
}

// literal returns the value of a string whose escapes every awk reads alike.
func (t awkToken) literal() (string, bool) {
	if t.class != awkString {
		return "", false
	}
	var value strings.Builder
	for i := 1; i < len(t.text)-1; i++ {
		b := t.text[i]
		if b == '\\' {
			i++
			known := strings.IndexByte(`"\nt`, t.text[i])
			if known < 0 {
				return "", false
			}
			b = "\"\\\n\t"[known]
		}
		value.WriteByte(b)
	}
	return value.String(), true
}

// gawkNetwork starts the file names that gawk opens as network connections.
const gawkNetwork = "/inet"

func (p awkProgram) output(i int) {
	path, known := p.at(i).literal()
	if !known || !p.at(i+1).endsStatement() {
		path = ""
	}
	p.open(Writes, path, "awk's > after print writes a file; put a comparison in parentheses")
}

func (p awkProgram) input(i int) {
	const detail = "awk's getline reads a file"
	next := p.at(i + 1)
	if path, known := p.at(i).literal(); known && (next.endsStatement() || next.is(")", ">", "==", "!=", "&&", "||")) {
		p.open(Reads, path, detail)
	} else if p.isLocalConcatenation(i) {
		p.open(Reads, "", detail)
	} else {
		p.hidden("getline opens a name computed at run time, which gawk could take as a network connection")
	}
}

func (p awkProgram) open(kind Kind, path, detail string) {
	if strings.HasPrefix(path, gawkNetwork) {
		p.add(Finding{Kind: Changes, Detail: "gawk opens " + excerpt(path) + " as a network connection"})
		return
	}
	p.add(Finding{Kind: kind, Path: path, Detail: detail})
}

// isLocalConcatenation reports whether the tokens at i are like
// ("/proc/" $1 "/comm"), whose start rules out a network connection.
func (p awkProgram) isLocalConcatenation(i int) bool {
	start, known := p.at(i + 1).literal()
	if !p.at(i).is("(") || !known || strings.HasPrefix(gawkNetwork, start) || strings.HasPrefix(start, gawkNetwork) {
		return false
	}
	for i++; p.at(i).class != awkOperator || p.at(i).is("$"); i++ {
	}
	return p.at(i).is(")")
}

func (p awkProgram) pipe(i int) {
	switch before := p.at(i - 2); {
	case p.at(i).is("|&"):
		p.hidden("gawk's |& talks to a program or a network connection")
	case p.at(i + 1).is("getline"):
		p.run(p.at(i-1), before.precedesStatement() || before.is("(", "="), "awk's pipe to getline")
	default:
		p.run(p.at(i+1), p.at(i+2).endsStatement(), "awk's pipe from print")
	}
}

// run reports a command, which is known if it is a string that stands alone.
func (p awkProgram) run(command awkToken, alone bool, how string) {
	if text, known := command.literal(); known && alone {
		p.add(Finding{Kind: Runs, Text: text, Detail: how + " runs a command"})
		return
	}
	p.hidden("%s runs a command computed at run time", how)
}

// onlyReadsElement reports whether the array at i is used like FILENAME == ARGV[1].
func (p awkProgram) onlyReadsElement(i int) bool {
	if !p.at(i+1).is("[") || p.at(i+2).class == awkOperator || !p.at(i+3).is("]") {
		return false
	}
	before, after := p.at(i-1), p.at(i+4)
	if after.is("==", "!=", "~", "!~") {
		return before.precedesStatement() || before.is("(", "&&", "||")
	}
	return before.is("==", "!=", "=", "print") && (after.endsStatement() || after.is(")", "{", ",", "&&", "||"))
}
