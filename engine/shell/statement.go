package shell

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/catalogue"
)

// outcome is what a plain command tells the statement around it.
type outcome struct {
	output  *input           // what it prints, if that is known
	prints  []value          // otherwise, what its output can be in a substitution
	listing catalogue.Output // what sort of lines it prints
	arrived []value          // the working directories if it is a cd and succeeds
}

// program analyses a whole text.
func (s scope) program(file *syntax.File) {
	s.checkText(file)
	end := len(strings.TrimRight(s.src.text, " \t\n"))
	for i, stmt := range file.Stmts {
		s.stmt(stmt)
		next := end
		if i+1 < len(file.Stmts) {
			next = offset(file.Stmts[i+1].Pos())
		}
		gap := s.src.slice(offset(stmt.End()), next)
		lineEnded := strings.Count(gap, "\n") > strings.Count(gap, "\\\n")
		if lineEnded || i+1 < len(file.Stmts) && strings.Contains(s.src.slice(offset(stmt.Pos()), next), "\n") {
			// After such an error bash -c goes on with the next line, but a subshell ends.
			s.facts.Private = s.facts.Private || s.shell.abortFrom > 0 && i+1 < len(file.Stmts)
			s.startLine(lineEnded && s.src.whole)
		}
	}
}

// startLine is for where the shell may go on to a new line, having perhaps abandoned the last.
func (s scope) startLine(certain bool) {
	if sh := s.shell; sh.abortFrom > 0 {
		if s.merge(min(sh.abortFrom-1, len(sh.trail))); certain {
			sh.abortFrom = 0
		}
	}
	s.checkScriptInput()
}

func (s scope) stmts(list []*syntax.Stmt) (last outcome) {
	for _, stmt := range list {
		last = s.stmt(stmt)
	}
	return last
}

func (s scope) stmt(stmt *syntax.Stmt) (out outcome) {
	if !s.spend(1) {
		return out
	}
	if stmt.Coprocess || stmt.Disown {
		s.unsupported(stmt)
	}
	s.tested = s.tested || stmt.Negated
	if stmt.Negated {
		s.loopGoesOn = -s.loopGoesOn
	}
	switch {
	case stmt.Background:
		s.background, s.facts.Private = true, true
		s.isolated(func() { s.redirected(stmt) })
		return outcome{}
	case len(stmt.Redirs) > 0: // a redirection that fails skips the command
		s.perhaps(func() { out = s.redirected(stmt) })
	default:
		out = s.redirected(stmt)
	}
	if stmt.Negated {
		return outcome{}
	}
	if out.arrived != nil && !s.tested && s.shell.isOn(errexitKey) {
		s.shell.set(cwdKey, out.arrived)
	}
	return out
}

func (s scope) redirected(stmt *syntax.Stmt) outcome {
	switch cmd := stmt.Cmd.(type) {
	case nil:
		return s.call(stmt, &syntax.CallExpr{})
	case *syntax.CallExpr:
		return s.call(stmt, cmd)
	}
	// After a redirection, or "time" after a pipe, a keyword is just the name of a program.
	_, timed := stmt.Cmd.(*syntax.TimeClause)
	if timed && s.stage > 0 && s.piped == stmt || len(stmt.Redirs) > 0 && stmt.Cmd.Pos().After(stmt.Redirs[0].Pos()) {
		s.hide(s.src.span(stmt), "has a keyword where the shell takes it for a program", "put the keyword first")
	}
	if clause, ok := stmt.Cmd.(*syntax.DeclClause); ok {
		s.declClause(stmt, clause)
		return outcome{}
	}
	for _, action := range s.redirect(stmt.Redirs) {
		s.report(action)
	}
	if binary, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && isPipe(binary.Op) {
		return s.pipe(binary)
	}
	s.compound(stmt.Cmd)
	return outcome{}
}

func (s scope) compound(cmd syntax.Command) {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		s.andOr(cmd)
	case *syntax.Block:
		s.stmts(cmd.Stmts)
	case *syntax.Subshell:
		if strings.HasPrefix(s.src.slice(offset(cmd.Lparen), len(s.src.text)), "((") {
			s.hide(s.src.span(cmd), "is arithmetic to some shells and a subshell to others", "put a space between the parentheses")
		}
		s.isolated(func() { s.stmts(cmd.Stmts) })
	case *syntax.IfClause:
		s.ifClause(cmd)
	case *syntax.WhileClause:
		s.repeated(func(s scope) {
			if s.loopGoesOn = 1; cmd.Until {
				s.loopGoesOn = -1
			}
			s.condition(cmd.Cond)
			s.loopGoesOn = 0
			s.stmts(cmd.Do)
		})
	case *syntax.ForClause:
		s.forClause(cmd)
	case *syntax.CaseClause:
		s.caseClause(cmd)
	case *syntax.FuncDecl:
		s.define(cmd)
	case *syntax.ArithmCmd:
		s.arithmetic(cmd.X)
	case *syntax.LetClause:
		s.letClause(cmd)
	case *syntax.TestClause:
		s.test(cmd.X)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			s.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		s.unsupported(cmd)
		s.background, s.facts.Private, s.stdin = true, true, unknownInput()
		s.isolated(func() { s.stmt(cmd.Stmt) })
	default:
		s.unsupported(cmd)
	}
}

