//go:build real

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// hundredServers is only judged, never dialled.
func hundredServers(b *testing.B) string {
	var body strings.Builder
	for i := 1; i <= 100; i++ {
		fmt.Fprintf(&body, "servers: \"web-%d\": {host: \"100.64.0.%[1]d\", user: \"deploy\", tags: [\"web\"], policy: \"full\"}\n", i)
	}
	return testbed.Registry(b, body.String())
}

func BenchmarkDecision(b *testing.B) {
	reg, err := registry.Load(hundredServers(b))
	must(b, err)
	policy, err := gate.Load(reg)
	must(b, err)
	judge := func(tool, script string) {
		call := gate.Call{Tool: tool, Time: time.Now(), Command: gate.Command{Script: script}}
		ruling, err := policy.Judge(b.Context(), call, []*registry.Server{reg.Servers["web-1"]})
		if must(b, err); ruling.Decisions[0].Effect != "read" {
			b.Fatalf("%+v", ruling)
		}
	}
	for _, tool := range []string{"inspect", "exec"} {
		n := 0 // no two commands name the same path, so Rego's answer about their effects cannot be recalled
		t := medians(1, 5000, 0, func() {
			n++
			judge(tool, fmt.Sprintf("grep -i error /var/log/app/%d.log | sort | tail -n 5", n))
		})
		atMost(b, "parse and decision, three-stage pipeline, "+tool, 1000*ms(t[0]), "µs", 150)
	}
	const line = "grep -c ERROR /var/log/app/%d.log | tee /dev/null\n"
	for _, size := range []int{10_000, 100_000, 1_000_000} {
		var script strings.Builder
		for i := 0; script.Len() < size; i++ {
			fmt.Fprintf(&script, line, i)
		}
		t := medians(1, 3, 0, func() { judge("inspect", script.String()) })
		show(fmt.Sprintf("parse and decision, %d KB script", size/1000), ms(t[0]), "ms")
	}
}

func BenchmarkStartUp(b *testing.B) {
	program, registry, state := testagent.Build(b), hundredServers(b), b.TempDir()
	var listed, judged []time.Duration
	for range 15 {
		start := time.Now()
		agent := testagent.Spawn(b, program, registry, state)
		agent.Request("tools/list", nil)
		listed = append(listed, time.Since(start))
		got := agent.One("exec", args{"server": "web-7", "command": "docker ps | grep api", "dry_run": true})
		judged = append(judged, time.Since(start))
		if must(b, agent.Close()); got.Verdict != "allow" {
			b.Fatalf("%+v", got)
		}
	}
	atMost(b, "start to tools/list, 100 servers", ms(median(listed)), "ms", 40)
	atMost(b, "start to the first verdict, 100 servers", ms(median(judged)), "ms", 250)
}
