package schema

import (
	"encoding/json"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"postern/engine/datafile"
)

// Document is a checked file: its problems so far, and where its values are.
type Document struct {
	*datafile.Report
	root  *datafile.Node
	steps map[*datafile.Node]map[string]*datafile.Node // built as lines are looked up
}

// Problem records a problem with the value at path.
func (d *Document) Problem(path datafile.Path, format string, args ...any) {
	d.Add(d.Line(path), path, format, args...)
}

// Line returns the line of the value at path, or of the nearest thing around it.
func (d *Document) Line(path datafile.Path) int {
	node := d.root
	for _, step := range path {
		child := d.children(node)[step]
		if child == nil {
			break
		}
		node = child
	}
	return node.Line
}

func (d *Document) children(node *datafile.Node) map[string]*datafile.Node {
	if d.steps == nil {
		d.steps = map[*datafile.Node]map[string]*datafile.Node{}
	}
	if d.steps[node] == nil {
		d.steps[node] = map[string]*datafile.Node{}
		for i, child := range node.Children {
			step := child.Key
			if node.Kind == datafile.List {
				step = datafile.Path{}.Item(i)[0]
			}
			d.steps[node][step] = child
		}
	}
	return d.steps[node]
}

// expression returns a node as CUE.
func expression(node *datafile.Node) ast.Expr {
	switch node.Kind {
	case datafile.Null:
		return ast.NewNull()
	case datafile.Bool:
		return ast.NewBool(strings.EqualFold(node.Text, "true"))
	case datafile.Number:
		if _, err := strconv.ParseInt(node.Text, 10, 64); err == nil && json.Valid([]byte(node.Text)) {
			return ast.NewLit(token.INT, node.Text)
		}
		if json.Valid([]byte(node.Text)) {
			return ast.NewLit(token.FLOAT, node.Text)
		}
		return ast.NewString(node.Text) // such as YAML's 022, which may or may not be octal
	case datafile.String:
		return ast.NewString(node.Text)
	case datafile.List:
		list := &ast.ListLit{}
		for _, child := range node.Children {
			list.Elts = append(list.Elts, expression(child))
		}
		return list
	case datafile.Map:
		fields := &ast.StructLit{}
		for _, child := range node.Children {
			fields.Elts = append(fields.Elts, &ast.Field{Label: ast.NewString(child.Key), Value: expression(child)})
		}
		return fields
	}
	return &ast.BottomLit{}
}

// plain returns a node as encoding/json sees data, without its invalid parts.
func plain(node *datafile.Node) any {
	switch node.Kind {
	case datafile.Bool:
		return strings.EqualFold(node.Text, "true")
	case datafile.Number:
		if json.Valid([]byte(node.Text)) {
			return json.Number(node.Text)
		}
		return node.Text
	case datafile.String:
		return node.Text
	case datafile.List:
		items := make([]any, len(node.Children))
		for i, child := range node.Children {
			items[i] = plain(child)
		}
		return items
	case datafile.Map:
		fields := make(map[string]any, len(node.Children))
		for _, child := range node.Children {
			fields[child.Key] = plain(child)
		}
		return fields
	}
	return nil
}
