package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/catalogue"
)

// call analyses a simple command, once for each list of words that it can become.
func (s scope) call(stmt *syntax.Stmt, call *syntax.CallExpr) (out outcome) {
	sideOutputs := s.sideOutputs
	templates := make([]template, len(call.Args))
	for i, word := range call.Args {
		templates[i] = s.template(word)
	}
	variants := s.variants(templates)
	var assigns []Assign
	switch {
	case len(call.Assigns) == 0:
	case len(call.Args) == 0 && len(stmt.Redirs) == 0:
		assigns = s.assignments(call.Assigns)
	default:
		assigns = s.prefixes(call, !slices.ContainsFunc(variants, mayVanish))
	}
	inherited, stdin := len(s.redirects), s.stdin
	pending := s.redirect(stmt.Redirs)
	s.ownInput = s.stdin != stdin
	span := s.src.statementSpan(stmt)
	touched := s.stdin.touched
	for i, args := range variants {
		index := len(s.facts.Commands)
		if len(variants) == 1 {
			out = s.run(args, assigns, span, lookupAll)
		} else {
			s.stdin.touched = touched
			var next outcome
			s.perhaps(func() { next = s.run(args, assigns, span, lookupAll) })
			out = either(out, next, i == 0)
		}
		for _, action := range pending {
			if action.Command = index; action.Kind == KindWrite && empties(stmt, args) {
				action.Kind, action.Detail = KindDelete, "empties the file"
			}
			s.report(action)
		}
	}
	if len(variants) > 1 {
		s.stdin.touch()
	}
	if s.sideOutputs != sideOutputs || s.shell.quirks&hasTrap != 0 || slices.ContainsFunc(s.redirects[inherited:], mayAlterOutput) {
		out.output, out.prints, out.listing = nil, nil, ""
	}
	return out
}

// empties reports whether the statement is one of the idioms for discarding what a file holds.
func empties(stmt *syntax.Stmt, args []arg) bool {
	if len(stmt.Redirs) != 1 || stmt.Redirs[0].N != nil || stmt.Redirs[0].Op != syntax.RdrOut && stmt.Redirs[0].Op != syntax.RdrClob {
		return false
	}
	if n := len(args); n > 1 && args[n-1].is("") {
		args = args[:n-1]
	}
	return hasForm(args, "", ":", "true", "cat /dev/null", "echo", "echo -n", "printf")
}

func either(a, b outcome, first bool) outcome {
	if first {
		return b
	}
	out := outcome{}
	if a.prints != nil && b.prints != nil {
		out.prints = union(a.prints, b.prints)
	}
	if a.arrived != nil && b.arrived != nil {
		out.arrived = union(a.arrived, b.arrived)
	}
	if a.output != nil && b.output != nil {
		out.output = textInput(summary([]value{a.output.text, b.output.text}))
	}
	return out
}

func mayAlterOutput(r Redirect) bool {
	return !strings.HasPrefix(r.Op, "<") && (r.Op != "2>" || r.Target.Text != "/dev/null")
}

// statementSpan leaves out the separator and the bodies of here-documents.
func (src *source) statementSpan(stmt *syntax.Stmt) Span {
	start, end := offset(stmt.Pos()), 0
	if stmt.Cmd != nil {
		end = offset(stmt.Cmd.End())
	}
	if n := len(stmt.Redirs); n > 0 {
		end = max(end, offset(stmt.Redirs[n-1].Word.End()))
	}
	return src.spanOf(start, end)
}

func mayVanish(args []arg) bool { return len(args) == 0 || args[0].has(splits) }

// prefixes follows the NAME=value words before a command. They outlast a command that expands to nothing, and in sh
// some builtins, so the variables may keep either value.
func (s *scope) prefixes(call *syntax.CallExpr, hasCommand bool) []Assign {
	assigns := make([]Assign, len(call.Assigns))
	s.spend(len(s.env))
	s.env = slices.Clip(s.env)
	from := len(s.shell.trail)
	for i, a := range call.Assigns {
		set := s.evaluate(a)
		if assigns[i] = set.fact(); set.name == "IFS" && hasCommand && i+1 == len(assigns) && call.Args[0].Lit() == "read" {
			continue
		}
		exports := len(s.exports)
		if s.apply(set); hasCommand && s.src.dialect == DialectBash {
			s.exports = s.exports[:exports] // it reaches this command alone, through env
		}
		s.env = append(s.env, export{name: set.name, values: s.shell.get(set.name), span: set.span, depth: s.depth})
	}
	s.merge(from)
	return assigns
}

