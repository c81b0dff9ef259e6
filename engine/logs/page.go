package logs

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"postern/engine"
	"postern/engine/output"
	"postern/engine/redact"
	"postern/engine/result"
)

const (
	// besidePage is kept for a server's status, notes and cursors.
	besidePage = 1500
	// leastPage is the smallest that is worth a cursor when several servers share a result.
	leastPage = 1000
	// longestRemark bounds a host's words in a note.
	longestRemark = 160
)

// pageRoom shares a result out. With many servers there is no room for cursors, and without them equal answers can
// be shown once.
func pageRoom(limit result.Limit, servers int) (room result.Limit, cursors bool) {
	share := limit / result.Limit(servers)
	if servers > 1 && share < besidePage+leastPage {
		return limit.Share(servers), false
	}
	return max(share-besidePage, share/4), true
}

func clip(text string) string {
	if len(text) <= longestRemark {
		return text
	}
	return strings.ToValidUTF8(text[:longestRemark], "") + "..."
}

// fields are the tool's own in the JSON form.
type fields struct {
	Kind  Kind   `json:"kind"`
	Lines int    `json:"lines"`
	More  bool   `json:"more"`
	Older string `json:"older,omitempty"`
	Newer string `json:"newer,omitempty"`
}

// page is the entries that fit, from the start of a scan.
type page struct {
	lines       [][]byte // in the direction of travel
	first, last place    // of the entries taken, shown or not
	masked      bool
	more        bool   // selected entries are left
	long        []byte // the whole of a line that alone was too long
	unfinished  *entry
	rotations   []string
}

func (r *reader) fill(found *scan, kind Kind) *page {
	p := &page{more: found.more || found.paused}
	entries := found.entries
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.unfinished }); i >= 0 {
		if p.unfinished = &found.entries[i]; !r.from.back {
			entries = entries[:i] // it will be read when it is whole
		}
	}
	// A line that only the host's rougher pattern matched counts too, or the page could reach past what the host sent.
	var all []byte
	for _, e := range entries {
		if e.selected {
			all = append(append(append(all, e.label...), e.shown...), '\n')
		}
	}
	fits := r.room.Page(all, r.JSON)
	used, taken := 0, 0
	for _, e := range entries {
		if e.selected {
			size := len(e.label) + len(e.shown) + 1
			if taken == r.Lines || taken > 0 && used+size > fits {
				p.more = true
				break
			}
			if line := all[used : used+size]; r.keeps(e, kind) {
				if size > fits {
					p.long, line = line, slices.Concat(bytes.TrimSuffix(line[:fits], []byte{'\n'}), []byte("[...]\n"))
				}
				p.lines, p.masked = append(p.lines, line), p.masked || !bytes.Equal(e.shown, e.text)
				if e.rotation != "" && !slices.Contains(p.rotations, e.rotation) {
					p.rotations = append(p.rotations, e.rotation)
				}
			}
			used, taken = used+size, taken+1
		} else if kind == Compose && (taken == r.Lines || used > fits) {
			continue // another container may have had more to send before this
		}
		if p.last = e.at; p.first == nil {
			p.first = e.at
		}
	}
	return p
}

// mask comes before the page is measured, as a mask may be longer than its secret, and before lines are labelled or
// cut, which would hide the shape of a key or a token.
func mask(entries []entry, back bool) {
	inOrder := slices.All(entries)
	if back {
		inOrder = slices.Backward(entries)
	}
	var text strings.Builder
	for _, e := range inOrder {
		if e.selected {
			text.WriteString(string(e.text) + "\n")
		}
	}
	masked := strings.Split(redact.String(text.String()), "\n")
	linesKept := len(masked) == strings.Count(text.String(), "\n")+1
	for i, e := range inOrder {
		if count := bytes.Count(e.text, []byte{'\n'}) + 1; e.selected && linesKept {
			entries[i].shown, masked = []byte(strings.Join(masked[:count], "\n")), masked[count:]
		} else if e.selected {
			entries[i].shown = []byte(redact.String(string(e.text)))
		}
	}
}

// keeps applies the caller's own pattern. In the journal it may match the program's name too, or any line of a message.
func (r *reader) keeps(e entry, kind Kind) bool {
	if r.pattern.matches(e.text) || len(e.text) >= longestLine {
		return true
	}
	_, message, _ := bytes.Cut(e.text, []byte(": "))
	return (kind == Unit || kind == System) && slices.ContainsFunc(bytes.Split(message, []byte(journalIndent)), r.pattern.matches)
}

