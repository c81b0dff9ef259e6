// Package schema embeds postern's CUE schemas, and checks operators' files against them.
//
// CUE decides whether a file is valid. When it is not, the file is walked beside the schema to put
// right what has only one meaning (stray spaces, letter case, a number in quotes) and to word the
// rest. A field or definition may carry @want("...") to say what its value must be, and @secret()
// to keep its value out of messages. A schema only checks: defaults are set in Go.
package schema

import (
	"embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"

	"postern/engine/datafile"
)

// Files holds the schemas. Each stands alone.
//
//go:embed *.cue
var Files embed.FS

// Definition names a definition in one of the Files, such as {"registry.cue", "#Registry"}.
type Definition struct{ File, Name string }

// Validate reads a CUE, JSON or YAML file, checks it against the definition and decodes it into
// out as encoding/json would. The error lists every problem with its line and remedy.
func Validate(path string, definition Definition, out any) error {
	data, err := datafile.Read(path)
	if err != nil {
		return err
	}
	document, err := Check(path, data, definition, out)
	if err != nil {
		return err
	}
	return document.Err()
}

// Check is Validate for data in memory, and for callers that have rules of their own. Problems go
// into the Document, and out receives the parts that have none. The error is for a file of which
// nothing could be read.
func Check(name string, data []byte, definition Definition, out any) (*Document, error) {
	source, err := Files.ReadFile(definition.File)
	if err != nil {
		return nil, err
	}
	ctx := cuecontext.New()
	all := ctx.CompileBytes(source, cue.Filename("schema/"+definition.File))
	wanted := all.LookupPath(cue.ParsePath(definition.Name))
	if err := wanted.Err(); err != nil {
		return nil, fmt.Errorf("schema %s: %w", definition.File, err)
	}
	document := &Document{Report: &datafile.Report{File: name}}
	if document.root, err = parse(ctx, data, all, document.Report); err != nil {
		return nil, err
	}
	conform(ctx, document, wanted)
	encoded, err := json.Marshal(plain(document.root))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, out); err != nil && document.Err() == nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return document, nil
}

func parse(ctx *cue.Context, data []byte, schemas cue.Value, report *datafile.Report) (*datafile.Node, error) {
	text, err := datafile.Text(report.File, data)
	if err != nil {
		return nil, err
	}
	var root *datafile.Node
	switch strings.ToLower(filepath.Ext(report.File)) {
	case ".json":
		root = datafile.ParseJSON(text, report)
	case ".yaml", ".yml":
		root = datafile.ParseYAML(text, report)
	default:
		root = datafile.ParseCUE(ctx, text, openDefinitions(schemas), report)
	}
	switch {
	case root.Kind == datafile.Invalid:
		return nil, report
	case root.Kind == datafile.Null, root.Kind == datafile.Map && len(root.Children) == 0:
		// An editor that is half-way through saving leaves this too.
		report.Add(0, nil, "the file is empty; write its entries, or restore it")
		return nil, report
	}
	return root, nil
}

// openDefinitions is what a file gets when it imports the schema: the same names, accepting
// anything. The real check comes afterwards, so the import changes neither result nor messages.
func openDefinitions(schemas cue.Value) string {
	source := "package schema\n"
	for fields, err := schemas.Fields(cue.Definitions(true)); err == nil && fields.Next(); {
		anything := "_"
		if fields.Value().IncompleteKind() == cue.StructKind {
			anything = "{...}"
		}
		source += fields.Selector().String() + ": " + anything + "\n"
	}
	return source
}

// conform puts the document right where it can, and reports and marks the parts that do not fit.
func conform(ctx *cue.Context, document *Document, wanted cue.Value) {
	if document.Err() == nil && misfit(ctx, wanted, document.root) == nil {
		return
	}
	(&checker{ctx: ctx, report: document.Report}).check(document.root, &shape{value: wanted}, nil)
	if document.Err() != nil {
		return
	}
	// A rule that ties several fields together, which the walk does not follow.
	for _, err := range errors.Errors(misfit(ctx, wanted, document.root)) {
		format, args := err.Msg()
		document.Problem(pathOf(err), "does not fit the schema: "+format, args...)
	}
}

// entriesAtOnce bounds the evaluator's memory, which is tens of kilobytes for each entry.
const entriesAtOnce = 200

// misfit is CUE's verdict on a node. A section with many entries is judged a share at a time, which gives the same
// verdict because no schema ties one entry to another.
func misfit(ctx *cue.Context, wanted cue.Value, node *datafile.Node) error {
	var all errors.Error
	for start, more := 0, true; more; start += entriesAtOnce {
		share := *node
		share.Children, more = slices.Clone(node.Children), false
		for i, section := range node.Children {
			if n := len(section.Children); section.Kind == datafile.Map && n > entriesAtOnce {
				part := *section
				part.Children = section.Children[min(start, n):min(start+entriesAtOnce, n)]
				share.Children[i], more = &part, more || start+entriesAtOnce < n
			}
		}
		if err := wanted.Unify(ctx.BuildExpr(expression(&share))).Validate(cue.Concrete(true)); err != nil {
			all = errors.Append(all, errors.Promote(err, ""))
		}
	}
	return all
}

func pathOf(err errors.Error) datafile.Path {
	var path datafile.Path
	for _, step := range err.Path() {
		switch {
		case strings.HasPrefix(step, "#"):
		case strings.Trim(step, "0123456789") == "":
			path = path.Field("[" + step + "]")
		default:
			path = path.Field(strings.Trim(step, `"`))
		}
	}
	return path
}
