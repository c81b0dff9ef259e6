package registry_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"postern/engine/registry"
	"postern/engine/tools"
)

const estate = `sshConfig: "none"
servers: "web-1": {host: "100.64.0.1", tags: ["web", "eu"], aliases: ["w1"]}
servers: "web-2": {host: "100.64.0.2", tags: ["web"], jump: "db-1"}
servers: "db-1": {host: "100.64.0.3", tags: ["eu"]}
networks: lab: {cidr: "100.64.9.0/24", tags: ["lab"]}
`

func TestWhatARoleCovers(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`servers: ["*"]`:                   "db-1 web-1 web-2 lab",
		`servers: ["W1", "Lab"]`:           "web-1 lab",
		`servers: ["web-{1..2}"]`:          "web-1 web-2",
		`servers: ["web-2, tag:lab"]`:      "web-2 lab",
		`tags: ["web", "EU"]`:              "web-1",
		`servers: ["db-*"], tags: ["eu"]`:  "db-1",
		`servers: ["db-*"], tags: ["web"]`: "",
		`servers: [], tags: ["web"]`:       "",
		`servers: ["100.*", "cache-*"]`:    "",
	} {
		reg := parse(t, "r.cue", estate+"roles: r: {"+fields+"}")
		view := reg.Granted([]*registry.Role{reg.Roles["r"]})
		names := slices.AppendSeq(slices.Sorted(maps.Keys(view.Servers)), maps.Keys(view.Networks))
		if got := strings.Join(names, " "); got != want || reg.Roles["r"].Effect != "read" {
			t.Errorf("%s: got %q up to %s, want %q", fields, got, reg.Roles["r"].Effect, want)
		}
		if _, found := view.Hop("db-1"); !found {
			t.Errorf("%s: the jump host is gone", fields)
		}
	}
}

func TestProblemsWithRolesAndTheGateway(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`Roles: r: {}`: `did you mean "roles"?`,
		`roles: r: {tools: ["exec"], Servers: ["*"]}`:                           `roles.r.Servers: unknown field; did you mean "servers"?`,
		`roles: r: {tools: ["exce"], servers: ["*"]}`:                           `did you mean "exec"?`,
		`roles: r: {servers: ["webb-1"]}`:                                       `did you mean "web-1"?`,
		`roles: r: {servers: ["web-["]}`:                                        "not a valid glob",
		`roles: r: {servers: ["*"], tags: [""]}`:                                "roles.r.tags",
		`roles: r: {servers: ["*"], effect: "write"}`:                           `"read", "change"`,
		`roles: r: {tools: ["exec"]}`:                                           "names no servers",
		`roles: r: {tags: ["web"], audit: true}`:                                "a role of its own",
		`roles: r: {users: ["token:ci"]}`:                                       `no token is named "ci"`,
		`roles: r: {groups: ["*"]}`:                                             "is no wildcard",
		`roles: r: {users: ["*@example.com"]}`:                                  "is no wildcard",
		`gateway: oidc: {issuer: "https://a.example", clientId: "x"}`:           `did you mean "clientID"?`,
		`gateway: oidc: {issuer: "https://a.example", clientSecret: "hunter2"}`: "write a reference",
		`gateway: tokens: ci: token: "hunter2"`:                                 "write a reference",
		`gateway: tokens: ci: "hunter2"`:                                        "gateway.tokens.ci",
		`gateway: webhook: "https://a.example/hunter2"`:                         "write a reference",
		`gateway: url: "https://op:hunter2@a.example"`:                          "a URL such as",
	} {
		_, err := registry.Parse("/fleet/r.cue", []byte(estate+text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") || strings.Contains(err.Error(), "problems:") {
			t.Errorf("%s\ngot  %v\nwant only %s, and no secret", text, err, want)
		}
	}
}

func TestARoleCanNameEveryTool(t *testing.T) {
	t.Parallel()
	for _, tool := range tools.All() {
		parse(t, "r.cue", estate+`roles: r: {servers: ["*"], tools: ["`+tool.Name+`"]}`)
	}
}

func TestTheGatewaysSecretFilesArePrivate(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", `gateway: {
		oidc: {issuer: "https://a.example", clientSecret: file: "client"}
		tokens: ci: token: file: "ci"
		webhook: file: "hook"
	}`)
	if want := []string{"/fleet/ci", "/fleet/client", "/fleet/hook"}; !slices.Equal(reg.Private, want) {
		t.Errorf("got %q, want %q", reg.Private, want)
	}
}
