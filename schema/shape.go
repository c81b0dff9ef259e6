package schema

import (
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"

	"postern/engine/datafile"
)

// shape is one place in a schema. Its parts are worked out when first needed and then kept, so
// that ten thousand servers ask the evaluator about the schema no more often than one does.
type shape struct {
	value    cue.Value
	secret   bool
	required bool

	opened   bool
	choices  []*shape // the sides of a | b
	names    []string // of the fields, in the schema's order
	fields   map[string]*shape
	patterns []pattern
	item     *shape

	accepted map[scalar]bool
	wanted   string
}

// pattern is a [key]: value constraint.
type pattern struct{ key, value *shape }

type scalar struct {
	kind datafile.Kind
	text string
}

func (s *shape) part(value cue.Value) *shape {
	secret := value.Attribute("secret")
	return &shape{value: value, secret: s.secret || secret.Err() == nil}
}

func (s *shape) open() {
	if s.opened {
		return
	}
	s.opened = true
	if op, sides := cue.Dereference(s.value).Expr(); op == cue.OrOp {
		for _, side := range sides {
			s.choices = append(s.choices, s.part(side))
		}
		return
	}
	if item := s.value.LookupPath(cue.MakePath(cue.AnyIndex)); item.Exists() {
		s.item = s.part(item)
	}
	s.fields = map[string]*shape{}
	for fields, err := s.value.Fields(cue.Optional(true), cue.Patterns(true)); err == nil && fields.Next(); {
		selector, field := fields.Selector(), s.part(fields.Value())
		switch {
		case selector.ConstraintType() == cue.PatternConstraint:
			s.patterns = append(s.patterns, pattern{key: &shape{value: selector.Pattern()}, value: field})
		case selector.LabelType() == cue.StringLabel:
			field.required = selector.ConstraintType() == cue.RequiredConstraint ||
				!fields.IsOptional() && field.value.Validate(cue.Concrete(true)) != nil
			s.names = append(s.names, selector.Unquoted())
			s.fields[selector.Unquoted()] = field
		}
	}
}

func (s *shape) allows(kind cue.Kind) bool { return s.value.IncompleteKind()&kind != 0 }

// words returns the values of an enumeration of strings, or nil.
func (s *shape) words() []string {
	s.open()
	var words []string
	for _, choice := range s.choices {
		word, err := choice.value.String()
		if err != nil {
			return nil
		}
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

// want says what a value here must be.
func (s *shape) want() string {
	if s.wanted == "" {
		s.wanted = s.describe()
	}
	return s.wanted
}

func (s *shape) describe() string {
	for value := s.value; ; {
		attribute := value.Attribute("want")
		if text, err := attribute.String(0); err == nil {
			return text
		}
		root, path := value.ReferencePath()
		if !root.Exists() {
			break
		}
		value = root.LookupPath(path)
	}
	if words := s.words(); words != nil {
		for i, word := range words {
			words[i] = strconv.Quote(word)
		}
		return "one of " + strings.Join(words, ", ")
	}
	var kinds []string
	for _, kind := range []struct {
		kind cue.Kind
		name string
	}{
		{cue.StringKind, "text"}, {cue.NumberKind, "a number"}, {cue.BoolKind, "true or false"},
		{cue.ListKind, "a list"}, {cue.StructKind, "a group of name: value fields"},
	} {
		if s.allows(kind.kind) {
			kinds = append(kinds, kind.name)
		}
	}
	return strings.Join(kinds, " or ")
}
