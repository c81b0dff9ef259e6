package tools_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
	"postern/engine/tools"
)

// hintRules gives the built-in rules, and a registry whose one server is never dialled: it refuses every typed call,
// in words that say how the call was judged.
func hintRules(t *testing.T) ([]*gate.HintRule, string) {
	t.Helper()
	var deny []string
	for _, tool := range tools.All() {
		deny = append(deny, fmt.Sprintf(`"tool:%s ..."`, tool.Name))
	}
	deny = slices.DeleteFunc(deny, func(entry string) bool {
		return slices.ContainsFunc([]string{"servers", "inspect", "exec"}, func(name string) bool { return strings.Contains(entry, name) })
	})
	path := testbed.Registry(t, fmt.Sprintf(`servers: box: {host: "127.0.0.1", port: %d, policy: "full", deny: [%s]}`,
		testbed.FreePort(t), strings.Join(deny, ", ")))
	reg, err := registry.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	policy, err := gate.Load(reg)
	if err != nil {
		t.Fatal(err)
	}
	return policy.HintRules(), path
}

func TestHintsAndToolsReferToEachOther(t *testing.T) {
	t.Parallel()
	rules, _ := hintRules(t)
	taught := map[string]bool{"servers": true} // no command does what it does
	for _, rule := range rules {
		for _, example := range rule.Match {
			name := rule.Tool
			if name == "same" {
				name = example.AsCall().Tool
			}
			i := slices.IndexFunc(tools.All(), func(tool tools.Tool) bool { return tool.Name == name })
			if i < 0 {
				t.Fatalf("hint %s names the tool %s, which does not exist", rule.Name, name)
			}
			tool := tools.All()[i]
			taught[name] = true
			if _, err := tool.Parse(result.Encode(example.Call)); err != nil {
				t.Errorf("hint %s, for %q: %v", rule.Name, example.Command, err)
			}
			for _, argument := range rule.Carry {
				if rule.Tool != "same" && !slices.ContainsFunc(tool.Params, func(p tools.Param) bool { return p.Name == argument }) {
					t.Errorf("hint %s carries %s, which %s does not take", rule.Name, argument, name)
				}
			}
		}
	}
	for _, tool := range tools.All() {
		if !taught[tool.Name] {
			t.Errorf("no hint points to %s", tool.Name)
		}
	}
}

// A hint is checked against the policy under these words, so they must be those of the call itself.
func TestAHintIsJudgedInItsToolsWords(t *testing.T) {
	t.Parallel()
	rules, path := hintRules(t)
	agent := testagent.Start(t, path)
	for _, rule := range rules {
		// transfer and db need local files and a database before they get as far as the policy.
		if slices.Contains([]string{"same", "inspect", "exec", "transfer", "db"}, rule.Tool) {
			continue
		}
		for _, example := range rule.Match {
			words := "tool:" + rule.Tool
			for _, name := range rule.JudgedAs {
				if value, given := example.Call[name]; given {
					words += fmt.Sprint(" ", value)
				}
			}
			if reply := agent.Call(rule.Tool, maps.Clone(example.Call)); !strings.Contains(reply.Text, "`"+words+"` matches") {
				t.Errorf("hint %s, for %q, is judged as `%s`, but its call gives:\n%s", rule.Name, example.Command, words, reply.Text)
			}
		}
	}
}
