package gate

import (
	"fmt"
	"strings"
	"testing"

	"postern/hints"
	"postern/policy"
)

const pipeline = "journalctl -u app -n 5 | grep -i error | tail -n 5"

func manyServers(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "servers: \"web-%d\": {host: \"100.64.%d.%d\", policy: \"full\", tags: [\"web\"]}\n", i, i/250, i%250+1)
	}
	return text.String()
}

func benchmarkJudge(b *testing.B, g *Gate, selector string, call Call) {
	servers := g.servers(b, selector)
	g.mustJudge(b, selector, call)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := g.Judge(b.Context(), call, servers); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkDecision covers parsing, every rule and the hints.
func BenchmarkDecision(b *testing.B) {
	g := load(b, fleet+`servers: ops: {host: "100.64.1.1", policy: "restricted", allow: ["journalctl -u app ...", "grep ...", "tail ..."]}`)
	b.Run("exec", func(b *testing.B) { benchmarkJudge(b, g, "prod", exec(pipeline)) })
	b.Run("inspect", func(b *testing.B) { benchmarkJudge(b, g, "ro", Request{Command: pipeline, Tool: "inspect"}.AsCall()) })
	b.Run("refused", func(b *testing.B) { benchmarkJudge(b, g, "ro", exec("rm -rf /srv/app/build")) })
	b.Run("restricted", func(b *testing.B) { benchmarkJudge(b, g, "ops", exec(pipeline)) })
}

func BenchmarkServers(b *testing.B) {
	for _, n := range []int{5, 50, 500} {
		g := load(b, manyServers(n))
		call := exec(pipeline)
		call.Selector = "*"
		b.Run(fmt.Sprint(n), func(b *testing.B) { benchmarkJudge(b, g, "*", call) })
	}
}

func BenchmarkScriptSize(b *testing.B) {
	g := load(b, fleet+`servers: ops: {host: "100.64.1.1", policy: "restricted", allow: ["grep ..."], deny: ["rm -rf ..."]}`)
	for _, size := range []int{10 << 10, 100 << 10, 1000 << 10} {
		var script strings.Builder
		for i := 0; script.Len() < size; i++ {
			fmt.Fprintf(&script, "grep -c error /var/log/app-%d.log && touch /srv/app/seen-%d\n", i, i)
		}
		for _, server := range []string{"prod", "ro", "ops"} {
			b.Run(fmt.Sprintf("%s/%dKiB", server, size>>10), func(b *testing.B) { benchmarkJudge(b, g, server, exec(script.String())) })
		}
	}
}

// BenchmarkCompile is the work that a process does once, beside its first Load.
func BenchmarkCompile(b *testing.B) {
	rules, _ := embedded(policy.Files, "*.rego")
	matcher, _ := embedded(hints.Files, "*.rego")
	for b.Loop() {
		if _, err := compileRules(append(rules, matcher...)); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkLoad runs to the first verdict, with 100 servers.
func BenchmarkLoad(b *testing.B) {
	reg := load(b, manyServers(100)).registry
	for b.Loop() {
		g, err := Load(reg)
		if err != nil {
			b.Fatal(err)
		}
		g.mustJudge(b, "web-1", exec(pipeline))
	}
}

// BenchmarkDecisionWithManyHints shows that rules about other programs cost nothing.
func BenchmarkDecisionWithManyHints(b *testing.B) {
	rules := "hints:\n"
	for i := range 60 {
		rules += fmt.Sprintf("  rule-%d: {tool: logs, why: better, when: {program: [p%d]}, call: {}, "+
			"match: [{command: p%d, call: {}}], noMatch: [{command: ls}]}\n", i, i, i)
	}
	benchmarkJudge(b, load(b, withSite, "site/hints/many.yaml", rules), "prod", exec(pipeline))
}