// resolution is where a command's name is looked for.
type resolution uint8

const (
	lookupAll      resolution = iota // functions, builtins and programs
	lookupBuiltin                    // as after command and builtin
	lookupExternal                   // in another process
)

// invocation is one command of the facts, as the catalogue reads it.
type invocation struct {
	catalogue.Invocation
	index int
	name  string
	args  []arg // without the program
	span  Span
}

func (s scope) record(args []arg, assigns []Assign, span Span) int {
	s.spend(1 + len(args) + len(s.redirects) + len(s.via))
	if len(s.facts.Commands) == maxCommands {
		s.fail(errTooMany)
	}
	words := make([]Word, len(args))
	for i, a := range args {
		words[i] = a.word()
	}
	s.facts.Commands = append(s.facts.Commands, Command{
		Words: words, Assigns: assigns, Redirects: s.redirects, Parent: s.parent, Via: s.via,
		Pipeline: s.pipeline, Stage: s.stage, Background: s.background, InLoop: s.loops > 0, Span: span,
		Captured: s.captured, ProlongsLoop: s.loopGoesOn > 0,
	})
	return len(s.facts.Commands) - 1
}

func (s scope) run(args []arg, assigns []Assign, span Span, where resolution) outcome {
	index := s.record(args, assigns, span)
	if len(args) == 0 || s.err != nil {
		return outcome{}
	}
	first := args[0]
	note := func(kind, detail, remedy string) {
		s.report(Action{Kind: kind, Command: index, Span: first.span, Detail: detail, Remedy: remedy})
	}
	dir, name := path.Split(first.text)
	if !first.known() && !namesFile(first) || strings.HasPrefix(first.text, "-") {
		note(KindHidden, "runs a program that is not known until run time", "name the program itself")
		return outcome{}
	}
	s.facts.Commands[index].Program = name
	if where == lookupAll && first.known() && s.shell.functions[first.text] != nil {
		certain := s.shell.isOn(first.text + functionSuffix)
		if s.callFunction(args); certain {
			return outcome{}
		}
	}
	program := s.lookup(name)
	if program == nil {
		s.facts.Commands[index].Operands = s.facts.Commands[index].Words[1:]
		s.stdin.touch()
		note(KindUncatalogued, "runs a program that the catalogue does not have", "")
		return outcome{}
	}
	if dir != "" && (!first.known() || !program.Trusts(strings.TrimSuffix(dir, "/"))) {
		note(KindUntrustedPath, "is not in a system directory, so it may not be the real "+name, "run it as "+name)
	}
	s.checkEnvironment(program, index)
	inv := invocation{index: index, name: name, args: args[1:], span: span}
	if !s.interpret(program, &inv) {
		return outcome{}
	}
	return s.perform(&inv, program.Builtin && dir == "" && where != lookupExternal)
}

// namesFile reports whether only the directory of a program is unknown. $APP_HOME/bin/run is some file called run,
// but $(...)/run could be a whole command.
func namesFile(word arg) bool {
	dir, name := path.Split(word.text)
	oneVariable := strings.LastIndexByte(word.written, '$') == 0 && !strings.ContainsAny(word.written, "(` \t\n")
	return dir != "" && !strings.ContainsAny(name, "*?[$") && (!word.has(splits) || oneVariable)
}

