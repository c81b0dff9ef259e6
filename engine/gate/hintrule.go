package gate

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"postern/engine/datafile"
	"postern/engine/registry"
	"postern/hints"
	"postern/schema"
)

// HintRule is a rule from hints/ or from the operator's folders. schema/hint.cue describes its fields.
type HintRule struct {
	Name      string         `json:"-"        yaml:"-"`
	File      string         `json:"-"        yaml:"-"`
	Builtin   bool           `json:"-"        yaml:"-"`
	Tool      string         `json:"tool"`
	Why       string         `json:"why"`
	When      map[string]any `json:"when"`
	Call      map[string]any `json:"call"`
	Carry     []string       `json:"carry"`
	JudgedAs  []string       `json:"judgedAs" yaml:"judgedAs"`
	Ignore    []string       `json:"ignore"`
	Path      string         `json:"path"`
	StandsFor string         `json:"standsFor" yaml:"standsFor"`
	Priority  int            `json:"priority"`
	Fallback  bool           `json:"fallback"`
	Match     []HintExample  `json:"match"`
	NoMatch   []HintExample  `json:"noMatch"  yaml:"noMatch"`

	values  map[string]hintValue // Call, decoded
	named   []string             // the programs that its conditions ask after
	valued  []string             // the options that onlyOptions gives a value for
	answers memo[bool]
}

// sameTool, as a rule's tool, is whichever of exec and inspect the caller used.
const sameTool = "same"

func (r *HintRule) isTyped() bool { return r.Tool != sameTool && !runsShellText(r.Tool) }

// HintExample is a call that a rule must or must not match.
type HintExample struct {
	Request `yaml:",inline"`
	Call    map[string]any `json:"call"`    // for a match, the suggested arguments less the server
	Earlier []string       `json:"earlier"` // servers that were sent the command before
	Job     string         `json:"job"`     // that the caller left running

	Databases map[string]*registry.Database `json:"databases"` // registered on the server
}

type hintFile struct {
	Hints map[string]*HintRule `json:"hints"`
}

var hintDefinition = schema.Definition{File: "hint.cue", Name: "#Hints"}

// hintIndex finds the few rules that could match a command, so that the rest cost nothing.
type hintIndex struct {
	all   []*HintRule // by name
	rules map[lookup][]*HintRule
}

// lookup is a condition that rules are filed under, with one of its values.
type lookup struct{ condition, value string }

// HintRules lists the built-in hint rules and the operator's, by name. The caller must not change them.
func (g *Gate) HintRules() []*HintRule { return g.hints.all }

func loadHints(operators []source) (*hintIndex, error) {
	builtin, err := embedded(hints.Files, "*.yaml")
	if err != nil {
		return nil, err
	}
	var faults []error
	rules := map[string]*HintRule{}
	for i, file := range slices.Concat(builtin, operators) {
		isBuiltin := i < len(builtin)
		read, err := readHints(file, isBuiltin)
		faults = append(faults, err)
		for name, rule := range read {
			if earlier := rules[name]; earlier != nil && earlier.Builtin == isBuiltin {
				faults = append(faults, fmt.Errorf("hint %s is in both %s and %s; keep one", name, earlier.File, file.name))
			}
			rule.Name, rule.File, rule.Builtin, rules[name] = name, file.name, isBuiltin, rule
		}
	}
	index := &hintIndex{rules: map[lookup][]*HintRule{}}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		faults = append(faults, index.add(rules[name]))
	}
	return index, errors.Join(faults...)
}

// readHints checks built-in files against the schema in a test and not here, to keep start-up short.
func readHints(file source, builtin bool) (map[string]*HintRule, error) {
	var read hintFile
	if builtin {
		err := yaml.Unmarshal(file.text, &read)
		return read.Hints, err
	}
	document, err := schema.Check(file.name, file.text, hintDefinition, &read)
	if err != nil {
		return nil, err
	}
	if document.Err() == nil {
		for _, name := range slices.Sorted(maps.Keys(read.Hints)) {
			for _, problem := range read.Hints[name].problems() {
				document.Problem(datafile.Path{}.Field("hints").Field(name), "%s", problem)
			}
		}
	}
	if err := document.Err(); err != nil {
		return nil, err
	}
	return read.Hints, nil
}

