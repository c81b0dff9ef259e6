package identity_test

import (
	"testing"

	"postern/engine/identity"
)

func TestNobodyPassesForAToken(t *testing.T) {
	for _, user := range []identity.User{{}, {Subject: "token"}, {Subject: "token:ci"}, {Subject: "deployer", Static: true}} {
		if user.Check() == nil {
			t.Errorf("%+v was accepted", user)
		}
	}
	for _, user := range []identity.User{{Subject: "tokens"}, {Subject: "token:ci", Static: true}} {
		if err := user.Check(); err != nil {
			t.Error(err)
		}
	}
}

func TestAChosenNameNeverStandsAlone(t *testing.T) {
	for want, user := range map[string]identity.User{
		"deployer@example.com":      {Subject: "u1", Name: "Deployer", Email: "deployer@example.com"},
		"deployer@example.com (u2)": {Subject: "u2", Name: "deployer@example.com"},
		"u3":                        {Subject: "u3"},
	} {
		if got := user.Caller(); got != want || !user.Is(got) || user.Is("") {
			t.Errorf("got %q, want %q, by which and not by nothing the user is known", got, want)
		}
	}
}
