//go:build real

package engine_test

import (
	"fmt"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealResultsTellOfConfinement(t *testing.T) {
	t.Parallel()
	host, noPerl := testbed.OpenSSH(t), testbed.OpenSSH(t)
	noPerl.Root(t, "rm /usr/bin/perl")
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {auto: %s, off: %s, strict: %s, old: %s, unable: %s}",
		host.Entry(dev), host.Entry(`confine: "off"`), host.Entry(`confine: "require"`), noPerl.Entry(""), noPerl.Entry(`confine: "require"`))))

	for _, c := range []struct {
		server, command string
		status          result.Status
		confined, text  string
	}{
		{"auto", "id -un", result.OK, "true", "on auto\n"},
		{"auto", "ls /root", result.Failed, "true", "on auto (confined: it could not write files)\n"},
		{"auto", "id | sort", result.OK, "false", "on auto (unconfined: sort may need scratch files)\n"},
		{"auto", "touch x; id", result.OK, "absent", "on auto\n"},
		{"off", "id | sort", result.OK, "false", "on off\n"},
		{"old", "id", result.OK, "false", "on old (unconfined: the host has no perl)\n"},
		{"strict", "id", result.OK, "true", "on strict\n"},
		{"strict", "id | sort", result.Denied, "absent", "as sort may need scratch files"},
		{"unable", "id", result.Denied, "absent", `"require", and the host has no perl`},
	} {
		got, confined := agent.One("exec", args{"server": c.server, "command": c.command}), "absent"
		if got.Confined != nil {
			confined = fmt.Sprint(*got.Confined)
		}
		if got.Status != c.status || confined != c.confined {
			t.Errorf("%s on %s: confined is %s in %+v", c.command, c.server, confined, got)
		}
		mentions(t, agent.Call("exec", args{"server": c.server, "command": c.command}).Text, c.text)
	}
	for server, want := range map[string]string{"auto": "confine=auto  confinement=active", "off": "confine=off", "unable": "confine=require  confinement=unavailable"} {
		mentions(t, agent.Call("servers", args{"server": server}).Text, want)
	}
}
