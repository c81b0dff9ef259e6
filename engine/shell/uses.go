package shell

import (
	"cmp"
	"slices"
	"strings"

	"postern/engine/catalogue"
)

// followUses reports the command's effect and what it does with each word. It returns true if the command hands its
// standard input on to another.
func (s scope) followUses(inv *invocation, inShell bool) (wraps bool) {
	before := len(s.facts.Actions)
	if slices.ContainsFunc(inv.Uses, func(u catalogue.Use) bool { return u.Role == catalogue.RoleDir }) {
		s.isolated(func() { wraps = s.followInDirectory(inv) })
	} else {
		wraps = s.followEach(inv, inShell)
	}
	s.reportEffect(inv, s.facts.Actions[before:])
	return wraps
}

// followInDirectory counts paths from the directory that an option names. Programs differ on which of their paths
// that applies to, so the values of other options count from both.
func (s scope) followInDirectory(inv *invocation) bool {
	for _, use := range inv.Uses {
		if !use.Operand && use.Role.IsPath() {
			s.followPath(inv, use)
		}
	}
	for _, use := range inv.Uses {
		if use.Role == catalogue.RoleDir {
			s.shell.set(cwdKey, s.directories(inv.word(use).value))
		}
	}
	return s.followEach(inv, false)
}

func (s scope) followEach(inv *invocation, inShell bool) (wraps bool) {
	var script []arg // the pieces that a program joins
	var language catalogue.Role
	for _, use := range inv.Uses {
		switch role := use.Role; role {
		case catalogue.RoleCommand, catalogue.RoleExec, catalogue.RoleShell:
			s.followWrapped(inv, use, inShell)
			wraps = true
		case catalogue.RoleURL, catalogue.RoleHost, catalogue.RoleSend:
			s.followHost(inv, role, inv.word(use))
		case catalogue.RoleSed, catalogue.RoleSedExtended, catalogue.RoleAwk, catalogue.RoleMySQL:
			script, language = append(script, inv.word(use)), role
		case catalogue.RoleRedis, catalogue.RoleBird:
			s.examineWords(inv, role, inv.words(use))
		case catalogue.RoleScript:
			s.followScript(inv, inv.word(use))
		case catalogue.RoleVariable, catalogue.RoleArray:
			s.overwrite(inv.word(use), role == catalogue.RoleArray)
		case catalogue.RoleCode:
			s.followCode(inv, role, inv.word(use))
		default:
			if role.IsPath() {
				s.followPath(inv, use)
			} else if role.IsLanguage() {
				s.followCode(inv, role, inv.word(use))
			}
		}
	}
	switch {
	case language == catalogue.RoleMySQL:
		s.followCode(inv, language, joinWords(script, " "))
	case language != "":
		s.followCode(inv, language, joinWords(script, "\n"))
	}
	if language == catalogue.RoleAwk {
		s.checkAwkFiles(inv)
	}
	if inv.EncodesStdin {
		s.encodeInput(inv)
	}
	if inv.ReadsStdin {
		s.followInput(inv)
	}
	return wraps
}

func (s scope) checkAwkFiles(inv *invocation) {
	for _, use := range inv.Uses {
		word := inv.word(use)
		fits := word.mayStartWith("/inet/") || word.mayStartWith("/inet4/") || word.mayStartWith("/inet6/")
		chosen := word.has(holed) && !word.has(inherited|fromHost) || strings.Contains(word.text, "tcp/") || strings.Contains(word.text, "udp/")
		switch {
		case !use.Role.IsPath():
		case fits && strings.HasPrefix(word.head(), "/inet"):
			s.report(Action{Kind: KindSend, Command: inv.index, Span: word.span, Detail: "is a network connection to gawk"})
		case chosen && (fits && !word.has(homed) || word.has(splits)):
			s.report(Action{Kind: KindUnknownWord, Command: inv.index, Span: word.span, Remedy: `use cat -- "$file" | awk`,
				Detail: "could name a network connection under /inet, which gawk would open"})
		}
	}
}

// encodeInput reports the files that reach an encoder through a redirection or a pipe.
func (s scope) encodeInput(inv *invocation) {
	if s.stdin.kind == fromFile {
		s.reportAll(inv, s.appendPaths(nil, Action{Kind: KindEncode}, arg{value: s.stdin.text, span: inv.span}))
	}
	if s.stage == 0 || !s.spend(len(s.facts.Actions)-s.pipeActions) {
		return
	}
	for _, action := range s.facts.Actions[s.pipeActions:] {
		if action.Kind == KindRead {
			action.Kind, action.Command = KindEncode, inv.index
			s.report(action)
		}
	}
}

