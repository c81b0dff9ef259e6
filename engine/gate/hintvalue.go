package gate

import (
	"bytes"
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"sync"

	"postern/engine/shell"
)

// hintValue says where one argument of a suggested call comes from. #HintSource in schema/hint.cue has the fields.
type hintValue struct {
	Literal any `json:"-"`

	Text, Option, Piped, Recent   string
	Database                      string
	Word, Operand, WrapperOperand *int
	Substitution                  string
	Redirect                      []string
	FirstOf, Join                 []hintValue

	Number, Optional, Query bool
	Like                    string // a regular expression that the value must match

	like func() *regexp.Regexp
}

func (v *hintValue) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &v.Literal)
	}
	type fields hintValue
	if err := json.Unmarshal(data, (*fields)(v)); err != nil || v.Like == "" {
		return err
	}
	like := v.Like
	v.like = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(like) })
	_, err := syntax.Parse(like, syntax.Perl)
	return err
}

// presence tells a value that the command lacks from one that it has but that cannot be passed on.
type presence int

const (
	absent presence = iota
	present
	unusable
)

func ifAny(text string) (string, presence) {
	if text == "" {
		return "", absent
	}
	return text, present
}

// fill gives the suggested call's arguments, or false if one that it needs cannot be had.
func (s *subject) fill(rule *HintRule) (map[string]any, bool) {
	arguments := s.arguments(rule)
	cwd, moved := arguments["cwd"]
	for name, value := range arguments {
		if !slices.Contains(rule.Carry, name) {
			delete(arguments, name)
		} else if value == nil {
			return nil, false
		}
	}
	for name, from := range rule.values {
		switch value, found := s.value(from); {
		case found == present && from.Query && !s.isQuery(value):
			return nil, false
		case found == present:
			arguments[name] = value
		case found == unusable || !from.Optional:
			return nil, false
		}
	}
	if name, isText := arguments[rule.Path].(string); isText && moved {
		folder, known := cwd.(string)
		if !known && !strings.HasPrefix(name, "/") {
			return nil, false
		}
		if name == "." {
			name = ""
		}
		arguments[rule.Path] = within(folder, name)
	}
	return arguments, true
}

func (s *subject) value(from hintValue) (any, presence) {
	if from.Literal != nil {
		return from.Literal, present
	}
	if from.Database != "" {
		return s.fromDatabase(from.Database)
	}
	if from.FirstOf != nil {
		return s.firstOf(from.FirstOf)
	}
	text, found := s.text(from)
	if found == present && from.like != nil && !from.like().MatchString(text) {
		return nil, unusable
	}
	if found != present || !from.Number {
		return text, found
	}
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return nil, unusable
	}
	return int(number), present
}

// firstOf looks at every choice, since one that cannot be passed on means that the command does something else.
func (s *subject) firstOf(choices []hintValue) (first any, found presence) {
	for _, choice := range slices.Backward(choices) {
		switch value, has := s.value(choice); has {
		case unusable:
			return nil, unusable
		case present:
			first, found = value, present
		}
	}
	return first, found
}

func (s *subject) text(from hintValue) (string, presence) {
	switch {
	case from.Join != nil:
		var joined strings.Builder
		for _, part := range from.Join {
			value, found := s.value(part)
			text, isText := value.(string)
			if found != present || !isText {
				return "", found &^ present
			}
			joined.WriteString(text)
		}
		return joined.String(), present
	case from.Text == "script":
		return s.script, present
	case from.Recent == "job":
		return ifAny(s.call.Recent.Job)
	case from.Recent == "servers":
		return ifAny(strings.Join(s.earlierAndNow(), ","))
	case s.index < 0:
		return "", absent
	case from.Text == "command":
		return ifAny(s.spelling(s.index))
	case from.Text == "subcommand":
		entry := s.Commands[s.index].Entry
		return ifAny(entry[strings.LastIndexByte(entry, ' ')+1:])
	case from.Text == "rest":
		return ifAny(s.rest(s.index))
	case from.Text == "foreground":
		return ifAny(s.foreground(s.index))
	case from.Text == "input":
		return ifAny(s.literalInput(s.index))
	case from.Substitution != "":
		script, _ := s.word(hintValue{Operand: new(0)})
		return ifAny(literalSubstitution(script)[from.Substitution])
	case from.Piped == "grep":
		return ifAny(s.output().grep)
	case from.Piped == "lines":
		return ifAny(s.output().lines)
	}
	return s.word(from)
}

func (s *subject) word(from hintValue) (string, presence) {
	command := &s.Commands[s.index]
	var words []shell.Word
	place := -1
	switch {
	case from.Redirect != nil:
		for _, redirect := range slices.Backward(command.Redirects) {
			if slices.Contains(from.Redirect, redirect.Op) {
				if !redirect.Target.Known {
					return "", unusable
				}
				return redirect.Target.Text, present
			}
		}
	case from.Word != nil:
		words, place = command.Words, *from.Word
	case from.Operand != nil:
		words, place = command.Operands, *from.Operand
	case from.WrapperOperand != nil && command.Parent >= 0:
		command = &s.Commands[command.Parent]
		words, place = command.Operands, *from.WrapperOperand
	default:
		for _, option := range command.Options {
			if option.Name == from.Option {
				words = append(words, option.Value)
			}
		}
		if len(words) > 1 { // such as two units
			return "", unusable
		}
		if len(words) == 1 && words[0] == (shell.Word{}) {
			return "", absent
		}
	}
	if place < 0 {
		place = len(words) - 1
	}
	switch {
	case !allKnown(command.Words): // that word could be any number of others
		return "", unusable
	case place < 0 || place >= len(words):
		return "", absent
	}
	return words[place].Text, present
}

