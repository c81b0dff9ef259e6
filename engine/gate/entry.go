package gate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

// This file parses allow and deny entries into the form that policy/entries.rego describes.

const (
	furtherWords = "..."
	toolPrefix   = "tool:"
)

// entry is a parsed allow or deny entry.
type entry struct {
	text     string
	open     bool
	commands []shell.Command // the entry's own command, then any that it wraps
	words    []shell.Word
	tool     string // the tool that a tool: entry names
}

// entryTerm parses an entry and converts it for the list that it is in. An error's text follows the quoted entry.
func (g *Gate) entryTerm(written string, convert func(*entry) (*ast.Term, error)) (*ast.Term, error) {
	parsed, err := g.parseEntry(written)
	if err != nil {
		return nil, err
	}
	return convert(parsed)
}

func (g *Gate) parseEntry(written string) (*entry, error) {
	facts, err := g.analyze(shell.Script{Text: written})
	if syntax, ok := errors.AsType[*shell.SyntaxError](err); ok {
		return nil, fmt.Errorf("is not valid shell (%s); quote what is meant as text", syntax.Message)
	} else if err != nil {
		return nil, err
	}
	if len(facts.Commands) == 0 || len(facts.Commands[0].Words) == 0 {
		return nil, errors.New("names no command")
	}
	e := &entry{text: written, commands: facts.Commands, words: facts.Commands[0].Words}
	if err := e.checkIsOneCommand(); err != nil {
		return nil, err
	}
	if last := len(e.words) - 1; e.isEllipsis(e.words[last]) {
		e.open, e.words = true, e.words[:last]
	}
	switch {
	case len(e.words) == 0:
		return nil, errors.New("names no program; to allow or refuse everything, set the server's policy")
	case slices.ContainsFunc(e.words, e.isEllipsis):
		return nil, errors.New("has ... before its last word; use * for one word, or put ... last")
	}
	return e, e.findTool()
}

func (e *entry) checkIsOneCommand() error {
	own := &e.commands[0]
	beside := slices.ContainsFunc(e.commands[1:], isOutermost)
	if beside || own.Background || own.InLoop {
		return errors.New("is not one plain command; give each command of a pipeline or list its own entry")
	}
	words := slices.Clone(own.Words)
	for _, redirect := range own.Redirects {
		words = append(words, redirect.Target)
	}
	for _, assign := range own.Assigns {
		words = append(words, assign.Value)
	}
	for _, word := range words {
		if !word.Known && !word.Glob {
			return fmt.Errorf("has %s, which is not known until run time; use * in its place", word.Text)
		}
	}
	return nil
}

func (e *entry) isEllipsis(word shell.Word) bool {
	return word.Text == furtherWords && strings.HasSuffix(e.text[:word.Span.End], furtherWords)
}

func (e *entry) findTool() error {
	words := e.words
	if len(words) > 1 && words[0].Text == "sudo" {
		words = words[1:]
	}
	name, ok := strings.CutPrefix(words[0].Text, toolPrefix)
	if !ok {
		return nil
	}
	// A misspelt name in a deny entry would otherwise refuse nothing, unnoticed.
	tools := []string{"db", "exec", "files", "health", "inspect", "job", "logs", "service", "transfer", "write", "*"}
	if !slices.Contains(tools, name) {
		return fmt.Errorf("names no tool; write %sNAME with one of %s", toolPrefix, strings.Join(tools, " "))
	}
	e.tool = name
	return nil
}

func (e *entry) allowTerm() (*ast.Term, error) {
	if runsShellText(e.tool) {
		return nil, errors.New("would allow nothing; list the commands themselves, or set the server's policy to full")
	}
	var extras []*ast.Term
	for _, assign := range e.commands[0].Assigns {
		// The shell expands no wildcard in an assignment, so the facts do not mark one.
		value := assign.Value
		value.Glob = strings.Contains(value.Text, "*") && !strings.ContainsAny(e.text[value.Span.Start:value.Span.End], `'"\`)
		extras = append(extras, object(text("name", assign.Name+"="), has("value", patternTerm(value))))
	}
	for _, redirect := range e.commands[0].Redirects {
		extras = append(extras, object(text("name", redirect.Op), has("value", patternTerm(redirect.Target))))
	}
	return object(append(e.fields(e.words), has("extras", ast.ArrayTerm(extras...)))...), nil
}

func (e *entry) fields(words []shell.Word) []field {
	first := ast.InternedNullTerm
	if words[0].Known {
		first = ast.StringTerm(words[0].Text)
	}
	return []field{
		text("text", e.text), list("words", words, patternTerm), has("first", first), flag("open", e.open), flag("tool", e.tool != ""),
	}
}

func (e *entry) denyTerm() (*ast.Term, error) {
	if own := &e.commands[0]; len(own.Assigns)+len(own.Redirects) > 0 {
		return nil, errors.New("has an assignment or a redirection, but deny entries match words alone; " +
			"leave it out, or write a Rego rule in policyDirs")
	}
	words := slices.Clone(e.words)
	if words[0].Known && e.tool == "" {
		words[0].Text = path.Base(words[0].Text)
	}
	return object(append(e.fields(words), e.meaning()...)...), nil
}

// meaning is the entry as the catalogue reads it, if the catalogue accounts for all of its words.
func (e *entry) meaning() []field {
	command, sudo := &e.commands[0], false
	if command.Entry == "sudo" && len(command.Options) == 0 && len(e.commands) > 1 {
		command, sudo = &e.commands[1], true
	}
	operands := slices.DeleteFunc(slices.Clone(command.Operands), e.isEllipsis)
	accounted := len(strings.Fields(command.Entry)) + len(command.Options) + len(command.Operands)
	options := slices.Clone(command.Options)
	for i, option := range options {
		if option.Value != (shell.Word{}) && !strings.HasPrefix(e.text[option.Value.Span.Start:], "-") {
			accounted++
		}
		if e.isEllipsis(option.Value) {
			options[i].Value = shell.Word{Text: "*", Glob: true}
		}
	}
	if command.Entry == "" || accounted < len(command.Words) {
		return nil
	}
	return []field{has("meaning", object(
		text("entry", command.Entry), flag("sudo", sudo), list("operands", operands, patternTerm),
		list("options", options, func(option shell.Option) *ast.Term {
			return object(text("name", option.Name), has("value", patternTerm(option.Value)))
		}),
	))}
}

// patternTerm is a word of an entry. Its only wildcard is *.
func patternTerm(word shell.Word) *ast.Term {
	if !word.Glob || !strings.Contains(word.Text, "*") {
		return ast.StringTerm(word.Text)
	}
	var pattern strings.Builder
	for i, r := range word.Text {
		if r == '*' && i > 0 && word.Text[i-1] == '*' {
			continue // Rego's ** would cross a slash.
		}
		if strings.ContainsRune(`\?[]{}`, r) {
			pattern.WriteByte('\\')
		}
		pattern.WriteRune(r)
	}
	return object(text("glob", pattern.String()))
}
