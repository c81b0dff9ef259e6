//go:build real

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealJobSurvivesAKilledPosternAndACutLink(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, host.Port, 0)
	registry := testbed.Registry(t, "servers: box: "+host.Via(relay).Entry(`policy: "full"`))
	reached := func(step string) {
		testagent.Eventually(t, "the job reaches "+step, func() bool { return strings.Contains(host.Root(t, "ls /home/tester"), step) })
	}

	first := testagent.Spawn(t, program(t), registry, t.TempDir())
	first.Begin("exec", testagent.Args{"command": `echo once >>ran
		for step in one two three; do
			echo "$step"; touch "at-$step"; until test -e "go-$step"; do sleep 0.05; done
		done; echo done >&2; exit 4`})
	reached("at-one")
	if process, err := os.FindProcess(first.PID); err != nil || process.Kill() != nil {
		t.Fatal("cannot kill postern", err)
	}
	host.Root(t, "touch /home/tester/go-one")
	reached("at-two")

	second := testagent.Spawn(t, program(t), registry, t.TempDir())
	listed := second.Call("job", nil).Text
	id := regexp.MustCompile(`(?m)^(j\w+) +running`).FindStringSubmatch(listed)
	if id == nil {
		t.Fatalf("the job is not listed:\n%s", listed)
	}
	_, wait := second.Begin("job", testagent.Args{"id": id[1]})
	testagent.Eventually(t, "the wait reports progress", func() bool { return len(second.Progress()) > 0 })
	relay.Cut()
	if text := wait().Text; !strings.Contains(text, "job="+id[1]) {
		t.Errorf("a wait whose link was cut must lead back to the job:\n%s", text)
	}
	host.Root(t, "touch /home/tester/go-two /home/tester/go-three")

	got := second.One("job", testagent.Args{"id": id[1]})
	if got.Status != result.Failed || got.ExitCode != 4 || got.Stdout != "one\ntwo\nthree\n" || got.Stderr != "done\n" {
		t.Errorf("got %+v", got)
	}
	if ran := host.Root(t, "cat /home/tester/ran"); ran != "once\n" {
		t.Errorf("it ran %q", ran)
	}
}
