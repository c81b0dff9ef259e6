package registry_test

import (
	"strings"
	"testing"

	"postern/engine/registry"
	"postern/engine/testbed"
)

func TestDatabaseFieldsThatCannotGoTogetherAreReported(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`engine: "sqlite", user: "app"`:                                  "SQLite has no server or login",
		`engine: "mysql", path: "a.db"`:                                  "path is for SQLite",
		`engine: "postgres", runAs: "postgres", envFile: ".env"`:         "passes on no password",
		`engine: "postgres", host: "localhost", socket: "/run"`:          "a host or to a socket",
		`engine: "postgres", password: "hunter2"`:                        "never the secret itself",
		`engine: "postgres", database: "postgres://app:hunter2@db/shop"`: "not a connection string",
	} {
		_, err := registry.Load(testbed.Registry(t, `servers: a: host: "100.64.0.1", databases: d: {server: "a", `+fields+"}"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: want %q, got %v", fields, want, err)
		}
	}
}

func TestAServerNarrowsTheChoiceOfDatabase(t *testing.T) {
	t.Parallel()
	reg, err := registry.Load(testbed.Registry(t, `servers: {a: host: "100.64.0.1", b: host: "100.64.0.2"}
		databases: {one: {server: "a", engine: "mysql"}, two: {server: "b", engine: "mysql"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if db, err := reg.SelectDatabase("", "b", nil); err != nil || db.Name != "two" {
		t.Errorf("got %+v, %v", db, err)
	}
	if _, err := reg.SelectDatabase("one", "b", nil); err == nil || !strings.Contains(err.Error(), "give one of: two") {
		t.Errorf("got %v", err)
	}
}
