package result

import (
	"bytes"
	"fmt"
	"sort"
	"strings"

	"postern/engine/output"
)

const (
	// DefaultBytes is the default of limits.outputBytes, and DefaultLines the line
	// limit that goes with it. Clients cut or hide results past about this size.
	DefaultBytes = 8192
	DefaultLines = 250

	// leastBytes is the share below which an answer is not worth showing.
	leastBytes = 320
)

// Limit is the size in bytes that a rendered result stays under.
type Limit int

// Holds reports whether text is within the limit, in bytes and in lines.
func (l Limit) Holds(text []byte) bool { return l.room().holds(text) }

// Lines is the line limit that goes with l.
func (l Limit) Lines() int { return int(l) * DefaultLines / DefaultBytes }

// Share is the room for the output of one of several servers, after statuses,
// notes and hints. Equal answers are shown once, so it never falls below a page
// that is worth reading.
func (l Limit) Share(servers int) Limit { return max(l*7/8/Limit(servers), min(l*7/8, DefaultBytes/4)) }

func (l Limit) room() room {
	return room{int(l) - 1, l.Lines() - 1}
}

// layout is one way to spend the space: how many answers to show, and how much
// of each stream. The other answers go to the store.
type layout struct {
	shown  int
	stream room
	keep   keeper
	trial  bool // it is only measured, so what it would store need not be written
}

// form renders a report in a layout.
type form func(*Report, layout) []byte

// fit renders with the most answers that fit, and then the most of each.
func (r *Report) fit(render form, total room) []byte {
	share := func(size int) room { return room{size, max(4, size*total.lines/total.bytes)} }

	anyCut := false
	var pretend keeper = func(*output.Text) (string, string, error) {
		anyCut = true
		id := strings.Repeat("o", output.IDLength)
		return id, r.shownPath(id), nil
	}
	if whole := render(r, layout{len(r.Answers), total, pretend, true}); !anyCut && total.holds(whole) {
		return whole
	}

	tooMany := func(n int) bool { return !total.holds(render(r, layout{n, share(leastBytes), pretend, true})) }
	shown := len(r.Answers)
	if tooMany(shown) {
		shown = max(1, sort.Search(shown, func(n int) bool { return tooMany(n + 1) }))
	}
	const step = 32
	steps := sort.Search(total.bytes/step, func(n int) bool {
		return !total.holds(render(r, layout{shown, share((n + 1) * step), pretend, true}))
	})
	return render(r, layout{shown, share(max(steps*step, leastBytes)), func(text *output.Text) (string, string, error) {
		id, err := text.Keep()
		return id, r.shownPath(id), err
	}, false})
}

func (r *Report) shownPath(id string) string {
	if !r.LocalPaths {
		return ""
	}
	return r.Store.Path(id)
}

// unshown is the answers of one status that had no room.
type unshown struct {
	status  Status
	servers []string
}

// storeUnshown stores the answers that a layout leaves out, in full, and
// summarises them by status.
func (r *Report) storeUnshown(l layout) (groups []unshown, id, where string) {
	if l.shown == len(r.Answers) {
		return nil, "", ""
	}
	var all bytes.Buffer
	for _, answer := range r.Answers[l.shown:] {
		if !l.trial {
			answer.writeText(&all, room{int(r.Limit), int(r.Limit)}, l.keep)
		}
		if len(groups) == 0 || groups[len(groups)-1].status != answer.Status {
			groups = append(groups, unshown{status: answer.Status})
		}
		group := &groups[len(groups)-1]
		group.servers = append(group.servers, answer.Servers...)
	}
	id, path, err := l.keep(r.Store.Literal(all.Bytes()))
	return groups, id, whereStored(id, path, err)
}

// longestServerList bounds the names on a status line.
const longestServerList = 900

// serverList names servers, with their count when there are several.
func serverList(servers []string) string {
	if len(servers) == 1 {
		return servers[0]
	}
	list := Ranges(servers)
	if len(list) > longestServerList {
		list = list[:strings.LastIndexByte(list[:longestServerList], ',')+1] + "..."
	}
	return fmt.Sprintf("%s (%d servers)", list, len(servers))
}
