package datafile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

// SchemaImport is the one package, besides CUE's standard library, that a file may import.
const SchemaImport = "postern.local/schema"

// ParseCUE evaluates one CUE file, without reading any other or touching the network. Importing
// SchemaImport gives it the package whose source is imported. It adds what is wrong to the report,
// and returns an Invalid node if nothing could be read.
func ParseCUE(ctx *cue.Context, text []byte, imported string, report *Report) *Node {
	if crowded(text, report) {
		return &Node{}
	}
	file, err := parser.ParseFile(report.File, text)
	if err != nil {
		// Later syntax errors are usually echoes of the first.
		first := errors.Errors(err)[0]
		cause, _, _ := strings.Cut(causeOf(first), ", found ") // what was found may be a secret
		line, remedy := first.Position().Line(), "look for a missing quote, comma or bracket here or just above. Comments start with //"
		if lines := strings.Split(string(text), "\n"); line > 0 && line <= len(lines) && strings.ContainsAny(lines[line-1], "“”‘’") {
			remedy = `the line has curly quotes; use straight ones (")`
		}
		report.Add(line, nil, "not valid CUE (%s); %s", cause, remedy)
		return &Node{}
	}
	instance, ok := instanceOf(file, imported, report)
	if !ok {
		return &Node{}
	}
	reader := cueReader{builder: builder{report: report}, literals: map[string]*ast.BasicLit{}, repeated: map[string]bool{}}
	reader.findRepeats(&ast.StructLit{Elts: file.Decls}, nil)
	return reader.whole(reader.value(ctx.BuildInstance(instance), nil, 1))
}

func instanceOf(file *ast.File, imported string, report *Report) (*build.Instance, bool) {
	instance := &build.Instance{PkgName: file.PackageName(), Files: []*ast.File{file}}
	ok := true
	for spec := range file.ImportSpecs() {
		path, _ := strconv.Unquote(spec.Path.Value)
		root, _, _ := strings.Cut(path, "/")
		switch {
		case path == SchemaImport:
			source, err := parser.ParseFile("schema", imported)
			if err != nil {
				report.Add(spec.Pos().Line(), nil, "cannot load the schema: %v", err)
				return nil, false
			}
			instance.Imports = append(instance.Imports, &build.Instance{ImportPath: path, PkgName: "schema", Files: []*ast.File{source}})
		case strings.Contains(root, ".") || root == "postern":
			report.Add(spec.Pos().Line(), nil, "cannot import %s; only %q and CUE's standard library are available", Quote(path), SchemaImport)
			ok = false
		}
	}
	return instance, ok
}

type cueReader struct {
	builder
	literals map[string]*ast.BasicLit // the first literal value given to each path
	repeated map[string]bool          // paths already reported as given twice
}

// findRepeats reports a field that is given a literal value twice. CUE would merge two entries of
// the same name whenever their values agree, which hides a copy that was never renamed.
func (r *cueReader) findRepeats(expr ast.Expr, path Path) {
	if len(path) > maxDepth {
		return
	}
	switch expr := expr.(type) {
	case *ast.BinaryExpr:
		if expr.Op == token.AND {
			r.findRepeats(expr.X, path)
			r.findRepeats(expr.Y, path)
		}
	case *ast.BasicLit:
		key := strings.Join(path, "\x00")
		// A setting that is stated twice alike hides nothing; a field of an entry is section.name.field.
		if first, ok := r.literals[key]; !ok {
			r.literals[key] = expr
		} else if len(path) > 2 || first.Value != expr.Value {
			r.report.Duplicate(expr.Pos().Line(), path, first.Pos().Line())
			r.repeated[key] = true
		}
	case *ast.StructLit:
		for _, decl := range expr.Elts {
			switch decl := decl.(type) {
			case *ast.EmbedDecl:
				r.findRepeats(decl.Expr, path)
			case *ast.Field:
				if name, _, err := ast.LabelName(decl.Label); err == nil {
					r.findRepeats(decl.Value, path.Field(name))
				}
			}
		}
	}
}