func (s scope) unsupported(node syntax.Node) {
	kind := strings.TrimPrefix(fmt.Sprintf("%T", node), "*syntax.")
	s.hide(s.src.span(node), "uses a form of shell that is not analysed ("+kind+")", "write it in a plainer form")
}

func (s scope) condition(list []*syntax.Stmt) outcome {
	s.tested = true
	return s.stmts(list)
}

func isPipe(op syntax.BinCmdOperator) bool { return op == syntax.Pipe || op == syntax.PipeAll }

// link is one statement of a chain, with the operator before it.
type link struct {
	op   syntax.BinCmdOperator
	stmt *syntax.Stmt
}

// chain flattens a pipeline or an and-or list, which the parser nests to the left without limit.
func chain(cmd *syntax.BinaryCmd) []link {
	links := make([]link, 0, 4)
	for {
		links = append(links, link{cmd.Op, cmd.Y})
		inner, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner.Op) != isPipe(cmd.Op) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			break
		}
		cmd = inner
	}
	links = append(links, link{stmt: cmd.X})
	slices.Reverse(links)
	return links
}

func (s scope) pipe(cmd *syntax.BinaryCmd) (out outcome) {
	s.pipelines++
	s.pipeline, s.pipeActions = s.pipelines, len(s.facts.Actions)
	for i, stage := range chain(cmd) {
		if s.stage, s.piped = i, stage.stmt; i > 0 {
			if s.stdin = out.output; s.stdin == nil || stage.op == syntax.PipeAll {
				s.stdin = unknownInput()
			}
			if stage.op == syntax.Pipe {
				s.stdin.listing = out.listing
			}
			s.stdin.loops = s.loops
		}
		s.isolated(func() { out = s.stmt(stage.stmt) })
	}
	return outcome{prints: out.prints, listing: out.listing}
}

func (s scope) andOr(cmd *syntax.BinaryCmd) {
	links := chain(cmd)
	tested := s.tested
	s.tested = true
	out := s.stmt(links[0].stmt)
	if len(links) == 2 && links[1].op == syntax.OrStmt && out.arrived != nil && alwaysExits(links[1].stmt) {
		s.perhaps(func() { s.stmt(links[1].stmt) })
		s.shell.set(cwdKey, out.arrived)
		return
	}
	// In a run of one operator, each statement runs only if the one before it did.
	from := len(s.shell.trail)
	for i := 1; i < len(links); i++ {
		if i > 1 && links[i].op != links[i-1].op {
			s.merge(from)
			from, out = len(s.shell.trail), outcome{}
		}
		if links[i].op == syntax.AndStmt && out.arrived != nil {
			s.shell.set(cwdKey, out.arrived)
		}
		s.tested = tested || i+1 < len(links)
		out = s.stmt(links[i].stmt)
	}
	s.merge(from)
}

func alwaysExits(stmt *syntax.Stmt) bool {
	if stmt.Background || len(stmt.Redirs) > 0 {
		return false
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		return len(cmd.Stmts) > 0 && alwaysExits(cmd.Stmts[len(cmd.Stmts)-1])
	case *syntax.CallExpr:
		return len(cmd.Args) > 0 && cmd.Args[0].Lit() == "exit" && (len(cmd.Args) == 1 || len(cmd.Args) == 2 && len(cmd.Args[1].Lit()) == 1)
	}
	return false
}

func (s scope) ifClause(clause *syntax.IfClause) {
	out := s.condition(clause.Cond)
	s.perhaps(func() {
		for {
			s.perhaps(func() {
				if out.arrived != nil {
					s.shell.set(cwdKey, out.arrived)
				}
				s.stmts(clause.Then)
			})
			if clause = clause.Else; clause == nil {
				return
			}
			out = s.condition(clause.Cond)
		}
	})
}

func (s scope) forClause(clause *syntax.ForClause) {
	switch loop := clause.Loop.(type) {
	case *syntax.CStyleLoop:
		s.arithmetic(loop.Init)
		s.repeated(func(s scope) {
			s.arithmetic(loop.Cond)
			s.perhaps(func() { s.stmts(clause.Do) })
			s.arithmetic(loop.Post)
		})
	case *syntax.WordIter:
		items := s.loopItems(loop)
		if clause.Select {
			items = unknownValues
			s.stdin.touch()
		}
		s.repeated(func(s scope) {
			s.assign(loop.Name.Value, items, s.src.span(loop.Name))
			s.stmts(clause.Do)
		})
	default:
		s.unsupported(clause)
	}
}

func (s scope) loopItems(loop *syntax.WordIter) (items []value) {
	if !loop.InPos.IsValid() {
		return s.allParams()
	}
	for _, word := range loop.Items {
		items = union(items, s.elements(word))
	}
	if items == nil {
		return unknownValues
	}
	return items
}

func (s scope) caseClause(clause *syntax.CaseClause) {
	s.template(clause.Word)
	for _, item := range clause.Items {
		s.perhaps(func() {
			for _, pattern := range item.Patterns {
				if t := s.template(pattern); t.written == "esac" { // inside $( ), bash 5.2 drops the parenthesis before it
					s.hide(t.span, "is a keyword used as a pattern", "quote it")
				}
			}
			s.stmts(item.Stmts)
		})
	}
}
