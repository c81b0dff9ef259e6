// Package datafile reads the CUE, JSON and YAML files that operators write into one kind of tree,
// which remembers the line of every value, and words what is wrong with them.
package datafile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file. Ten thousand servers take about 2 MiB and 150,000 values.
const (
	MaxBytes  = 16 << 20
	maxDepth  = 64
	maxValues = 1_000_000
)

// Kind is the type of a Node.
type Kind int

// The kinds of node. An Invalid one stands where a problem has already been reported.
const (
	Invalid Kind = iota
	Null
	Bool
	Number
	String
	List
	Map
	Tagged // a YAML value that only another program can read, such as !vault; Text is the tag
)

// Node is a value in a file.
type Node struct {
	Kind Kind
	Line int
	Key  string // its name, if its parent is a Map
	// Text is a String's value, or a Number or Bool as it was written, so that 1.10 or 0755 is
	// not altered where text was meant.
	Text     string
	Children []*Node // of a List or Map, in the file's order
}

// Child returns the entry of a Map with that key, or nil.
func (n *Node) Child(key string) *Node {
	for _, child := range n.Children {
		if child.Key == key {
			return child
		}
	}
	return nil
}

// IsScalar reports whether the node is text, a number or a truth value.
func (n *Node) IsScalar() bool { return n.Kind == String || n.Kind == Number || n.Kind == Bool }

// Read returns a file's bytes, refusing more than MaxBytes.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; check that it is the right file", path, MaxBytes>>20)
	}
	return data, nil
}

// Text decodes UTF-8, or UTF-16 with a byte-order mark, and ends every line with LF.
func Text(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), nil
}

// crowded reports a text that has too many values by its look, before a parser spends a gigabyte on it.
func crowded(text []byte, report *Report) bool {
	over := bytes.Count(text, []byte(",")) > maxValues || bytes.Count(text, []byte("\n")) > 2*maxValues
	if over {
		report.Add(0, nil, "the file has the commas or lines of more than %d values; check that it is the right file", maxValues)
	}
	return over
}

// syntaxRemedy is the usual one, unless the parser gave up at its own limit of depth.
func syntaxRemedy(cause, usual string) string {
	if strings.Contains(cause, "exceeded max depth") {
		return fmt.Sprintf("values may nest %d deep, so flatten them", maxDepth)
	}
	return usual
}

// builder holds what the readers of the three formats share.
type builder struct {
	report *Report
	values int
}

// admit counts a value, and reports once if the file has too many or nests them too deeply.
func (b *builder) admit(line, depth int) bool {
	b.values++
	switch {
	case b.values > maxValues+1:
		return false
	case b.values > maxValues:
		b.report.Add(line, nil, "the file expands to more than %d values; repeat less", maxValues)
		return false
	case depth > maxDepth:
		b.report.Add(line, nil, "values nest more than %d deep here, or contain themselves; flatten them", maxDepth)
		b.values = maxValues + 1
		return false
	}
	return true
}

// whole returns the tree, unless a limit cut it short.
func (b *builder) whole(root *Node) *Node {
	if b.values > maxValues {
		return &Node{}
	}
	return root
}

// dropDuplicates reports keys that a Map has twice, of which most readers silently keep the last.
func (b *builder) dropDuplicates(node *Node, path Path) {
	first := make(map[string]*Node, len(node.Children))
	kept := node.Children[:0]
	for _, child := range node.Children {
		if earlier, ok := first[child.Key]; ok {
			b.report.Duplicate(child.Line, path.Field(child.Key), earlier.Line)
			continue
		}
		first[child.Key] = child
		kept = append(kept, child)
	}
	node.Children = kept
}