func joinWords(words []arg, separator string) arg {
	joined := words[0]
	var j joiner
	for i, word := range words {
		if i > 0 {
			j.add(literal(separator))
			joined.span.End = max(joined.span.End, word.span.End)
		}
		j.add(word.value)
	}
	joined.value = j.take()
	return joined
}

func (s scope) reportEffect(inv *invocation, reported []Action) {
	action := Action{Command: inv.index, Span: inv.span}
	switch inv.Does {
	case catalogue.Read:
		return
	case catalogue.Files:
		if slices.ContainsFunc(reported, func(a Action) bool {
			return a.Path != "" && a.Kind != KindRead && a.Kind != KindList && a.Kind != KindEncode
		}) {
			return
		}
		action.Kind, action.Detail = KindChange, "changes files"
	case catalogue.Send:
		if slices.ContainsFunc(reported, func(a Action) bool { return a.Kind == KindSend && a.Command == inv.index }) {
			return
		}
		action.Kind, action.Detail = KindSend, "makes an outbound request"
	case catalogue.Secret:
		action.Kind, action.Detail = KindSecret, cmp.Or(inv.Why, "prints key material")
		s.report(action)
		action.Kind = KindChange
	case catalogue.Destroy:
		action.Kind, action.Detail = KindDestroy, "loses data or availability"
	case catalogue.Hidden:
		action.Kind, action.Detail = KindHidden, "runs code that cannot be judged"
	case catalogue.Wipe:
		action.Kind, action.Detail = KindWipe, "destroys a system or a disk"
	default:
		action.Kind, action.Detail = KindChange, "may change the host"
	}
	action.Detail = cmp.Or(inv.Why, action.Detail)
	s.report(action)
}

func (s scope) followPath(inv *invocation, use catalogue.Use) {
	word, proto := inv.word(use), Action{Recursive: inv.Recursive && use.Operand}
	switch use.Role {
	case catalogue.RoleRead, catalogue.RoleEncode:
		if word.is("-") || use.Arg < 0 && !inv.Recursive {
			return
		}
		proto.Kind = string(use.Role)
	case catalogue.RoleOutput, catalogue.RoleOutputOrDash:
		if use.Role == catalogue.RoleOutput || !word.is("-") {
			s.reportAll(inv, s.appendOutput(nil, word))
		}
		return
	case catalogue.RoleDevice:
		proto.Kind = KindFormat
	case catalogue.RoleDeleteWithin:
		proto.Kind, proto.Recursive, word.value = KindDelete, true, within(word.value)
	default:
		proto.Kind = string(use.Role) // list, write, alter and delete
	}
	var buffer [2]Action
	s.reportAll(inv, s.appendPaths(buffer[:0], proto, word))
}

// within stands for a directory or anything under it.
func within(dir value) value {
	inside := concat(dir.without(plural), literal("/"), hole(nonEmpty))
	inside.prefix = min(inside.prefix, dir.prefix)
	return inside
}

func (s scope) reportAll(inv *invocation, actions []Action) {
	for _, action := range actions {
		action.Command = inv.index
		s.report(action)
	}
}

func (s scope) followHost(inv *invocation, role catalogue.Role, word arg) {
	action := Action{Kind: KindFetch, Command: inv.index, Span: word.span, Detail: "connects to a host that is not plainly this one's loopback"}
	if file, ok := localFile(word.value); ok {
		s.reportAll(inv, s.appendPaths(nil, Action{Kind: KindRead}, arg{value: file, span: word.span}))
	}
	plain := true
	if role == catalogue.RoleHost && !strings.Contains(word.text, "://") {
		if word.known() && strings.HasPrefix(word.text, "/") && !strings.Contains(word.text, ",") {
			return // a local socket
		}
		if word.known() {
			action.Host = hostOf(word.text)
		}
	} else {
		action.Host, plain = urlHost(word.value)
	}
	if word.has(splits) {
		action.Host = ""
	}
	if !plain || role == catalogue.RoleSend {
		action.Kind, action.Detail = KindSend, cmp.Or(inv.Why, "makes an outbound request")
	}
	s.report(action)
}
