package setup

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"postern/engine/result"
)

// addition is something that a JSON file must have at a path: a value, or items in a list.
type addition struct {
	path  []string
	value any
	items []string
}

// jsonEdit adds to a JSON file, which may have comments. The rest of it stays byte for byte.
func jsonEdit(path string, additions []addition) Edit {
	return Edit{Path: path, merge: func(text []byte) ([]byte, error) {
		if len(bytes.TrimSpace(text)) == 0 {
			text = []byte("{}\n")
		}
		root, err := hujson.Parse(text)
		if err != nil {
			// The library goes on to quote the text, which may be another server's token.
			where, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ":")
			return nil, fmt.Errorf("it is not valid JSON at %s", where)
		}
		for _, addition := range additions {
			if err := addition.apply(&root, indentOf(&root)); err != nil {
				return nil, err
			}
		}
		return root.Pack(), nil
	}}
}

// indentOf returns the file's own step of indentation.
func indentOf(root *hujson.Value) string {
	if object, ok := root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if line := before[strings.LastIndex(before, "\n")+1:]; line != "" && strings.Trim(line, " \t") == "" {
			return line
		}
	}
	return "  "
}

func (a addition) apply(value *hujson.Value, indent string) error {
	name := strings.Join(a.path, ".")
	for depth, key := range a.path {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf("%s cannot be added, because what should hold it is not an object", name)
		}
		named := func(member hujson.ObjectMember) bool { return member.Name.Value.(hujson.Literal).String() == key }
		i := slices.IndexFunc(object.Members, named)
		if i >= 0 && slices.ContainsFunc(object.Members[i+1:], named) {
			return fmt.Errorf("it has %q twice", key)
		}
		if i < 0 {
			initial, err := hujson.Parse(a.initial(depth))
			if err != nil {
				return err
			}
			initial.BeforeExtra = hujson.Extra(" ")
			member := hujson.ObjectMember{
				Name:  hujson.Value{BeforeExtra: newLine(&object.AfterExtra, indent, depth), Value: hujson.String(key)},
				Value: initial,
			}
			i, object.Members = len(object.Members), append(object.Members, member)
		}
		value = &object.Members[i].Value
	}
	if a.value != nil {
		if !sameJSON(*value, result.Encode(a.value)) {
			return fmt.Errorf("it already has another %s, and that is never overwritten", name)
		}
		return nil
	}
	list, ok := value.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("its %s is not a list", name)
	}
	for _, item := range a.items {
		if !slices.ContainsFunc(list.Elements, func(element hujson.Value) bool { return sameJSON(element, result.Encode(item)) }) {
			list.Elements = append(list.Elements,
				hujson.Value{BeforeExtra: newLine(&list.AfterExtra, indent, len(a.path)), Value: hujson.Literal(result.Encode(item))})
		}
	}
	return nil
}

// initial is what a missing step of the path starts as.
func (a addition) initial(depth int) []byte {
	switch {
	case depth < len(a.path)-1:
		return []byte("{}")
	case a.value == nil:
		return []byte("[]")
	}
	return result.Encode(a.value)
}

// newLine returns what goes before a new last member. Comments that ended the container stay ahead
// of it, beside what they were written about.
func newLine(closing *hujson.Extra, indent string, depth int) hujson.Extra {
	comments := strings.TrimRight(string(*closing), " \t\r\n")
	*closing = hujson.Extra("\n" + strings.Repeat(indent, depth))
	return hujson.Extra(comments + "\n" + strings.Repeat(indent, depth+1))
}

// sameJSON compares meanings, since a client may have rewritten the file with other escapes.
func sameJSON(value hujson.Value, encoded []byte) bool {
	value = value.Clone()
	value.Minimize()
	var decoded any
	return json.Unmarshal(value.Pack(), &decoded) == nil && bytes.Equal(result.Encode(decoded), encoded)
}
