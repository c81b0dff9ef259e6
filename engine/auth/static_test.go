package auth_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"postern/engine/auth"
	"postern/engine/registry"
	"postern/engine/testagent"
)

const token = "a-token-for-the-tests"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileWith(t *testing.T, content string) *registry.Secret {
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return &registry.Secret{File: path}
}

func options(one *registry.Secret, settings registry.Gateway) auth.Options {
	return auth.Options{Token: one, Settings: func() *registry.Gateway { return &settings }, Log: slog.New(slog.DiscardHandler)}
}

func TestATokenFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	utf16 := "\xff\xfe"
	for _, letter := range token + "\r\n" {
		utf16 += string(letter) + "\x00"
	}
	for _, content := range []string{token, token + "\n", token + "\r\n", "\ufeff" + token + "\r\n", "  " + token + " \t\n\n", utf16} {
		a, err := auth.New(options(fileWith(t, content), registry.Gateway{}))
		must(t, err)
		if user, err := a.Token(t.Context(), token); err != nil || user.Subject != "token" || !user.Static {
			t.Errorf("%q gave %+v, %v", content, user, err)
		}
	}
}

func TestWhatKeepsAGatewayFromStarting(t *testing.T) {
	t.Parallel()
	exposed := options(fileWith(t, "guessable"), registry.Gateway{})
	exposed.Exposed = true
	twin := registry.Gateway{Tokens: map[string]*registry.Token{"ci": {Token: fileWith(t, token)}}}
	for want, o := range map[string]auth.Options{
		"never serves without authentication": options(nil, registry.Gateway{}),
		"empty":                               options(fileWith(t, "\n"), registry.Gateway{}),
		"alone on the first line":             options(fileWith(t, " \n"), registry.Gateway{}),
		"one word":                            options(fileWith(t, "Bearer "+token), registry.Gateway{}),
		"absent":                              options(&registry.Secret{File: filepath.Join(t.TempDir(), "absent")}, registry.Gateway{}),
		"at least 16":                         exposed,
		"the same token":                      options(fileWith(t, token), twin),
		"https":                               options(nil, registry.Gateway{OIDC: &registry.OIDC{Issuer: "http://id.example.test"}}),
	} {
		_, err := auth.New(o)
		testagent.Expect(t, fmt.Sprint(err), want, "!"+token, "!guessable")
	}
}

func TestANamedTokenFollowsItsFile(t *testing.T) {
	t.Parallel()
	file := fileWith(t, token)
	a, err := auth.New(options(nil, registry.Gateway{Tokens: map[string]*registry.Token{"ci": {Token: file, Groups: []string{"robots"}}}}))
	must(t, err)
	user, err := a.Token(t.Context(), token)
	testagent.Expect(t, fmt.Sprintln(user.Subject, user.Groups, err), "token:ci [robots] <nil>")
	must(t, os.Remove(file.File))
	testagent.Eventually(t, "the token is refused", func() bool {
		_, err := a.Token(t.Context(), token)
		return errors.Is(err, auth.ErrInvalid)
	})
}
