package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// The reference page is also the snapshot of every definition: a change to a tool shows in its diff.
func TestReferencePageIsCurrent(t *testing.T) {
	const path = "../../docs/tools.md"
	var page strings.Builder
	page.WriteString("# Tools\n\n<!-- Written by `make generate` from engine/tools. -->\n\n" +
		"Each tool is also a subcommand, with a flag for each argument (`dry_run` is `--dry-run`).\n" +
		"[Calls and results](results.md) describes what they have in common.\n")
	for _, tool := range All() {
		kind := map[bool]string{true: "Read-only. "}[tool.ReadOnly]
		fmt.Fprintf(&page, "\n## %s\n\n%s%s\n\n```sh\n%s\n```\n\n| argument | type | meaning |\n|---|---|---|\n",
			tool.Name, kind, tool.Description, tool.Example)
		for _, p := range tool.Params {
			kind := string(p.Type)
			if len(p.Enum) > 0 {
				kind = "`" + strings.Join(p.Enum, "`, `") + "`"
			}
			if p.Required {
				kind += ", required"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", p.Name, kind, strings.ReplaceAll(p.Help, "|", `\|`))
		}
	}
	if os.Getenv("UPDATE_GOLDEN") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if current, _ := os.ReadFile(path); string(current) != page.String() {
		t.Errorf("%s is stale; run `make generate`", path)
	}
}
