package logs_test

import (
	"testing"

	"postern/engine/testbed"
)

// A real engine seldom stamps two lines alike or out of order, so here a script plays one that does.
func TestContainerLinesWithEqualOrUnorderedTimes(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	b := on(t, host, anything+`env: PATH: "`+host.Sim.Home+`/bin:/usr/bin:/bin"`)
	b.run(`mkdir bin; printf '%s\n' '#!/bin/sh' 'tail -n "${3#--tail=}" ~/lines' >bin/docker; chmod +x bin/docker`)
	write := func(second, numbers string) {
		b.run(`seq ` + numbers + ` | sed 's/^/2027-01-01T00:00:0` + second + `.000000000Z /' >>lines`)
	}
	write("1", "1 10")
	write("3", "12 250")
	write("2", "11 11")
	write("3", "251 260")

	query := args{"kind": "container", "target": "api", "lines": 40}
	all, cursor := b.back(query)
	b.expect("back", all, seq(1, 1, 260))
	write("3", "261 300")
	write("4", "301 330")
	all, _ = b.follow(query, cursor)
	b.expect("forward", all, seq(261, 1, 330))

	b.run(`: >lines`)
	write("5", "1 2")
	if got := b.page(with(query, "cursor", cursor)); !got.says("gap") || len(got.lines()) != 2 {
		t.Errorf("%+v", got)
	}
}