func (r *reader) writePage(v *engine.Visit, answer *result.Answer, kind Kind, found *scan) {
	if v.Registry().Redact {
		mask(found.entries, r.from.back)
	}
	p := r.fill(found, kind)
	if p.masked {
		engine.NoteMasks(answer)
	}
	if r.from.back {
		slices.Reverse(p.lines)
	}
	_, _ = v.Stdout.Write(bytes.Join(p.lines, nil)) // a caller who has gone needs no answer

	if r.Kind == System {
		kind = System
	}
	about := fields{Kind: kind, Lines: len(p.lines), More: p.more}
	if r.cursors {
		about.Older, about.Newer = r.cursorsOf(p, found, kind)
	}
	if answer.Cursor = about.Newer; r.from.back && !r.first {
		answer.Cursor = about.Older
	}
	answer.Fields = result.Encode(about)
	answer.Note("page", r.describe(about, found.paused))
	r.remark(v.Outputs(), answer, p, found)
}

func (r *reader) cursorsOf(p *page, found *scan, kind Kind) (older, newer string) {
	reached := p.last
	if reached == nil {
		reached = r.from.at
	}
	switch {
	case !r.from.back:
		if newer = (cursor{kind, false, reached}).text(r.Target); found.gone && p.first != nil {
			older = cursor{kind, true, p.first}.text(r.Target)
		}
		return older, newer
	case r.first:
		newer = cursor{kind, false, found.newest}.text(r.Target)
	}
	if p.more && reached != nil {
		older = cursor{kind, true, reached}.text(r.Target)
	}
	return older, newer
}

// describe says which end of the log the page is from, and how to go on.
func (r *reader) describe(about fields, paused bool) string {
	lines := fmt.Sprint(about.Lines, " ")
	if r.pattern != nil {
		lines += "matching "
	}
	if lines += "line"; about.Lines != 1 {
		lines += "s"
	}
	var text string
	switch {
	case r.first && about.More:
		text = "the newest " + lines
	case r.first:
		text = "all " + lines
	case r.from.back:
		text = "the " + lines + " before the cursor"
	default:
		text = "the " + lines + " after the cursor"
	}
	switch about.Lines {
	case 0:
		text = strings.NewReplacer("the newest 0", "no", "all 0", "no", "the 0", "no").Replace(text)
	case 1:
		text = strings.NewReplacer("all 1", "the only", " 1 ", " ").Replace(text)
	}
	if r.detect {
		text += " of the " + cmp.Or(map[Kind]string{Compose: "Compose service"}[about.Kind], string(about.Kind))
	}
	if paused {
		text += " in as much as one call could search"
	}
	switch {
	case !r.cursors && about.More:
		return text + "; select one server to page further"
	case !r.cursors:
		return text
	case r.first && about.Older != "":
		return text + ". Repeat the call with cursor " + about.Older + " for older ones, or with the cursor above for new ones"
	case r.from.back && !r.first && !about.More:
		return text + "; there are no older ones"
	case r.from.back && !r.first:
		return text + ". Repeat the call with the cursor above for older ones"
	case about.More:
		return text + ". More are waiting: repeat the call with the cursor above"
	}
	return text + ". Repeat the call with the cursor above for new ones"
}

// remark notes whatever is unusual about a page.
func (r *reader) remark(outputs *output.Store, answer *result.Answer, p *page, found *scan) {
	if found.gone {
		answer.Note("gap", "the cursor's line has been rotated away or truncated, so lines between it and these may be missing")
	}
	if len(p.rotations) > 0 {
		answer.Note("rotated", clip("this has lines from the rotated files that end in "+strings.Join(p.rotations, ", ")))
	}
	if len(found.unreadable) > 0 {
		answer.Note("unreadable", clip("try sudo: true for the rotated files that end in "+strings.Join(found.unreadable, ", ")))
	}
	if p.unfinished != nil && r.from.back {
		answer.Note("unfinished", "the last line has no newline yet; following shows it again once it is whole")
	} else if p.unfinished != nil {
		answer.Note("unfinished", "a further line has no newline yet, and comes once it is whole")
	}
	if p.long != nil {
		what := "it"
		if len(p.long) >= longestLine {
			what = fmt.Sprintf("its first %d KiB", longestLine>>10)
		}
		id, err := outputs.Literal(p.long).Keep()
		if err != nil {
			answer.Note("long-line", fmt.Sprintf("a line is longer than a page, and could not be stored: %v", err))
			return
		}
		answer.Note("long-line", fmt.Sprintf("a line is longer than a page; for %s, %s", what, result.OutputCall(id)))
	}
}
