package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/datafile"
	"postern/schema"
)

// siteRules is the operator's own Rego. It is compiled apart from the built-in rules and only its objections are
// read, so it has no way to loosen a verdict.
type siteRules struct{ packages []sitePackage }

// sitePackage is a package that has deny or ask rules.
type sitePackage struct {
	name  string
	query *query
}

func compileSite(files []source) (*siteRules, error) {
	if len(files) == 0 {
		return nil, nil
	}
	site, err := buildSite(files)
	if err != nil {
		return nil, fmt.Errorf("the Rego in policyDirs does not load:\n%w", err)
	}
	return site, nil
}

func buildSite(files []source) (*siteRules, error) {
	decoded := slices.Clone(files)
	for i, file := range files {
		var err error
		if decoded[i].text, err = datafile.Text(file.name, file.text); err != nil {
			return nil, err
		}
	}
	modules, err := parseModules(decoded)
	if err != nil {
		return nil, err
	}
	input, err := inputSchema()
	if err != nil {
		return nil, err
	}
	schemas := ast.NewSchemaSet()
	schemas.Put(ast.SchemaRootRef, input)
	compiler := newCompiler().WithSchemas(schemas)
	if compiler.Compile(modules); compiler.Failed() {
		return nil, compiler.Errors
	}
	defined, err := findObjections(compiler)
	if err != nil {
		return nil, err
	}
	site := &siteRules{}
	for _, path := range slices.Sorted(maps.Keys(defined)) {
		sets := map[string]string{Deny: "set()", Ask: "set()"}
		for _, name := range defined[path] {
			sets[name] = path + "." + name
		}
		query, err := prepare(compiler, fmt.Sprintf(`{"deny": %s, "ask": %s}`, sets[Deny], sets[Ask]))
		if err != nil {
			return nil, err
		}
		site.packages = append(site.packages, sitePackage{strings.TrimPrefix(path, "data."), query})
	}
	return site, nil
}

// findObjections lists the deny and ask rules of each package. It refuses what would otherwise load and then
// do nothing, since the operator would believe that it protects them.
func findObjections(compiler *ast.Compiler) (map[string][]string, error) {
	defined := map[string][]string{}
	used := map[*ast.Module]bool{}
	var faults []error
	fault := func(at *ast.Location, format string, args ...any) {
		faults = append(faults, fmt.Errorf("%s:%d: %s", at.File, at.Row, fmt.Sprintf(format, args...)))
	}
	names := slices.Sorted(maps.Keys(compiler.Modules))
	for _, name := range names {
		module := compiler.Modules[name]
		path := module.Package.Path
		if path.HasPrefix(ast.DefaultRootRef.Append(ast.StringTerm("postern"))) {
			fault(module.Package.Location, "the postern packages are built in and cannot be changed; use a name such as site.rules")
		}
		for _, rule := range module.Rules {
			head := rule.Head.Ref()
			if name := head[0].String(); name == Deny || name == Ask {
				defined[path.String()] = append(defined[path.String()], name)
				if len(head) > 1 || rule.Head.RuleKind() != ast.MultiValue {
					fault(rule.Location, "%s must be a set of messages; write `%s contains \"why\" if { ... }`", name, name)
				}
			}
			ast.WalkRefs(rule, func(ref ast.Ref) bool {
				if ref.HasPrefix(ast.DefaultRootRef) {
					targets := compiler.GetRulesDynamicWithOpts(ref, ast.RulesOptions{})
					if len(targets) == 0 {
						fault(rule.Location, "%s is no rule in policyDirs, and data files are not loaded; define it in Rego", ref)
					}
					for _, target := range targets {
						used[target.Module] = used[target.Module] || target.Module != module
					}
				}
				return false
			})
		}
	}
	for _, name := range names {
		if module := compiler.Modules[name]; len(module.Rules) > 0 && !used[module] && defined[module.Package.Path.String()] == nil {
			fault(module.Package.Location, "this package has no deny or ask rule and no other uses it; added rules can only "+
				"tighten, as in `deny contains \"why\" if { ... }`")
		}
	}
	return defined, errors.Join(faults...)
}

func (r *siteRules) objections(s session, input *ast.Term) (objections, error) {
	var all objections
	for _, p := range r.packages {
		answer, err := s.ask(p.query, input)
		if err != nil {
			return objections{}, err
		}
		raised, err := readObjections(answer, p.name)
		if err != nil {
			return objections{}, err
		}
		all = all.plus(raised)
	}
	return all, nil
}

// inputSchema is schema/input.cue as the JSON Schema that OPA's type checker reads.
func inputSchema() (map[string]any, error) {
	text, err := schema.Files.ReadFile("input.cue")
	if err != nil {
		return nil, err
	}
	input := cuecontext.New().CompileBytes(text).LookupPath(cue.ParsePath("#Input"))
	return jsonSchema(input), input.Err()
}

// jsonSchema keeps to fields and types, which is all that the type checker uses.
func jsonSchema(value cue.Value) map[string]any {
	switch value.IncompleteKind() {
	case cue.StructKind:
		properties := map[string]any{}
		for fields, err := value.Fields(cue.Optional(true)); err == nil && fields.Next(); {
			properties[fields.Selector().Unquoted()] = jsonSchema(fields.Value())
		}
		return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
	case cue.ListKind:
		return map[string]any{"type": "array", "items": jsonSchema(value.LookupPath(cue.MakePath(cue.AnyIndex)))}
	case cue.BoolKind:
		return map[string]any{"type": "boolean"}
	case cue.IntKind:
		return map[string]any{"type": "integer"}
	}
	return map[string]any{"type": "string"}
}
