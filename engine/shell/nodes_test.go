package shell_test

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/shell"
)

// Each sample hides the program "evil" in or under one type of node.
var nodeSamples = map[string]string{
	"File": "evil", "Stmt": "! evil", "CallExpr": "evil a", "Word": "evil", "Lit": `e\vil`, "Comment": "# a\nevil",
	"Assign": "a=$(evil)", "ArrayExpr": "a=($(evil))", "ArrayElem": "a=([$(evil)]=b)", "Redirect": "ls < $(evil)",
	"Subshell": "(evil)", "Block": "{ evil; }", "BinaryCmd": "ls || evil", "FuncDecl": "f() { evil; }",
	"IfClause": "if ls; then ls; elif ls; then ls; else evil; fi", "WhileClause": "until evil; do ls; done",
	"ForClause": "for a; do evil; done", "WordIter": "select a in $(evil); do ls; done", "CStyleLoop": "for ((;;$(evil))); do ls; done",
	"CaseClause": "case $(evil) in esac", "CaseItem": "case a in b|$(evil)) ;; esac",
	"SglQuoted": "'evil'", "DblQuoted": `ls "$(evil)"`, "CmdSubst": "ls `evil`", "ProcSubst": "ls >(evil)",
	"ParamExp": "ls ${a/b/$(evil)}", "ExtGlob": "ls @($(evil))",
	"ArithmExp": "ls $(($(evil)))", "ArithmCmd": "(($(evil)))", "LetClause": "let a=$(evil)",
	"BinaryArithm": "((1 ? 2 : $(evil)))", "UnaryArithm": "((-$(evil)))", "ParenArithm": "((1 + ($(evil))))",
	"TestClause": "[[ $(evil) ]]", "BinaryTest": "[[ a =~ $(evil) ]]", "UnaryTest": "[[ -n $(evil) ]]", "ParenTest": "[[ ($(evil)) ]]",
	"DeclClause": "export a=$(evil)", "TimeClause": "time evil", "CoprocClause": "coproc evil",
}

// The parser makes these only for zsh, for Bats, or when asked to split braces.
var foreignNodes = []string{"FlagsArithm", "TestDecl", "BraceExp"}

// nodeTypes reads the parser's source, so that a type added by an upgrade fails the test.
func nodeTypes(t *testing.T) (names []string) {
	pkg, err := build.Import("mvdan.cc/sh/v3/syntax", ".", build.FindOnly)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, "nodes.go"), nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range file.Decls {
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == "End" {
			names = append(names, method.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name)
		}
	}
	return names
}

func TestEveryNodeTypeIsHandledOrRefused(t *testing.T) {
	t.Parallel()
	names := nodeTypes(t)
	if len(names) != len(nodeSamples)+len(foreignNodes) {
		t.Errorf("the parser has %d types of node, and the test knows %d", len(names), len(nodeSamples)+len(foreignNodes))
	}
	for _, name := range names {
		if slices.Contains(foreignNodes, name) {
			continue
		}
		file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(nodeSamples[name]), "")
		if err != nil {
			t.Fatal(name, err)
		}
		present := false
		syntax.Walk(file, func(node syntax.Node) bool {
			present = present || fmt.Sprintf("%T", node) == "*syntax."+name
			return true
		})
		facts := analyze(t, shell.Script{Text: nodeSamples[name]})
		found := slices.ContainsFunc(facts.Commands, func(c shell.Command) bool { return c.Program == "evil" })
		if refused := strings.Contains(changes(facts), shell.KindHidden); !present || !found && !refused {
			t.Errorf("%s: in the sample: %v, command found: %v, refused: %v", name, present, found, refused)
		}
	}
}
