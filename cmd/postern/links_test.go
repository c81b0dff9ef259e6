package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w\n #-]`)
	for _, page := range pagePaths() {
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