// problems are the faults that lie between fields.
func (r *HintRule) problems() (found []string) {
	if len(r.Match) == 0 || len(r.NoMatch) == 0 {
		found = append(found, "give at least one example in match and one in noMatch")
	}
	if len(r.lookups()) == 0 {
		found = append(found, "say which commands it is about: add entry, program, redirect or background: true to when")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Call)) {
		if from, ok := r.Call[name].(map[string]any); ok && len(without(from, "number", "optional", "query", "like")) != 1 {
			found = append(found, "call."+name+" needs one of text, word, operand, wrapperOperand, option, redirect, piped, substitution, recent, database, firstOf and join")
		}
	}
	for _, pattern := range r.patterns() {
		if _, err := glob.Compile(pattern); err != nil {
			found = append(found, fmt.Sprintf("the pattern %q is not valid (%v); put a backslash before [ or { to mean it", pattern, err))
		}
	}
	if r.Path != "" && r.Call[r.Path] == nil {
		found = append(found, "path names "+r.Path+", which is not in call")
	}
	for _, name := range r.JudgedAs {
		if r.Call[name] == nil {
			found = append(found, "judgedAs names "+name+", which is not in call")
		}
	}
	return found
}

// patterns are the globs in the rule's conditions.
func (r *HintRule) patterns() []string {
	patterns := slices.Concat(r.listed("operands"), r.listed("notOperands"), r.listed("via"), r.listed("beside"), r.listed("notBeside"))
	for _, pattern := range r.listed("eachOperand") {
		patterns = append(patterns, strings.TrimPrefix(pattern, "!"))
	}
	options, _ := r.When["options"].(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(options)) {
		patterns = append(patterns, valuesIn(options, name)...)
	}
	return patterns
}

func without(fields map[string]any, names ...string) map[string]any {
	rest := maps.Clone(fields)
	maps.DeleteFunc(rest, func(name string, _ any) bool { return slices.Contains(names, name) })
	return rest
}

func (r *HintRule) isAboutACommand() bool {
	return len(without(r.When, "tool", "effect", "minEarlierServers")) > 0
}

// lookups are the values of the rule's most telling condition.
func (r *HintRule) lookups() (found []lookup) {
	for _, condition := range []string{"entry", "program", "redirect"} {
		for _, value := range r.listed(condition) {
			found = append(found, lookup{condition, value})
		}
		if found != nil {
			return found
		}
	}
	if r.When["background"] == true {
		return []lookup{{condition: "background"}}
	}
	if !r.isAboutACommand() {
		for _, tool := range r.tools() {
			for _, effect := range r.effects() {
				found = append(found, lookup{"call", tool + " " + effect})
			}
		}
	}
	return found
}

func (r *HintRule) tools() []string { return r.listed("tool", "exec", "inspect") }

func (r *HintRule) effects() []string {
	return r.listed("effect", EffectRead, EffectChange, EffectDestructive, EffectWipe)
}

// listed is what a condition accepts.
func (r *HintRule) listed(condition string, otherwise ...string) []string {
	return valuesIn(r.When, condition, otherwise...)
}

func valuesIn(fields map[string]any, name string, otherwise ...string) []string {
	listed, ok := fields[name].([]any)
	if !ok {
		return otherwise
	}
	var values []string
	for _, value := range listed {
		values = append(values, fmt.Sprint(value))
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func (x *hintIndex) add(rule *HintRule) error {
	call, err := json.Marshal(rule.Call)
	if err == nil {
		err = json.Unmarshal(call, &rule.values)
	}
	if err != nil {
		return fmt.Errorf("%s: hint %s: %w", rule.File, rule.Name, err)
	}
	rule.named = append(rule.listed("beside"), rule.listed("notBeside")...)
	for _, option := range rule.listed("onlyOptions") {
		if name, _, hasValue := strings.Cut(option, "="); hasValue {
			rule.valued = append(rule.valued, name)
		}
	}
	x.all = append(x.all, rule)
	for _, under := range rule.lookups() {
		x.rules[under] = append(x.rules[under], rule)
	}
	return nil
}

// input is what hints/match.rego reads: a candidate's facts, as JSON, and the rule.
func (r *HintRule) input(facts []byte) (*ast.Term, error) {
	accepts := slices.Concat(r.Carry, r.Ignore)
	if r.Path != "" {
		accepts = append(accepts, "cwd")
	}
	input := map[string]any{"rule": map[string]any{"when": r.When, "accepts": accepts}}
	if err := json.Unmarshal(facts, &input); err != nil {
		return nil, err
	}
	value, err := ast.InterfaceToValue(input)
	return ast.NewTerm(value), err
}
