package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestTheReadmesVerdictsAreTrueOfItsRegistry(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	registry := testbed.Registry(t, string(regexp.MustCompile("(?s)```cue\n(.*?)```").FindSubmatch(readme)[1]))
	rows := regexp.MustCompile("(?m)^\\| `(.*)` \\| (allow|deny) \\|$").FindAllStringSubmatch(string(readme), -1)
	if len(rows) == 0 {
		t.Fatal("no verdicts found")
	}
	for _, row := range rows {
		command := strings.ReplaceAll(row[1], `\|`, "|")
		output, _ := testagent.Command(program(t), registry, t.TempDir(), "check", "--server", "db-1", "--json", command).Output()
		var got struct{ Verdict string }
		if json.Unmarshal(output, &got) != nil || got.Verdict != row[2] {
			t.Errorf("%s: want %s, got %s", command, row[2], output)
		}
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w\n #-]`)
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			content, _ := os.ReadFile(target)
			anchors := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains(anchors, "#-"+match[2]+"\n") {
				t.Errorf("%s: %s leads nowhere", page, match[0])
			}
		}
	}
}
