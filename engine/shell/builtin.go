package shell

import (
	"slices"
	"strings"
)

// builtin follows what a builtin does to the shell itself. For cd, it returns where that leads.
func (s scope) builtin(inv *invocation) (arrived []value) {
	switch inv.name {
	case "cd", "pushd", "popd":
		return s.changeDirectory(inv)
	case "set":
		s.setOptions(inv)
	case "shopt":
		s.shopt(inv)
	case "shift":
		s.shell.params.vague = true
		s.shell.mayAbort()
	case "exit", "return", "break", "continue":
		if len(inv.args) > 1 || len(inv.args) == 1 && (!inv.args[0].known() || !inv.args[0].isNumber()) {
			s.shell.mayAbort() // given too many words, or not a number
		}
	case "test", "[":
		s.testWords(inv)
	case "printf":
		s.printf(inv)
	case "let":
		for _, word := range inv.args {
			if word.known() {
				s.arithmeticText(word.text, word.span)
			} else {
				s.requireNumbers([]value{word.value}, word.span)
			}
		}
	case "export", "declare", "typeset", "local", "readonly":
		items := make([]declared, len(inv.args))
		for i, word := range inv.args {
			items[i] = s.declaredWord(word)
		}
		s.declare(inv.name, items)
	case "exec":
		s.facts.Private = true
		if s.ownInput {
			s.shell.acquire(redirected)
			if s.shell.readsScript {
				s.hide(inv.span, "replaces the input from which the shell reads its script", "")
			}
		}
	case "trap", "wait", "jobs", "times", "kill", "ulimit", "hash", "caller", "history", "alias", "logout", "type":
		s.facts.Private = true
	}
	return nil
}

func (s scope) changeDirectory(inv *invocation) []value {
	args := inv.args
	for len(args) > 0 && (args[0].is("-L") || args[0].is("-P") || args[0].is("--")) {
		args = args[1:]
	}
	arrived := unknownDir
	s.shell.visited = union(s.shell.visited, s.shell.get(cwdKey))
	switch {
	case len(args) == 0 && inv.name == "cd":
		arrived = homeDir
	case len(args) == 1 && inv.name != "popd" && !strings.HasPrefix(args[0].text, "-") && !strings.HasPrefix(args[0].text, "+"):
		arrived = s.directories(args[0].value)
	default:
		arrived = union(s.shell.visited, arrived) // it may go back to where it has been
	}
	s.shell.set(cwdKey, union(s.shell.get(cwdKey), arrived))
	return arrived
}

func (s scope) directories(word value) []value {
	if word.prefix == 0 && word.has(holed) && !word.has(homed) {
		return unknownDir
	}
	return s.destinations(word)
}

const (
	plainFlags   = "eEuxvfChT"
	plainOptions = " errexit errtrace nounset xtrace verbose noglob noclobber pipefail hashall functrace "
)

func (s scope) setOptions(inv *invocation) {
	s.facts.Private = s.facts.Private || len(inv.args) == 0
	for args := inv.args; len(args) > 0; args = args[1:] {
		word := args[0]
		if word.is("--") || word.is("-") || !word.mayStartWithDash() && !word.mayStartWith("+") && !word.has(splits) {
			s.shell.params.vague = true
			return
		}
		if !word.known() {
			s.shell.params.vague = true
			s.reportOption(inv, word, KindUnknownWord)
			return
		}
		for _, letter := range word.text[1:] {
			name := string(letter)
			if letter == 'o' && len(args) == 1 {
				s.facts.Private = true
				continue
			}
			if letter == 'o' {
				args = args[1:]
				name = args[0].text
			}
			switch {
			case name == "u" || name == "nounset":
				s.facts.Private = true // an unset variable ends bash -c with another status than it does a subshell
			case name == "e" || name == "errexit":
				s.shell.set(errexitKey, []value{literal(map[byte]string{'-': "on", '+': "off"}[word.text[0]])})
			case name == "a" || name == "allexport":
				s.reportOption(inv, word, KindUnknownOption)
			case letter == 'o' && !strings.Contains(plainOptions, " "+name+" "), letter != 'o' && !strings.Contains(plainFlags, name):
				s.reportOption(inv, word, KindHidden)
			}
		}
	}
}

func (s scope) reportOption(inv *invocation, word arg, kind string) {
	s.report(Action{Kind: kind, Command: inv.index, Span: word.span, Detail: "could change how the shell reads and runs later commands"})
}

func (s scope) shopt(inv *invocation) {
	s.facts.Private = true
	if !slices.ContainsFunc(inv.args, func(a arg) bool { return !a.known() || a.mayStartWithDash() && strings.ContainsAny(a.text, "su") }) {
		return
	}
	for _, word := range inv.args {
		switch word.text {
		case "-s", "-u", "-q", "dotglob", "globstar", "extglob", "nocasematch", "inherit_errexit":
		case "nullglob":
			s.shell.acquire(nullglob)
		default:
			s.reportOption(inv, word, KindHidden)
		}
	}
}

// testWords looks for "-v name[subscript]", in which bash evaluates the subscript.
func (s scope) testWords(inv *invocation) {
	armed := false
	for _, word := range inv.args {
		if word.isNumber() {
			armed = armed && word.has(splits)
			continue
		}
		mayBeV := word.is("-v") || !word.known() && word.mayStartWithDash() && word.mayStartWith("-v")
		switch {
		case armed && word.known() && strings.Contains(word.text, "["):
			s.variableName(word)
		case armed && !word.known(), word.has(splits), mayBeV && word.has(many):
			s.report(Action{Kind: KindUnknownWord, Command: inv.index, Span: word.span, Remedy: "quote it, or use [[ ]]",
				Detail: "could become a -v test, whose subscript can run commands"})
		}
		armed = mayBeV
	}
}

// printf sets a variable with -v, and with %n in its format.
func (s scope) printf(inv *invocation) {
	args := inv.args
	if len(args) > 1 && args[0].is("-v") {
		s.overwrite(args[1], false)
		args = args[2:]
	}
	options := len(args) > 0 && !args[0].is("--")
	if len(args) > 0 && !options {
		args = args[1:]
	}
	if len(args) == 0 || len(args) == 1 && !args[0].has(plural) {
		return
	}
	if format := args[0]; !format.known() || options && strings.HasPrefix(format.text, "-v") || storesCount(format.text) {
		s.report(Action{Kind: KindUnknownWord, Command: inv.index, Span: format.span,
			Detail: "is a format that could set a variable", Remedy: "use a literal format such as '%s\\n'"})
	}
}

func storesCount(format string) bool {
	for _, conversion := range strings.Split(format, "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(conversion, "#'-+ 0123456789.*hjlLtz"), "n") {
			return true
		}
	}
	return false
}