// interpret asks the catalogue, and fills in the command's facts.
func (s scope) interpret(program *catalogue.Program, inv *invocation) bool {
	arguments := make([]catalogue.Arg, len(inv.args))
	for i, a := range inv.args {
		arguments[i] = a.argument()
	}
	var err error
	if inv.Invocation, err = program.Interpret(arguments); err != nil {
		s.fail(err)
		return false
	}
	command := &s.facts.Commands[inv.index]
	command.Entry, command.prints = inv.Entry, inv.Prints
	s.need(inv.Needs, inv.Entry, inv.span)
	command.Options = make([]Option, len(inv.Options))
	for i, option := range inv.Options {
		if command.Options[i].Name = option.Name; option.Value.Arg >= 0 {
			command.Options[i].Value = inv.at(option.Value).word()
		}
	}
	for _, doubt := range inv.Doubts {
		if doubt.Kind == catalogue.UnknownOption {
			command.Unlisted = append(command.Unlisted, command.Words[doubt.Arg+1])
		}
	}
	command.Operands = make([]Word, len(inv.Operands))
	for i, at := range inv.Operands {
		command.Operands[i] = command.Words[at+1]
	}
	return true
}

func (inv *invocation) at(ref catalogue.Ref) arg {
	a := inv.args[ref.Arg]
	a.value = a.from(ref.Offset)
	return a
}

func (inv *invocation) word(use catalogue.Use) arg {
	if use.Arg < 0 {
		return arg{value: literal(use.Default), written: use.Default, span: inv.span}
	}
	return inv.at(use.Ref)
}

func (inv *invocation) words(use catalogue.Use) []arg {
	if use.Words == nil {
		return []arg{inv.word(use)}
	}
	words := make([]arg, len(use.Words))
	for i, at := range use.Words {
		words[i] = inv.args[at]
	}
	return words
}

// perform reports what the command does. Some systems also ship builtins as programs, so their words are always
// checked, but only inShell do they change the shell.
func (s scope) perform(inv *invocation, inShell bool) (out outcome) {
	s.reportDoubts(inv)
	if inShell {
		out.arrived = s.builtin(inv)
	} else {
		s.isolated(func() { s.builtin(inv) })
	}
	printed := s.printed(inv.name, inv.args, inShell)
	out.output, out.prints = printed.output, printed.prints
	incoming := s.incoming()
	wraps := s.followUses(inv, inShell)
	if out.listing = s.listing(inv, incoming); out.listing != "" {
		out.prints = []value{listed(out.listing)}
	}
	if !wraps && !ignoresInput(inv.name) {
		s.stdin.touch()
	}
	return out
}

func (s scope) reportDoubts(inv *invocation) {
	if inv.Does >= catalogue.Change {
		return // they could not show it to be less than that
	}
	wraps := slices.ContainsFunc(inv.Uses, func(u catalogue.Use) bool {
		return u.Operand && (u.Role == catalogue.RoleCommand || u.Role == catalogue.RoleShell)
	})
	for _, doubt := range inv.Doubts {
		word := inv.args[doubt.Arg]
		action := Action{Command: inv.index, Span: word.span}
		switch {
		case doubt.Kind == catalogue.UnknownOption && wraps:
			action.Kind, action.Detail = KindHidden, "is an unknown option of "+inv.Entry+", so the command that it runs is not known"
		case doubt.Kind == catalogue.UnknownOption:
			action.Kind, action.Detail = KindUnknownOption, "is not a known read-only option of "+inv.Entry
		case doubt.Kind == catalogue.UnknownSubcommand:
			action.Kind, action.Detail = KindUncatalogued, "is not a known subcommand of "+inv.Entry
		case doubt.Kind == catalogue.SurplusOperand && word.known():
			action.Kind, action.Detail = KindUncatalogued, "is not a known operand of "+inv.Entry
		default:
			action.Kind, action.Remedy = KindUnknownWord, pinDown(word, inv.TakesDashDash)
			action.Detail = "is not known until run time, and could change what " + inv.Entry + " does"
			if word.written == fedPlaceholder {
				action.Detail = "gets words from its input, which could change what " + inv.Entry + " does"
			}
		}
		s.report(action)
	}
}

// pinDown says how to keep a word from becoming an option.
func pinDown(word arg, takesDashDash bool) string {
	if word.has(globbed) && !word.has(holed) && word.prefix == 0 {
		return "write ./" + word.text + ", or quote it if it is meant for the program"
	}
	if word.written == fedPlaceholder {
		return "use find -exec, or find -print0 with xargs -0"
	}
	remedy := "write the value itself, or start it with ./ or /"
	if takesDashDash {
		remedy += ", or put -- before it"
	}
	if word.has(splits) {
		remedy += ", and quote any variable"
	}
	return remedy
}
