package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/catalogue"
)

const (
	// maxDepth bounds wrappers, nested shells and function calls together.
	maxDepth = 100

	// maxCommands and maxActions bound the memory that the facts take.
	maxCommands = 100_000
	maxActions  = 100_000

	// Loops, functions and variables let a short script stand for a great deal, so the work is bounded by the size of
	// the input. A unit is about one word handled or bytesPerUnit bytes copied.
	baseWork     = 200_000
	workPerByte  = 4
	maxWork      = 2_000_000
	bytesPerUnit = 32
)

var errTooMany = errors.New("the script has over 100,000 commands or paths; split it into several calls")

var errTooComplex = errors.New("the command expands to too much to be judged; " +
	"simplify its loops, functions and variables, or split it into several calls")

// analyzer holds what is common to the whole of one analysis.
type analyzer struct {
	catalogue   *catalogue.Catalogue
	facts       *Facts
	work        int // what is left
	err         error
	pipelines   int
	sideOutputs int // how many >(...) have been seen, which print to the output of the command around them

	exports  []export
	programs []*catalogue.Program // those that the exports reach

	// Opening /dev/stdout reopens whatever is behind it, for writing. That is harmless unless a file got there.
	reopensOutput *Span
	fileOnOutput  bool
}

// source is a text being analysed: the script, or text found inside it.
type source struct {
	text    string
	dialect string
	whole   bool  // it is all that a shell runs, unlike the text of an eval
	within  *Span // where nested text is in the script

	heredocs map[*syntax.Redirect]string // their bodies, as written
}

// scope is where in a script the analysis stands. It is passed by value, so a change reaches only what is inside.
type scope struct {
	*analyzer
	src   *source
	shell *shellState
	stdin *input

	parent          int
	via             []string
	redirects       []Redirect
	env             []export // from NAME=value before the commands around this one
	pipeline, stage int
	piped           *syntax.Stmt // the statement of that stage
	pipeActions     int          // where the actions of that pipeline begin
	loops, depth    int
	background      bool
	tested          bool // a failure here does not end the script, even under set -e
	ownInput        bool // the command in hand redirects its standard input
	inFunction      bool
	captured        bool // inside a substitution
	loopGoesOn      int  // in a loop's condition: 1 if the loop goes on when this succeeds, -1 if when it fails
}

// Analyze reports what the script would do. The error is a *SyntaxError, a limit that the script exceeds, or a
// fault in a catalogue entry.
func Analyze(c *catalogue.Catalogue, script Script) (*Facts, error) {
	dialect := cmp.Or(script.Dialect, DialectBash)
	if dialect != DialectBash && dialect != DialectSh && dialect != DialectNone {
		return nil, fmt.Errorf("%q is not a shell dialect; use bash, sh or none", dialect)
	}
	a := &analyzer{
		catalogue: c,
		facts:     &Facts{Commands: make([]Command, 0, 4)},
		work:      min(baseWork+workPerByte*(len(script.Text)+len(script.Stdin)), maxWork),
	}
	s := scope{analyzer: a, src: &source{text: script.Text, dialect: dialect, whole: true}, parent: -1, stdin: &input{}}
	if dialect == DialectNone {
		s.src.dialect = DialectSh
	}
	file, err := parse(script.Text, s.src.dialect)
	if err != nil {
		return nil, err
	}
	s.shell = &shellState{login: script.Container == "", params: &params{vague: true}}
	s.enter(script)
	s.program(file)
	s.finishShell()
	s.checkExports()
	if a.reopensOutput != nil && a.fileOnOutput {
		s.report(Action{Kind: KindWrite, Command: -1, Path: UnknownPart, Span: *a.reopensOutput,
			Detail: "could write to a file that was opened for reading", Remedy: "use >&1 or >&2 rather than a path under /dev"})
	}
	if a.err != nil {
		return nil, a.err
	}
	a.facts.Trails, a.facts.Waits = a.sideOutputs > 0, slices.ContainsFunc(a.facts.Commands, waits)
	plain := s.plainWords(file)
	if dialect == DialectNone && (plain == nil || strings.ContainsAny(strings.TrimSpace(script.Text), "\n;#'\"\\")) {
		s.hide(Span{0, len(script.Text)}, "is more than plain words, and this host has no shell to read it",
			"send one line of plain words")
	}
	if plain != nil && !s.isBuiltin(plain[0]) {
		a.facts.Simple = plain
	}
	return a.facts, nil
}

