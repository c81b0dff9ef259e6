package schema

import (
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/literal"

	"postern/engine/datafile"
)

// checker walks a file beside its schema. It rewrites values that have only one possible meaning,
// and reports the other misfits, marking them Invalid.
type checker struct {
	ctx    *cue.Context
	report *datafile.Report
}

func (c *checker) check(node *datafile.Node, wanted *shape, path datafile.Path) {
	wanted.open()
	composite := node.Kind == datafile.Map || node.Kind == datafile.List
	switch {
	case node.Kind == datafile.Invalid:
	case !composite:
		c.checkScalar(node, wanted, path)
	case wanted.value.IncompleteKind() == cue.TopKind:
	case wanted.choices != nil:
		c.checkChoices(node, wanted, path)
	case node.Kind == datafile.Map && wanted.allows(cue.StructKind):
		c.checkMap(node, wanted, path)
	case node.Kind == datafile.List && wanted.allows(cue.ListKind):
		for i, item := range node.Children {
			if wanted.item != nil {
				c.check(item, wanted.item, path.Item(i))
			}
		}
	default:
		c.reject(node, wanted, path)
	}
}

func (c *checker) checkScalar(node *datafile.Node, wanted *shape, path datafile.Path) {
	for _, reading := range c.readings(node, wanted) {
		if c.accepts(wanted, reading) {
			node.Kind, node.Text = reading.kind, reading.text
			return
		}
	}
	c.reject(node, wanted, path)
}

// readings lists what a value may have been meant as, starting with what was written.
func (c *checker) readings(node *datafile.Node, wanted *shape) []scalar {
	all := []scalar{{node.Kind, node.Text}}
	if !node.IsScalar() {
		return all
	}
	text := strings.TrimSpace(node.Text)
	all = append(all, scalar{datafile.String, text}, scalar{datafile.String, strings.ReplaceAll(text, "\u00a0", " ")})
	for _, word := range wanted.words() {
		if strings.EqualFold(word, text) {
			all = append(all, scalar{datafile.String, word})
		}
	}
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		all = append(all, scalar{datafile.Bool, "true"})
	case "false", "no", "off":
		all = append(all, scalar{datafile.Bool, "false"})
	}
	var number literal.NumInfo // CUE's notation, so that 64Mi works in every format
	if digits := strings.TrimSuffix(text, ".0"); wanted.allows(cue.IntKind) && literal.ParseNum(digits, &number) == nil {
		if whole, err := c.ctx.CompileString(digits).Int64(); err == nil {
			all = append(all, scalar{datafile.Number, strconv.FormatInt(whole, 10)})
		}
	}
	return all
}

func (c *checker) accepts(wanted *shape, value scalar) bool {
	accepted, known := wanted.accepted[value]
	if !known {
		accepted = misfit(c.ctx, wanted.value, &datafile.Node{Kind: value.kind, Text: value.text}) == nil
		if wanted.accepted == nil {
			wanted.accepted = map[scalar]bool{}
		}
		wanted.accepted[value] = accepted
	}
	return accepted
}

func (c *checker) checkMap(node *datafile.Node, wanted *shape, path datafile.Path) {
	// A field that is left blank is a field that is not set.
	node.Children = slices.DeleteFunc(node.Children, func(child *datafile.Node) bool {
		field := wanted.fields[child.Key]
		blank := child.Kind == datafile.Null || child.Kind == datafile.String && strings.TrimSpace(child.Text) == ""
		return blank && field != nil && !c.accepts(field, scalar{child.Kind, child.Text})
	})
	var misspelt []string
	for _, child := range node.Children {
		childPath := path.Field(child.Key)
		if field := c.fieldFor(child.Key, wanted); field != nil {
			c.check(child, field, childPath)
			continue
		}
		switch nearest := datafile.Nearest(child.Key, wanted.names); {
		case wanted.value.Allows(cue.Str(child.Key)):
			continue
		case wanted.patterns != nil && wanted.names == nil:
			c.report.Add(child.Line, childPath, "this name cannot be used; write %s", wanted.patterns[0].key.want())
			c.check(child, wanted.patterns[0].value, childPath)
		case nearest != "":
			misspelt = append(misspelt, nearest)
			c.report.Add(child.Line, childPath, "unknown field; did you mean %q?", nearest)
		default:
			c.report.Add(child.Line, childPath, "unknown field; the fields here are %s", strings.Join(wanted.names, ", "))
		}
		child.Kind = datafile.Invalid
	}
	for _, name := range wanted.names {
		if field := wanted.fields[name]; field.required && node.Child(name) == nil && !slices.Contains(misspelt, name) {
			c.report.Add(node.Line, path, "%s is missing; add it, as %s", name, field.want())
		}
	}
}

func (c *checker) fieldFor(key string, wanted *shape) *shape {
	if field := wanted.fields[key]; field != nil {
		return field
	}
	for _, pattern := range wanted.patterns {
		if c.accepts(pattern.key, scalar{datafile.String, key}) {
			return pattern.value
		}
	}
	return nil
}

// checkChoices takes the side of a | b that the value fits, or else the one that it fits best.
func (c *checker) checkChoices(node *datafile.Node, wanted *shape, path datafile.Path) {
	var best *datafile.Report
	for _, choice := range wanted.choices {
		if node.Kind == datafile.Map && !choice.allows(cue.StructKind) || node.Kind == datafile.List && !choice.allows(cue.ListKind) {
			continue
		}
		trial, report := clone(node), &datafile.Report{}
		(&checker{ctx: c.ctx, report: report}).check(trial, choice, path)
		if report.Err() != nil {
			if best == nil || len(report.Problems) < len(best.Problems) {
				best = report
			}
		} else if misfit(c.ctx, choice.value, trial) == nil {
			*node = *trial
			return
		}
	}
	if best == nil || wanted.secret {
		c.reject(node, wanted, path)
		return
	}
	c.report.Problems = append(c.report.Problems, best.Problems...)
	node.Kind = datafile.Invalid
}

func clone(node *datafile.Node) *datafile.Node {
	copied := *node
	copied.Children = make([]*datafile.Node, len(node.Children))
	for i, child := range node.Children {
		copied.Children[i] = clone(child)
	}
	return &copied
}

func (c *checker) reject(node *datafile.Node, wanted *shape, path datafile.Path) {
	given := "this value"
	switch {
	case node.Kind == datafile.Null:
		given = "an empty value"
	case node.Kind == datafile.Tagged:
		given = "a value tagged " + datafile.Quote(node.Text)
	case wanted.secret:
	case node.Kind == datafile.List:
		given = "a list"
	case node.Kind == datafile.Map:
		given = "a group of fields"
	case len(path) > 0 && !mayHoldSecret(node.Text):
		given = datafile.Quote(node.Text)
	}
	remedy := "write " + wanted.want()
	if nearest := datafile.Nearest(node.Text, wanted.words()); nearest != "" {
		remedy = "did you mean " + strconv.Quote(nearest) + "? It must be " + wanted.want()
	}
	c.report.Add(node.Line, path, "%s is not valid here; %s", given, remedy)
	node.Kind = datafile.Invalid
}

// mayHoldSecret spots a pasted key, or user:password@host, in a field that is not meant for secrets.
func mayHoldSecret(text string) bool {
	login, _, hasLogin := strings.Cut(text, "@")
	return strings.Contains(text, "PRIVATE KEY") || hasLogin && strings.Contains(login, ":")
}