// literalInput is a command's stdin if the script spells it out, and otherwise "".
func (a analysed) literalInput(index int) string {
	root, _ := a.root(index)
	reader := &a.Commands[root]
	if text := hereDocument(reader); text != "" || reader.Stage != 1 {
		return text
	}
	i := slices.IndexFunc(a.Commands, func(c shell.Command) bool { return c.Pipeline == reader.Pipeline && c.Stage == 0 })
	if i < 0 || i != root-1 || !allKnown(a.Commands[i].Words) {
		return ""
	}
	switch writer := &a.Commands[i]; {
	case writer.Program == "cat" && len(writer.Words) == 1:
		return hereDocument(writer)
	case writer.Program == "echo" && len(writer.Words) > 1 && !strings.HasPrefix(writer.Words[1].Text, "-"):
		var words []string
		for _, word := range writer.Words[1:] {
			words = append(words, word.Text)
		}
		return strings.Join(words, " ") + "\n"
	}
	return ""
}

func hereDocument(command *shell.Command) string {
	for _, redirect := range slices.Backward(command.Redirects) {
		if redirect.Op == "<<" && redirect.Target.Known {
			return redirect.Target.Text
		}
	}
	return ""
}

// literalSubstitution has the "old" and "new" of a sed script that is one s command on plain text, and is nil for any
// other. A dot counts as plain: in a version or a host name it is meant so.
func literalSubstitution(script string) map[string]string {
	if len(script) < 2 || script[0] != 's' {
		return nil
	}
	parts := strings.Split(script[2:], script[1:2])
	if len(parts) != 3 || parts[2] != "" && parts[2] != "g" ||
		strings.ContainsAny(parts[0], "\\*[^$\n") || strings.ContainsAny(parts[1], "\\&\n") {
		return nil
	}
	return map[string]string{"old": parts[0], "new": parts[1]}
}

func allKnown(words []shell.Word) bool {
	return !slices.ContainsFunc(words, func(word shell.Word) bool { return !word.Known })
}

// spelling is a command as shell text that stands alone, or "".
func (a analysed) spelling(index int) string {
	command := &a.Commands[index]
	if !a.isInQuotes(index) {
		return a.source(command.Span)
	}
	if !allKnown(command.Words) || len(command.Assigns)+len(command.Redirects) > 0 {
		return ""
	}
	words := make([]string, len(command.Words))
	for i, word := range command.Words {
		words[i] = shell.Quote(word.Text)
	}
	return strings.Join(words, " ")
}

// rest is what a command hands over to: the command or script that it wraps or, for a cd that starts the script,
// what follows it after && or ; or a new line. It is empty if there is no such thing.
func (a analysed) rest(index int) string {
	command := &a.Commands[index]
	if index+1 == len(a.Commands) {
		return ""
	}
	if next := &a.Commands[index+1]; next.Parent == index {
		// The shell that expands a word is not the one that would expand it afterwards.
		expands := func(word shell.Word) bool { return !word.Known || strings.HasPrefix(word.Text, "~") }
		switch last := command.Words[len(command.Words)-1]; {
		case slices.ContainsFunc(command.Words, expands) || a.isInQuotes(index):
			return ""
		case a.isInQuotes(index+1) && next.Span == last.Span:
			return last.Text
		case a.isInQuotes(index+1) && next.Span.End == last.Span.End: // several words, which the wrapper joins
			return a.source(next.Span)
		case a.isInQuotes(index+1) || len(next.Assigns) > 0:
			return ""
		}
		return a.source(next.Span)
	}
	if command.Program != "cd" || command.Parent >= 0 || strings.TrimSpace(a.script[:command.Span.Start]) != "" {
		return ""
	}
	after := strings.TrimLeft(a.script[command.Span.End:], " \t")
	for _, separator := range []string{"&&", ";", "\n"} {
		if rest, ok := strings.CutPrefix(after, separator); ok {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

// foreground is the script up to a background command, without the "&" and the wrappers that put it there.
func (a analysed) foreground(index int) string {
	if a.isInQuotes(index) {
		wrapper := a.Commands[index].Parent
		if wrapper != 0 || len(a.Commands[0].Assigns) > 0 || len(a.Commands[0].Redirects) > 0 {
			return ""
		}
		if text, ok := shell.Foreground(a.rest(0)); ok && text != a.rest(0) {
			return text
		}
		return ""
	}
	text, ok := shell.Foreground(a.script)
	if !ok || a.Commands[index].Span.Start >= len(text) {
		return ""
	}
	for i := len(a.Commands) - 2; i >= 0; i-- {
		wrapper, inner := &a.Commands[i], &a.Commands[i+1]
		if slices.Contains([]string{"nohup", "setsid"}, wrapper.Entry) && inner.Parent == i && !a.isInQuotes(i) {
			if start, end := wrapper.Words[0].Span.Start, inner.Span.Start; start < end && end <= len(text) {
				text = text[:start] + text[end:]
			}
		}
	}
	if text == a.script {
		return ""
	}
	return text
}
