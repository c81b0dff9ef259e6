package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

const fixturePath = "../../policy/testdata/facts.json"

// TestRegoFixtures keeps the facts that `opa test` uses equal to what the parser reports today.
func TestRegoFixtures(t *testing.T) {
	t.Parallel()
	g := load(t, fleet)
	tests, err := filepath.Glob("../../*/*_test.rego")
	nested, _ := filepath.Glob("../../policy/gateway/*_test.rego")
	if tests = append(tests, nested...); err != nil || len(tests) == 0 {
		t.Fatal(tests, err)
	}
	lines := map[string][]string{}
	use := regexp.MustCompile(`fixture\.(actions|script|allow|deny)\(("(?:[^"\\]|\\.)*")\)`)
	for _, path := range tests {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range use.FindAllStringSubmatch(string(source), -1) {
			kind, literal := match[1], match[2]
			fixture, err := g.fixture(kind, literal)
			if err != nil {
				t.Fatalf("%s: %s: %v", path, match[0], err)
			}
			lines[kind] = append(lines[kind], fmt.Sprintf("    %s: %s", literal, fixture))
		}
	}
	var sections []string
	for _, kind := range slices.Sorted(maps.Keys(lines)) {
		slices.Sort(lines[kind])
		sections = append(sections, fmt.Sprintf("  %q: {\n%s\n  }", kind, strings.Join(slices.Compact(lines[kind]), ",\n")))
	}
	want := "{\n" + strings.Join(sections, ",\n") + "\n}\n"

	if os.Getenv("UPDATE_GOLDEN") != "" {
		write(t, fixturePath, want)
	}
	if got, _ := os.ReadFile(fixturePath); string(got) != want {
		t.Error("policy/testdata/facts.json is stale; run UPDATE_GOLDEN=1 go test ./engine/gate -run TestRegoFixtures")
	}
}

func (g *Gate) fixture(kind, literal string) ([]byte, error) {
	script, err := strconv.Unquote(literal)
	if err != nil {
		return nil, err
	}
	var term *ast.Term
	switch kind {
	case "allow":
		term, err = g.entryTerm(script, (*entry).allowTerm)
	case "deny":
		term, err = g.entryTerm(script, (*entry).denyTerm)
	default:
		read := analysed{script: script}
		if read.Facts, err = g.analyze(shell.Script{Text: script}); err != nil {
			return nil, err
		}
		if term = read.actionsField()[1]; kind == "script" {
			term = object(read.actionsField(), read.commandsField())
		}
	}
	if err != nil {
		return nil, err
	}
	value, err := ast.JSON(term.Value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