// enter applies the parts of a call that are not its text.
func (s *scope) enter(script Script) {
	if script.Sudo {
		s.via = []string{"sudo"}
	}
	if script.Stdin != "" {
		s.stdin = textInput(literal(script.Stdin))
	}
	s.shell.dirs = homeDir
	if script.Container != "" {
		s.shell.dirs = unknownDir
	}
	if script.Cwd != "" {
		s.noteText(script.Cwd, Span{})
		cwd := literal(script.Cwd)
		if cwd.text[0] == '~' {
			cwd = homeValue(cwd.text)
		}
		s.shell.dirs = s.destinations(cwd)
	}
	for _, entry := range script.HostEnv {
		name, text, _ := strings.Cut(entry, "=")
		s.noteText(text, Span{})
		s.shell.set(name, []value{literal(text)})
		s.shell.mark(name, inEnvironment)
	}
	for _, entry := range script.Env {
		name, text, _ := strings.Cut(entry, "=")
		s.noteText(text, Span{})
		s.shell.mark(name, inEnvironment)
		s.assign(name, []value{literal(text)}, Span{})
	}
}

// plainWords returns the words of a script that is one command of literal words, or nil.
func (s scope) plainWords(file *syntax.File) []string {
	if len(file.Stmts) != 1 || len(s.facts.Commands) == 0 {
		return nil
	}
	stmt := file.Stmts[0]
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	words := s.facts.Commands[0].Words
	if !ok || stmt.Negated || stmt.Background || len(stmt.Redirs)+len(call.Assigns) > 0 || len(words) != len(call.Args) {
		return nil
	}
	for _, action := range s.facts.Actions {
		if action.Kind == KindHidden && action.Command < 0 {
			return nil // the shell may not read the words as the parser did
		}
	}
	plain := make([]string, len(words))
	for i, word := range call.Args {
		if !words[i].Known || !isLiteral(word.Parts, false) {
			return nil
		}
		plain[i] = words[i].Text
	}
	return plain
}

func isLiteral(parts []syntax.WordPart, quoted bool) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
		case *syntax.Lit:
			if !quoted && strings.Contains(part.Value, "~") {
				return false
			}
		case *syntax.DblQuoted:
			if !isLiteral(part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (a *analyzer) lookup(name string) *catalogue.Program {
	program, err := a.catalogue.Lookup(name)
	a.fail(err)
	return program
}

func (a *analyzer) isBuiltin(name string) bool {
	program := a.lookup(name)
	return program != nil && program.Builtin
}

func (a *analyzer) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

// spend reports whether the analysis may go on after that much more work.
func (a *analyzer) spend(units int) bool {
	if a.work -= units; a.work < 0 {
		a.fail(errTooComplex)
	}
	return a.err == nil
}

// descend reports whether the analysis may go one level deeper.
func (s *scope) descend() bool {
	if s.depth++; s.depth > maxDepth {
		s.fail(errTooDeep)
	}
	return s.spend(1)
}

func (a *analyzer) report(action Action) {
	switch n := len(a.facts.Actions); {
	case n == maxActions:
		a.fail(errTooMany)
	case n == 0 || a.facts.Actions[n-1] != action:
		a.spend(1 + len(action.Path)/bytesPerUnit)
		a.facts.Actions = append(a.facts.Actions, action)
	}
}

// hide reports a piece of syntax that cannot be followed.
func (a *analyzer) hide(span Span, detail, remedy string) {
	a.report(Action{Kind: KindHidden, Command: -1, Span: span, Detail: detail, Remedy: remedy})
}

func (src *source) spanOf(start, end int) Span {
	if src.within != nil {
		return *src.within
	}
	end = min(end, len(src.text))
	return Span{min(start, end), end}
}

func (src *source) span(node syntax.Node) Span {
	return src.spanOf(offset(node.Pos()), offset(node.End()))
}

func (src *source) slice(start, end int) string {
	end = min(end, len(src.text))
	return src.text[min(start, end):end]
}

func (src *source) written(node syntax.Node) string {
	return src.slice(offset(node.Pos()), offset(node.End()))
}

func offset(pos syntax.Pos) int { return int(pos.Offset()) }
