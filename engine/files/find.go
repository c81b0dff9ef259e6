package files

import (
	"context"
	"fmt"
	"io"
	"strings"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/result"
	"postern/engine/shell"
)

const (
	// mostEntries bounds what the host sorts for one call.
	mostEntries = 250_000
	// mostNameBytes keeps a page's names within what one program may be given.
	mostNameBytes = 96 << 10
	// leastEntryBytes is less than any entry takes in a result.
	leastEntryBytes = 48
)

// listing is the JSON fields of list and find.
type listing struct {
	Entries    []Entry `json:"entries"`
	Total      int64   `json:"total"`
	Incomplete bool    `json:"incomplete"` // there may be more than Total
	NextOffset int64   `json:"next_offset,omitempty"`
}

func (p plan) pageEntries() int {
	count := min(p.Room.Lines(), int(p.Room)/leastEntryBytes)
	if p.Limit > 0 {
		count = min(count, p.Limit)
	}
	return max(count, 1)
}

func (p plan) findScript() string {
	script := fmt.Sprintf("p_first=%d p_count=%d p_bytes=%d p_most=%d\nset --", p.from.item, p.pageEntries(), min(p.Room, mostNameBytes), mostEntries)
	for _, word := range p.tests {
		script += " " + shell.Quote(word)
	}
	return script + "\n" + hostScript("describe", "find")
}

func (p plan) find(ctx context.Context, visit *engine.Visit, path string) result.Answer {
	output, answer := visit.Collect(ctx, 4*mostNameBytes+p.pageEntries()*largestDescription)
	if answer.Status != result.OK {
		return answer
	}
	found, status, ok := parseListing(string(output), path)
	if !ok {
		return garbled(visit)
	}
	text := p.fit(&found, path)
	if !p.JSON {
		_, _ = io.WriteString(visit.Stdout, text) // a reader that has gone needs no answer
	}

	switch next := p.from.item + int64(len(found.Entries)); {
	case next <= found.Total:
		found.NextOffset, answer.Cursor = next, position{next, 1}.String()
		answer.Note("more", fmt.Sprintf("entries %d-%d of %d; for the rest pass offset %d", p.from.item, next-1, found.Total, next))
	case found.Total == 0:
		answer.Note("empty", "no entries")
	case len(found.Entries) == 0:
		answer.Note("end", fmt.Sprintf("there are only %d entries", found.Total))
	}
	switch found.Incomplete = status != "0"; status {
	case "0":
	case "more":
		answer.Note("incomplete", fmt.Sprintf("the search stopped at %d entries; narrow it with path, name, type or max_depth", mostEntries))
	default:
		answer.Note("incomplete", "not everything could be searched; stderr has the first causes")
	}
	if p.JSON {
		answer.Fields = result.Encode(found)
	}
	return answer
}

// parseListing reads what host/find.sh prints.
func parseListing(output, path string) (found listing, status string, ok bool) {
	page, descriptions, _ := strings.Cut(output, "\x00")
	if page == "" { // the path is no directory
		entry, ok := soleEntry(descriptions, path)
		return listing{Entries: []Entry{entry}, Total: 1}, "0", ok
	}
	names := strings.Split(strings.TrimSuffix(page, "\n"), "\n")
	if _, err := fmt.Sscanf(names[len(names)-1], "//%s %d", &status, &found.Total); err != nil {
		return found, "", false
	}
	described := parseEntries(descriptions)
	found.Entries = []Entry{}
	for _, name := range names[:len(names)-1] {
		name = strings.ReplaceAll(name, "//n", "\n")
		entry, known := described[name]
		if !known {
			entry.Type = "unknown"
		}
		entry.Path = hostpath.Show(prefix(path) + strings.TrimPrefix(name, "./"))
		found.Entries = append(found.Entries, entry)
	}
	return found, status, true
}

// prefix is what the paths below a directory start with.
func prefix(directory string) string { return strings.TrimSuffix(directory, "/") + "/" }

// fit drops the entries that the page has no room for, and returns the text form of the others.
func (p plan) fit(found *listing, path string) string {
	var text strings.Builder
	for i, entry := range found.Entries {
		name := entry.Path
		if p.Action == List {
			name = strings.TrimPrefix(name, prefix(path))
		}
		line := entry.line(name)
		if p.JSON {
			line = string(result.Encode(entry)) + ","
		}
		if i > 0 && text.Len()+len(line) >= int(p.Room) {
			found.Entries = found.Entries[:i]
			break
		}
		text.WriteString(line)
	}
	return text.String()
}
