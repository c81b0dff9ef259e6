package datafile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// ParseJSON reads one JSON value. It adds what is wrong to the report, and returns an Invalid node
// if nothing could be read.
func ParseJSON(text []byte, report *Report) *Node {
	if len(bytes.TrimSpace(text)) == 0 {
		return &Node{Kind: Null, Line: 1}
	}
	// Only a whole-file check gives the exact place of a syntax error.
	if err, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:max(err.Offset-1, 0)], []byte("\n"))
		report.Add(line, nil, "not valid JSON (%s); %s", err,
			syntaxRemedy(err.Error(), "JSON needs straight double quotes, and allows no comments or trailing commas"))
		return &Node{}
	}
	reader := jsonReader{builder: builder{report: report}, decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}
	reader.decoder.UseNumber()
	node, err := reader.value(nil)
	if err != nil {
		if !errors.Is(err, report) {
			report.Add(reader.line, nil, "not valid JSON (%s)", err)
		}
		return &Node{}
	}
	return node
}

type jsonReader struct {
	builder
	decoder *json.Decoder
	text    []byte
	offset  int64 // how far lines have been counted
	line    int
}

func (r *jsonReader) next() (json.Token, error) {
	token, err := r.decoder.Token()
	end := r.decoder.InputOffset()
	r.line += bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	return token, err
}

func (r *jsonReader) value(path Path) (*Node, error) {
	token, err := r.next()
	if err != nil {
		return nil, err
	}
	if !r.admit(r.line, len(path)) {
		return nil, r.report
	}
	node := &Node{Line: r.line, Text: fmt.Sprint(token)}
	switch token.(type) {
	case nil:
		node.Kind, node.Text = Null, ""
	case bool:
		node.Kind = Bool
	case json.Number:
		node.Kind = Number
	case string:
		node.Kind = String
	case json.Delim:
		node.Kind, node.Text = List, ""
		if token == json.Delim('{') {
			node.Kind = Map
		}
		return node, r.fill(node, path)
	}
	return node, nil
}

func (r *jsonReader) fill(node *Node, path Path) error {
	for r.decoder.More() {
		key, childPath := "", path.Item(len(node.Children))
		if node.Kind == Map {
			token, err := r.next()
			if err != nil {
				return err
			}
			key = strings.TrimSpace(fmt.Sprint(token))
			childPath = path.Field(key)
		}
		child, err := r.value(childPath)
		if err != nil {
			return err
		}
		child.Key = key
		node.Children = append(node.Children, child)
	}
	if node.Kind == Map {
		r.dropDuplicates(node, path)
	}
	_, err := r.next()
	return err
}
