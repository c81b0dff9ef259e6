package sshconfig

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

func FuzzQuotedArgumentsComeBack(f *testing.F) {
	f.Add(`IdentityFile = "~/my key" a\ b 'c"d' # note`)
	f.Add("Host\tweb-* !web-1\r")
	f.Fuzz(func(t *testing.T, line string) {
		args := parseLine(line).args
		quoted := "Host"
		for _, arg := range args {
			quoted += ` "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(arg) + `"`
		}
		if again := parseLine(quoted); again.keyword != "host" || !slices.Equal(again.args, args) {
			t.Errorf("%q came back as %q", args, again.args)
		}
	})
}

func FuzzPatternsMatchAsARegexpWould(f *testing.F) {
	f.Add("*.e?.*net", "a.eu.example.net")
	f.Add("[h]:22*", "[h]:2222")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		if len(pattern) > 200 || strings.ContainsFunc(pattern+name, func(r rune) bool { return r > '~' }) {
			return
		}
		model := regexp.MustCompile("(?s)^" + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + "$")
		if got := matchesPattern(pattern, name); !strings.Contains(pattern, `\`) && got != model.MatchString(name) {
			t.Errorf("got %v", got)
		}
	})
}

func FuzzTokensAreExpandedOnce(f *testing.F) {
	f.Add("nc %h %p 100%%", "%p")
	f.Fuzz(func(t *testing.T, text, name string) {
		host := &Host{HostName: name}
		_, _ = host.Expand(text, nil)
		if got, err := host.Expand(strings.ReplaceAll(text, "%", "%%")+"%h", nil); err != nil || got != text+name {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
