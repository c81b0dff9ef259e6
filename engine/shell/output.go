package shell

import (
	"slices"
	"strings"

	"postern/engine/catalogue"
)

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
	case printsOneName(name, args), name == "pwd" && len(args) == 0 && builtin && s.shell.startsPlainly():
		return outcome{prints: []value{plainName.with(fromHost), literal("")}}
	case name == "pwd" && len(args) == 0:
		return outcome{prints: []value{hole(noDash)}}
	case printsNumbers(name, args):
		return outcome{prints: []value{hole(numeric)}}
	case len(s.shell.defined) == 0 && findsProgram(name, args): // some versions of which print a function's text
		return outcome{prints: []value{plainName.with(fromHost | onPath), literal("")}}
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
	var forms []string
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
	return hasForm(args, forms...)
}

// hasForm reports whether the words are one of the forms, in which "*" is any one word and "." one that is no option.
func hasForm(args []arg, forms ...string) bool {
	return slices.ContainsFunc(forms, func(form string) bool {
		return slices.EqualFunc(strings.Fields(form), args, func(want string, a arg) bool {
			return a.is(want) || !a.has(plural) && (want == "*" || want == "." && !a.mayStartWithDash())
		})
	})
}

// printsOneName matches the commands that print a name which the operator chose.
func printsOneName(name string, args []arg) bool {
	switch name {
	case "whoami", "logname", "arch":
		return len(args) == 0
	case "hostname":
		return hasForm(args, "", "-s", "-f")
	case "id":
		return hasForm(args, "-un", "-nu", "-gn", "-ng", "-u -n", "-g -n")
	case "uname":
		return hasForm(args, "", "-r", "-m", "-s", "-n")
	case "date":
		return hasForm(args, "+%F", "-I", "+%Y-%m-%d", "+%Y%m%d")
	}
	return false
}

// startsPlainly reports whether the shell is still where the call started it, and that path is one word.
func (sh *shellState) startsPlainly() bool {
	dirs := sh.get(cwdKey)
	return sh.outer == nil && sh.login && sh.visited == nil && len(dirs) == 1 && dirs[0].promises()&unbroken != 0 && dirs[0].text != "."
}

// incoming says what is known of standard input, as long as no command can have read part of a line.
func (s scope) incoming() catalogue.Output {
	if in := s.stdin; !in.touched && s.loops <= in.loops && s.shell.quirks&redirected == 0 {
		return in.listing
	}
	return ""
}

// listing says what sort of lines a command prints, once what it wraps has been analysed.
func (s scope) listing(inv *invocation, incoming catalogue.Output) catalogue.Output {
	prints := inv.Prints
	if inv.name == "sudo" && inv.Runs == catalogue.Assigns && len(s.facts.Commands) == inv.index+2 {
		prints = s.facts.Commands[inv.index+1].prints
	}
	switch {
	case prints != catalogue.LinesOfInput:
		return prints
	case incoming == catalogue.NulPaths:
		return catalogue.Paths // a line may start inside a name
	}
	return incoming
}

// listed gives the value of a listing in a substitution.
func listed(listing catalogue.Output) value {
	if listing == catalogue.Names {
		return hole(nameList | noDash | fromHost)
	}
	return hole(fromHost)
}

// fedWords describes the words that xargs makes of its input.
func (s scope) fedWords(inv *invocation) value {
	given := func(names ...string) bool {
		return slices.ContainsFunc(inv.Options, func(o catalogue.Option) bool { return slices.Contains(names, o.Name) })
	}
	switch listing := s.incoming(); {
	case listing == "" || given("-a", "-d"):
		return hole(nonEmpty)
	case listing == catalogue.Names && !given("-0"):
		return hole(nonEmpty | noDash | nameList | fromHost)
	case listing == catalogue.NulPaths && given("-0"):
		return hole(nonEmpty | noDash | fromHost)
	}
	return hole(nonEmpty | fromHost)
}
