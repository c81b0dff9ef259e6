package datafile

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// noBreakSpace finds what a web page leaves in an indent or after a key, where it would silently
// turn a field into text.
var noBreakSpace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ -]*([\w.-]+:)?\x{a0}`) })

// ParseYAML reads one YAML document, expanding anchors and merge keys. It adds what is wrong to
// the report, and returns an Invalid node if nothing could be read.
func ParseYAML(text []byte, report *Report) *Node {
	if crowded(text, report) {
		return &Node{}
	}
	if at := noBreakSpace().FindIndex(text); at != nil {
		report.Add(1+bytes.Count(text[:at[0]], []byte("\n")), nil, "this line has a no-break space, which YAML does not take for a space; type the line again")
		return &Node{}
	}
	root := &Node{Kind: Null, Line: 1}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root
		}
		if err != nil {
			reportYAMLSyntax(err, report)
			return &Node{}
		}
		b := &builder{report: report}
		node := b.whole(b.fromYAML(document.Content[0], nil))
		switch {
		case node.Kind == Null:
		case root.Kind == Null:
			root = node
		default:
			report.Add(document.Line, nil, "a second YAML document starts here; join the two into one")
			return root
		}
	}
}

// reportYAMLSyntax takes the line out of the message, the only place where the library gives it.
func reportYAMLSyntax(err error, report *Report) {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if where, rest, ok := strings.Cut(cause, ": "); ok && strings.HasPrefix(where, "line ") {
		line, _ = strconv.Atoi(strings.TrimPrefix(where, "line "))
		cause = rest
	}
	if strings.HasPrefix(cause, "unknown anchor") {
		cause = "a value starts with * but names no anchor" // the value may be a password
	}
	report.Add(line, nil, "not valid YAML (%s); %s", cause,
		syntaxRemedy(cause, "indent with spaces, not tabs, and put quotes around text that has punctuation"))
}

func (b *builder) fromYAML(source *yaml.Node, path Path) *Node {
	node := &Node{Line: source.Line}
	if !b.admit(source.Line, len(path)) {
		return node
	}
	switch source.Kind {
	case yaml.AliasNode:
		return b.fromYAML(source.Alias, path)
	case yaml.SequenceNode:
		node.Kind = List
		for i, item := range source.Content {
			node.Children = append(node.Children, b.fromYAML(item, path.Item(i)))
		}
	case yaml.MappingNode:
		b.fillFromYAML(node, source, path)
	default:
		node.Text = source.Value
		switch source.ShortTag() {
		case "!!null":
			node.Kind = Null
		case "!!bool":
			node.Kind = Bool
		case "!!int", "!!float":
			node.Kind = Number
		case "!!str", "!!timestamp", "!unsafe":
			node.Kind = String
		default:
			node.Kind, node.Text = Tagged, source.Tag
		}
	}
	return node
}

func (b *builder) fillFromYAML(node *Node, source *yaml.Node, path Path) {
	node.Kind = Map
	var merged []*Node
	for i := 0; i+1 < len(source.Content); i += 2 {
		key := source.Content[i]
		if key.Kind != yaml.ScalarNode {
			b.report.Add(key.Line, path, "a name must be plain text; put quotes around it")
			continue
		}
		child := b.fromYAML(source.Content[i+1], path.Field(key.Value))
		switch {
		case key.ShortTag() != "!!merge":
			child.Key, child.Line = strings.TrimSpace(key.Value), key.Line
			node.Children = append(node.Children, child)
		case child.Kind == List:
			merged = append(merged, child.Children...)
		default:
			merged = append(merged, child)
		}
	}
	b.dropDuplicates(node, path)
	if merged == nil {
		return
	}
	present := make(map[string]bool)
	for _, child := range node.Children {
		present[child.Key] = true
	}
	for _, base := range merged {
		if base.Kind != Map && base.Kind != Invalid {
			b.report.Add(base.Line, path, "<< can only merge a group of fields; point it at one")
			continue
		}
		for _, child := range base.Children {
			if !present[child.Key] {
				present[child.Key] = true
				node.Children = append(node.Children, child)
			}
		}
	}
}
