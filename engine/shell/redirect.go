package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/catalogue"
)

// redirect applies redirections to the scope, and returns their actions for the caller to report.
func (s *scope) redirect(list []*syntax.Redirect) (actions []Action) {
	if len(list) == 0 || !s.spend(len(s.redirects)) {
		return nil
	}
	s.redirects = slices.Clip(s.redirects)
	if len(list) > maxActions {
		s.fail(errTooMany)
		return nil
	}
	for _, r := range list {
		fd := s.descriptor(r)
		target, stdin := s.redirectTarget(r, fd, &actions)
		op := r.Op.String()
		if r.N != nil {
			op = r.N.Value + op
		}
		s.redirects = append(s.redirects, Redirect{Op: op, Target: target})
		if fd == "0" {
			s.stdin.touch() // it may still be reachable, through a copy made earlier
			s.stdin, stdin.loops = stdin, s.loops
		}
	}
	return actions
}

func (s scope) descriptor(r *syntax.Redirect) string {
	switch {
	case r.N == nil && strings.HasPrefix(r.Op.String(), "<"):
		return "0"
	case r.N == nil:
		return "1"
	}
	fd := r.N.Value
	if name, named := strings.CutPrefix(fd, "{"); named {
		if name := (arg{value: literal(strings.TrimSuffix(name, "}")), span: s.src.span(r.N)}); s.variableName(name) {
			s.assignPerhaps(name.text, []value{natural}, name.span)
		}
		return fd
	}
	if len(fd) > 1 && (s.src.dialect != DialectBash || len(fd) > 3 || fd[0] == '0') || r.Op == syntax.RdrAll || r.Op == syntax.AppAll {
		s.hide(s.src.span(r.N), "is a descriptor to some shells and a word to others", "use a descriptor from 0 to 9")
	}
	return fd
}

// redirectTarget returns the word for the facts, and what a command would read from the descriptor.
func (s scope) redirectTarget(r *syntax.Redirect, fd string, actions *[]Action) (Word, *input) {
	if isHeredoc(r) || r.Op == syntax.WordHdoc {
		s.need(catalogue.NeedScratch, "a here-document", s.src.span(r.Word)) // bash puts it in a file, if it is old or the text long
	}
	if isHeredoc(r) {
		body := s.heredoc(r)
		return body.word(), textInput(body.value)
	}
	t := s.template(r.Word)
	if (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.HasPrefix(t.written, "-") && t.written != "-" {
		s.hide(t.span, "follows <& or >&, where bash takes what is after the dash for another word", "put a space after the dash")
	}
	if r.Op == syntax.WordHdoc {
		t.value = oneOf(s.scalars(t))
		return t.word(), textInput(concat(t.value, literal("\n")))
	}
	targets := slices.Concat(s.variants([]template{t})...)
	if s.src.dialect != DialectBash && t.segments != nil { // sh does not split the word
		for _, v := range s.scalars(t) {
			if !slices.ContainsFunc(targets, func(target arg) bool { return target.text == v.text }) {
				targets = append(targets, arg{value: v, written: t.written, span: t.span})
			}
		}
	}
	stdin := unknownInput()
	for _, target := range targets {
		*actions = s.open(*actions, r.Op, fd, target)
		if len(targets) == 1 && r.Op == syntax.RdrIn {
			stdin = fileInput(target.value)
		}
	}
	if len(targets) != 1 {
		return Word{Text: t.written, Span: t.span}, stdin
	}
	return targets[0].word(), stdin
}

func oneOf(values []value) value {
	if len(values) == 1 {
		return values[0]
	}
	return summary(values)
}

func (s scope) open(actions []Action, op syntax.RedirOperator, fd string, target arg) []Action {
	onOutput := fd == "1" || fd == "2"
	if op == syntax.DplIn || op == syntax.DplOut {
		from := strings.TrimSuffix(target.text, "-")
		s.fileOnOutput = s.fileOnOutput || onOutput && from != "" && from != "1" && from != "2"
		if target.known() && target.text != "" && strings.Trim(from, "0123456789") == "" || target.value == natural || op == syntax.DplIn {
			if from != "1" && from != "2" {
				s.stdin.touch()
				s.facts.Private = true
			}
			return actions
		}
		if !target.known() || strings.ContainsAny(target.text, "$`<>") {
			s.hide(target.span, "follows >&, where bash expands a file's name twice", "use > and 2>&1")
		}
	}
	if host, remote := socketHost(target.value); remote {
		return append(actions, Action{Kind: KindSend, Command: -1, Host: host, Span: target.span, Detail: "opens a network connection"})
	}
	if op != syntax.RdrIn {
		return s.appendOutput(actions, target)
	}
	s.fileOnOutput = s.fileOnOutput || onOutput
	if target.has(holed) && !target.has(homed) && (target.prefix > 0 || !target.has(inherited)) && (target.mayStartWith("/dev/tcp/") || target.mayStartWith("/dev/udp/")) {
		actions = append(actions, Action{Kind: KindUnknownWord, Command: -1, Span: target.span,
			Detail: "could name a network connection under /dev/tcp", Remedy: `give the file as an operand, as in cat -- "$file" |`})
	}
	return s.appendPaths(actions, Action{Kind: KindRead, Command: -1}, target)
}

// socketHost reports whether bash takes the path for a network connection.
func socketHost(path value) (string, bool) {
	for _, prefix := range []string{"/dev/tcp/", "/dev/udp/"} {
		if rest, ok := strings.CutPrefix(path.head(), prefix); ok {
			host, _, complete := strings.Cut(rest, "/")
			if !complete {
				host = ""
			}
			return strings.ToLower(host), true
		}
	}
	return "", false
}
