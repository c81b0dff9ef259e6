package shell

import (
	"slices"
	"strings"

	"postern/engine/catalogue"
	"postern/engine/snippet"
)

// This file follows the code that a program is given: in a word, in a file or on its standard input.

func (s scope) followScript(inv *invocation, file arg) {
	action := Action{Kind: KindUncatalogued, Command: inv.index, Span: file.span, Detail: "runs a file whose contents are not known"}
	switch fromStdin := file.is("-") || file.is("/dev/stdin"); {
	case fromStdin && inv.Stdin != "":
		s.followInput(inv)
		return
	case fromStdin || isStream(file.value) && !file.is("/dev/null"):
		action.Kind, action.Detail = KindHidden, "runs code that another command produces"
	}
	s.report(action)
}

// followInput is for a program that takes code on its standard input.
func (s scope) followInput(inv *invocation) {
	action := Action{Command: inv.index, Span: inv.span}
	switch in := s.takeInput(); in.kind {
	case noInput:
	case fromText:
		text := arg{value: in.text, span: inv.span}
		if inv.Stdin != catalogue.RoleShell {
			s.followCode(inv, inv.Stdin, text)
			return
		}
		s.stdin = &input{kind: fromUnknown, holdsScript: true, reader: inv.span}
		if s.wrap(inv) {
			s.newShell(inv, text)
		}
	case fromFile:
		action.Kind, action.Detail = KindUncatalogued, "runs a file whose contents are not known"
		s.report(action)
	default:
		action.Kind, action.Detail = KindHidden, "runs code that another command produces"
		action.Remedy = "put the code itself in the command"
		s.report(action)
	}
}

func (s scope) followCode(inv *invocation, language catalogue.Role, code arg) {
	if language == catalogue.RoleCode {
		s.report(Action{Kind: KindHidden, Command: inv.index, Span: code.span, Detail: "is code in a language that cannot be judged"})
		return
	}
	if s.spend(len(code.text)/bytesPerUnit) && (code.known() || language != catalogue.RoleJQ) {
		s.reportFindings(inv, code, snippet.Examine(string(language), withoutHoles(code.value, "0")))
	}
}

func (s scope) examineWords(inv *invocation, language catalogue.Role, words []arg) {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.text
	}
	open := slices.IndexFunc(words, func(word arg) bool { return !word.known() })
	if open > 0 && len(snippet.ExamineOpenWords(string(language), texts[:open])) == 0 {
		return
	}
	s.reportFindings(inv, joinWords(words, " "), snippet.ExamineWords(string(language), texts))
}

// withoutHoles gives text that shows what the literal parts of some code would do.
func withoutHoles(code value, filler string) string {
	if !code.has(holed) {
		return code.text
	}
	return strings.ReplaceAll(strings.ReplaceAll(code.text, UnknownPart, filler), NonEmptyPart, filler)
}

func (s scope) reportFindings(inv *invocation, code arg, findings []snippet.Finding) {
	if !code.known() {
		action := Action{Kind: KindUnknownWord, Command: inv.index, Span: code.span, Remedy: "write the text itself, in single quotes",
			Detail: "is not known until run time, and " + inv.name + " runs it as a program"}
		if code.text == UnknownPart || code.text == NonEmptyPart {
			action.Kind = KindHidden
		}
		s.report(action)
	}
	for _, finding := range findings {
		action := Action{Kind: KindHidden, Command: inv.index, Span: code.span, Detail: "is not a plain read: " + finding.Detail}
		file := arg{value: literal(finding.Path), span: code.span}
		if finding.Path == "" {
			file.value = anything
		}
		switch finding.Kind {
		case snippet.Reads:
			s.reportAll(inv, s.appendPaths(nil, Action{Kind: KindRead}, file))
			continue
		case snippet.Writes:
			s.reportAll(inv, s.appendOutput(nil, file))
			continue
		case snippet.Runs:
			inner := s
			inner.stdin = unknownInput()
			if inner.loops++; inner.wrap(inv) {
				inner.newShell(&invocation{index: inv.index}, arg{value: literal(finding.Text), span: code.span})
			}
			continue
		case snippet.Changes:
			action.Kind = KindChange
		case snippet.Destroys:
			action.Kind = KindDestroy
		}
		if code.known() || action.Kind != KindHidden { // otherwise the filler may be what was not understood
			s.report(action)
		}
	}
}
