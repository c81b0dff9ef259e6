package snippet

import (
	"strings"
	"testing"
)

// summary writes findings as "kind:path or text", separated by " | ".
func summary(findings []Finding) string {
	var parts []string
	for _, f := range findings {
		part := strings.TrimSuffix(string(f.Kind)+":"+f.Path+f.Text, ":")
		if len(parts) == 0 || parts[len(parts)-1] != part {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, " | ")
}

// cases maps a summary to the programs that must give it; "" is for those that only read.
type cases map[string][]string

func (c cases) check(t *testing.T, language string) {
	t.Helper()
	for want, programs := range c {
		for _, program := range programs {
			findings := Examine(language, program)
			if got := summary(findings); got != want {
				t.Errorf("%s %q: got %q, want %q\n%+v", language, program, got, want, findings)
			}
			for _, f := range findings {
				if f.Detail == "" {
					t.Errorf("%s %q: %+v has no detail", language, program, f)
				}
			}
		}
	}
}

func TestUnknownLanguageIsHidden(t *testing.T) {
	t.Parallel()
	cases{"hidden": {"", "1"}}.check(t, "perl")
	if got := summary(ExamineWords("perl", []string{"1"})); got != "hidden" {
		t.Errorf("got %q", got)
	}
}
