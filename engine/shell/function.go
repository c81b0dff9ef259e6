package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// function is one definition of a function.
type function struct {
	text    string
	body    *syntax.Stmt
	at      scope
	called  bool
	running bool
}

func (s scope) define(decl *syntax.FuncDecl) {
	if decl.Name == nil {
		s.unsupported(decl)
		return
	}
	sh, name := s.shell, decl.Name.Value
	plain := syntax.ValidName(strings.ReplaceAll(name, "-", "_"))
	if !plain || s.catalogue.Has(name) || name == "command_not_found_handle" {
		s.report(Action{Kind: KindShadow, Command: -1, Span: s.src.span(decl.Name),
			Detail: "defines a function that could stand in for a program", Remedy: "give the function a name of its own"})
	}
	if _, ok := decl.Body.Cmd.(*syntax.BinaryCmd); ok {
		// The parser takes all of "f() { a; } && b" for the body, where the shell runs b at once.
		s.stmt(decl.Body)
		s.hide(s.src.span(decl.Name), "chains a command to a function's definition", "end the definition with ; or a new line")
	}
	sh.set(name+functionSuffix, switchedOn)
	text := s.src.written(decl.Body)
	s.spend(len(sh.functions[name]))
	heredoc := strings.Contains(text, "<<") // whose body may lie outside the function's text
	if slices.ContainsFunc(sh.functions[name], func(f *function) bool {
		return f.text == text && (!heredoc || f.body.Pos() == decl.Body.Pos() && f.at.src.text == s.src.text)
	}) {
		return
	}
	if sh.functions == nil {
		sh.functions = map[string][]*function{}
	}
	f := &function{text: text, body: decl.Body, at: s}
	sh.functions[name], sh.defined = append(sh.functions[name], f), append(sh.defined, f)
	sh.epoch++
}

// callFunction analyses every definition that the name has had, with these arguments.
func (s scope) callFunction(args []arg) {
	sh := s.shell
	outer := sh.params
	defer func() { sh.params = outer }()
	for _, f := range sh.functions[args[0].text] {
		if f.running {
			s.hide(args[0].span, "calls a function from within itself", "use a loop")
			continue
		}
		sh.params = &params{zero: outer.zero, list: args[1:]}
		s.runBody(f)
	}
}

func (s scope) runBody(f *function) {
	s.src, s.inFunction = f.at.src, true
	if s.descend() {
		f.called, f.running = true, true
		s.perhaps(func() { s.stmt(f.body) }) // which also covers what local and return undo
		f.running = false
	}
}

// finishShell analyses the functions that nothing was seen to call, since a trap or a sourced file still could.
func (s scope) finishShell() {
	sh := s.shell
	s.checkTraps()
	for i := 0; i < len(sh.defined); i++ {
		if f := sh.defined[i]; !f.called {
			sh.blind, sh.params = true, &params{vague: true}
			at := f.at
			at.stdin, at.parent, at.pipeline, at.stage = unknownInput(), s.parent, 0, 0
			at.runBody(f)
		}
	}
}
