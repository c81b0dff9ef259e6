package gate

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Input is built as Rego terms and answers are read as such, since a trip through JSON would cost more than
// the rules do.

// field is a key and its value.
type field = [2]*ast.Term

// keys holds one term for each field name. The names are constants of this package, so it stays small.
var keys sync.Map

func key(name string) *ast.Term {
	if term, ok := keys.Load(name); ok {
		return term.(*ast.Term)
	}
	term := ast.StringTerm(name)
	keys.Store(name, term)
	return term
}

func object(fields ...field) *ast.Term { return ast.ObjectTerm(fields...) }

func has(name string, value *ast.Term) field { return field{key(name), value} }
func text(name, value string) field          { return has(name, ast.InternedTerm(value)) }
func flag(name string, value bool) field     { return has(name, ast.InternedTerm(value)) }
func number(name string, value int) field    { return has(name, ast.InternedTerm(value)) }

func texts(name string, values []string) field { return list(name, values, ast.InternedTerm[string]) }

func list[T any](name string, items []T, convert func(T) *ast.Term) field {
	if len(items) == 0 {
		return has(name, ast.InternedEmptyArray)
	}
	terms := make([]*ast.Term, len(items))
	for i, item := range items {
		terms[i] = convert(item)
	}
	return has(name, ast.ArrayTerm(terms...))
}

// member returns an object's field if it is there and has the wanted type.
func member[T ast.Value](of *ast.Term, name string) (value T, ok bool) {
	if term := of.Get(key(name)); term != nil {
		value, ok = term.Value.(T)
	}
	return value, ok
}

func integer(term *ast.Term) (int, bool) {
	if term != nil {
		if n, ok := term.Value.(ast.Number); ok {
			return n.Int()
		}
	}
	return 0, false
}

// oneOf returns a string term's text if it is among the choices.
func oneOf(term *ast.Term, choices ...string) (string, bool) {
	for _, choice := range choices {
		if term != nil && term.Value == ast.Value(ast.String(choice)) {
			return choice, true
		}
	}
	return "", false
}

func textSet(of *ast.Term, name string) (items []string, _ bool) {
	set, ok := member[ast.Set](of, name)
	if !ok {
		return nil, false
	}
	for _, term := range set.Slice() {
		item, ok := term.Value.(ast.String)
		if !ok {
			return nil, false
		}
		items = append(items, string(item))
	}
	slices.Sort(items)
	return items, true
}
