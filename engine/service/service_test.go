package service_test

import (
	"fmt"
	"maps"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

// expect calls the tool, and wants the phrases in its text as testagent.Expect does.
func expect(t *testing.T, agent *testagent.Agent, arguments args, phrases ...string) {
	t.Helper()
	testagent.Expect(t, agent.Call("service", arguments).Text, phrases...)
}

func with(base, more args) args {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

// offline serves servers on a port where nothing listens, so an allowed call is unreachable and nothing ever runs.
func offline(t *testing.T, servers string) *testagent.Agent {
	t.Helper()
	return testagent.Start(t, testbed.Registry(t, fmt.Sprintf(
		"servers: [_]: {host: \"127.0.0.1\", port: %d, allowNonTailnet: true}\n%s", testbed.FreePort(t), servers)))
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	agent := offline(t, `servers: box: {policy: "full", askBefore: "nothing"}`)
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"action": "restart"}, "needs a target"},
		{args{"action": "mask", "target": "a"}, "action must be one of"},
		{args{"action": "stop", "target": "--all"}, "no options"},
		{args{"action": "stop", "target": "a,-H"}, "no options"},
		{args{"action": "stop", "target": "app@*"}, "wildcards"},
		{args{"action": "enable", "target": "/tmp/a.service"}, "paths"},
		{args{"action": "stop", "target": "a;b"}, "not the name"},
		{args{"action": "start", "target": "reboot.target", "kind": "unit"}, "whole host"},
		{args{"action": "start", "target": "systemd-poweroff", "kind": "unit"}, "whole host"},
		{args{"action": "enable", "target": "graphical.target"}, "any number of other units"},
		{args{"action": "stop", "target": "user.slice", "kind": "unit"}, "any number of other units"},
		{args{"action": "reload", "target": "a", "kind": "container"}, "has no action reload"},
		{args{"action": "stop", "kind": "host", "confirm": true}, "has no action stop"},
		{args{"action": "reboot"}, "confirm: true"},
		{args{"action": "restart", "kind": "host"}, "confirm: true"},
		{args{"action": "reboot", "target": "nginx", "confirm": true}, "takes no target"},
	} {
		expect(t, agent, c.args, c.want, "!unreachable")
	}
}

func TestPolicy(t *testing.T) {
	t.Parallel()
	agent := offline(t, `servers: {
	ro: {}
	prod: {policy: "full", deny: ["docker compose down ..."]}
	listed: {policy: "restricted", allow: ["tool:service restart nginx", "tool:service up", "cd /srv/app"]}
}`)
	const allowed = "status=unreachable"
	for _, c := range []struct {
		args args
		want string
	}{
		{args{"server": "ro", "target": "nginx"}, allowed},
		{args{"server": "ro", "action": "status", "target": "api", "kind": "container"}, allowed},
		{args{"server": "ro", "action": "ps", "cwd": "/srv/app"}, allowed},
		{args{"server": "ro", "action": "restart", "target": "nginx"}, "status=denied"},
		{args{"server": "ro", "action": "pull"}, "status=denied"},
		{args{"server": "ro,prod", "action": "restart", "target": "nginx"}, "all-or-none"},
		{args{"server": "prod", "action": "restart", "target": "nginx"}, allowed},
		{args{"server": "prod", "action": "stop", "target": "ssh"}, "status=needs_approval"},
		{args{"server": "prod", "kind": "host", "confirm": true}, "status=needs_approval"},
		{args{"server": "prod", "action": "down"}, "deny-entry"},
		{args{"server": "listed", "action": "restart", "target": "nginx"}, allowed},
		{args{"server": "listed", "action": "restart", "target": "nginx", "sudo": true}, "status=denied"},
		{args{"server": "listed", "action": "restart", "target": "nginx,db"}, "status=denied"},
		{args{"server": "listed", "action": "up", "cwd": "/srv/app"}, allowed},
		{args{"server": "listed", "action": "up", "target": "/srv/other"}, "cd /srv/other"},
	} {
		expect(t, agent, c.args, c.want)
	}
}
