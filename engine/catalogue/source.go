package catalogue

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// source is an entry as it is written; schema/catalogue.cue has the same shape.
type source struct {
	Does, Why, Like, Syntax, Help string
	Options, Globals              wordList
	Operands, Default, Recursive  string
	Stdin, Runs, Needs            string
	AnyArgs                       bool `yaml:"anyArgs"`
	When                          []ruleSource
	Commands                      map[string]*source
	Examples                      map[string][]string

	Paths, Env     string
	Confinable     string
	Builtin        bool
	PlainVariables bool `yaml:"plainVariables"`
}

// UnmarshalYAML accepts a bare effect in place of an entry.
func (s *source) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&s.Does)
	}
	type fields source
	return node.Decode((*fields)(s))
}

type ruleSource struct {
	Option                         wordList
	Unless, Count, Match, Any, All string

	Does, Why, Operands, Default, Stdin, Language, Runs, Needs string
	Prints                                                     string
}

// wordList is a string, or a list of strings and lists, flattened.
type wordList []string

// UnmarshalYAML flattens the lists that anchors leave inside lists.
func (w *wordList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.SequenceNode {
		*w = make(wordList, 1)
		return node.Decode(&(*w)[0])
	}
	var items []wordList
	err := node.Decode(&items)
	for _, item := range items {
		*w = append(*w, item...)
	}
	return err
}

func (w wordList) words() []string { return strings.Fields(strings.Join(w, " ")) }
