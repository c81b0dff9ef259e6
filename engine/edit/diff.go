package edit

import (
	"bytes"
	"fmt"

	"github.com/rogpeppe/go-internal/diff"
)

const (
	contextLines = 3
	// mostDiffLines bounds the memory of a comparison, which takes some hundred bytes a line.
	mostDiffLines = 200_000
)

// unified is the revision as a unified diff, or the reason that there is none.
func (r revision) unified(name string) (text []byte, whyNot string) {
	before, after := r.before.content, r.after.content
	switch {
	case bytes.Equal(before, after):
		return nil, ""
	case isBinary(before) || isBinary(after):
		return nil, fmt.Sprintf("the content is binary (%d bytes before, %d after)", len(before), len(after))
	}

	// Only the changed part and its context is compared, so a small edit of a large file stays cheap.
	head, tail := commonEnds(before, after)
	for range contextLines + 1 {
		head = max(0, bytes.LastIndexByte(before[:head], '\n'))
		if end := bytes.IndexByte(before[len(before)-tail:], '\n'); end >= 0 {
			tail -= end + 1
		} else {
			tail = 0
		}
	}
	if head > 0 {
		head++
	}
	skipped := lineAt(before, head) - 1
	before, after = before[head:len(before)-tail], after[head:len(after)-tail]
	if lineAt(before, len(before))+lineAt(after, len(after)) > mostDiffLines {
		return nil, fmt.Sprintf("the change spans over %d lines (%d bytes before, %d after)", mostDiffLines, len(r.before.content), len(r.after.content))
	}

	text = fmt.Appendf(nil, "--- %s\n+++ %s\n", r.before.label(name), r.after.label(name))
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("+++ b\n"))
	for line := range bytes.Lines(hunks) {
		if line[0] == '@' {
			var from, fromCount, to, toCount int
			_, _ = fmt.Sscanf(string(line), "@@ -%d,%d +%d,%d @@", &from, &fromCount, &to, &toCount) // the library's one format
			line = fmt.Appendf(nil, "@@ -%d,%d +%d,%d @@\n", from+skipped, fromCount, to+skipped, toCount)
		}
		text = append(text, line...)
	}
	return text, ""
}

func (v version) label(name string) string {
	if !v.exists() {
		return "/dev/null"
	}
	return name
}