func (r *cueReader) value(value cue.Value, path Path, parentLine int) *Node {
	node := &Node{Line: parentLine}
	if pos := value.Pos(); pos.Filename() == r.report.File {
		node.Line = pos.Line()
	}
	if !r.admit(node.Line, len(path)) {
		return node
	}
	value, _ = value.Default()
	switch value.Kind() {
	case cue.NullKind:
		node.Kind = Null
	case cue.BoolKind:
		truth, _ := value.Bool()
		node.Kind, node.Text = Bool, strconv.FormatBool(truth)
	case cue.IntKind, cue.FloatKind:
		digits, _ := value.MarshalJSON()
		node.Kind, node.Text = Number, string(digits)
	case cue.StringKind:
		node.Kind = String
		node.Text, _ = value.String()
	case cue.BytesKind:
		r.report.Add(node.Line, path, "text needs double quotes in CUE; replace the single ones")
	default:
		r.fill(node, value, path)
	}
	return node
}

// fill reads a list or a struct, even one that holds an error, so that its other parts are checked too.
func (r *cueReader) fill(node *Node, value cue.Value, path Path) {
	before := len(r.report.Problems)
	if items, err := value.List(); err == nil {
		node.Kind = List
		for items.Next() {
			node.Children = append(node.Children, r.value(items.Value(), path.Item(len(node.Children)), node.Line))
		}
	} else if fields, err := value.Fields(cue.Optional(true)); err == nil {
		node.Kind = Map
		for fields.Next() {
			// A list that holds an error is offered as fields too.
			if fields.Selector().LabelType() == cue.IndexLabel {
				node.Kind, node.Children = Invalid, nil
				break
			}
			if fields.Selector().ConstraintType() == cue.OptionalConstraint {
				continue
			}
			key := strings.TrimSpace(fields.Selector().Unquoted())
			child := r.value(fields.Value(), path.Field(key), node.Line)
			child.Key = key
			node.Children = append(node.Children, child)
		}
		r.dropDuplicates(node, path)
	}
	switch err := value.Err(); {
	case err != nil && len(r.report.Problems) == before && (node.Kind == Invalid || len(r.repeated) == 0):
		node.Kind = Invalid
		r.reportEvaluation(err, node.Line, path)
	case err == nil && node.Kind == Invalid:
		r.report.Add(node.Line, path, "has a type or a choice of values but no value; give it one")
	}
}

func (r *cueReader) reportEvaluation(err error, line int, path Path) {
	if r.repeated[strings.Join(path, "\x00")] {
		return
	}
	seen := map[string]bool{}
	for _, err := range errors.Errors(err) {
		var lines []int
		for _, pos := range errors.Positions(err) {
			if pos.Filename() == r.report.File && !slices.Contains(lines, pos.Line()) {
				lines = append(lines, pos.Line())
			}
		}
		at, where := line, path
		if len(lines) > 0 {
			at = lines[0]
		}
		if len(where) == 0 {
			for _, step := range err.Path() {
				where = append(where, strings.Trim(step, `"`))
			}
		}
		if key := where.String(); !seen[key] {
			seen[key] = true
			r.report.Add(at, where, "%s", plainWords(causeOf(err), lines))
		}
	}
}

// plainWords restates an evaluator's message without its jargon, and without the values that it
// quotes, which may be secrets.
func plainWords(cause string, lines []int) string {
	has := func(part string) bool { return strings.Contains(cause, part) }
	switch {
	case has(`reference "schema" not found`):
		return fmt.Sprintf("the schema is used but not imported; add the line: import %q", SchemaImport)
	case has("reference") && has("not found"):
		return "a word here is not defined in the file; if it is text, put it in double quotes"
	case has("conflicting values"), has("incompatible list lengths"), has("empty disjunction"), has("invalid value"):
		where := ""
		if slices.Sort(lines); len(lines) > 1 {
			where = fmt.Sprintf(" (lines %d and %d)", lines[0], lines[len(lines)-1])
		}
		return "is given values that disagree" + where + `; keep one, or make the shared one a default, as in *"value" | _`
	case has("not allowed"):
		return "is not a field of the #definition that it is combined with; add it there, or end that definition with ..."
	case has("cycle"):
		return "depends on itself; give it a value of its own"
	case has("required"), has("incomplete"), has("non-concrete"):
		return "needs a value that is not given; give it one"
	case has("imported and not used"):
		return "an import is not used; remove it"
	}
	return "cannot be worked out (" + cause + "); mend the expression"
}

func causeOf(err errors.Error) string {
	format, args := err.Msg()
	return fmt.Sprintf(format, args...)
}
