package datafile

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

// A JSON file that is accepted means what it means to encoding/json, but for space around a key.
func FuzzJSON(f *testing.F) {
	f.Add([]byte(`{"a": [1.10, true, null, "\u00e9\n"], "b": {}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if !utf8.Valid(text) || !json.Valid(text) {
			ParseJSON(text, &Report{})
			return
		}
		report, decoder := &Report{}, json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		var want any
		if root := ParseJSON(text, report); report.Err() == nil && (decoder.Decode(&want) != nil || !reflect.DeepEqual(plain(root), trimKeys(want))) {
			t.Errorf("got %#v, want %#v", plain(root), want)
		}
	})
}

func trimKeys(value any) any {
	switch value := value.(type) {
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			members[strings.TrimSpace(key)] = trimKeys(member)
		}
		return members
	case []any:
		for i, item := range value {
			value[i] = trimKeys(item)
		}
	}
	return value
}

func plain(node *Node) any {
	switch node.Kind {
	case Map:
		members := map[string]any{}
		for _, child := range node.Children {
			members[child.Key] = plain(child)
		}
		return members
	case List:
		items := []any{}
		for _, child := range node.Children {
			items = append(items, plain(child))
		}
		return items
	case Null:
		return nil
	case Bool:
		return node.Text == "true"
	case Number:
		return json.Number(node.Text)
	}
	return node.Text
}
