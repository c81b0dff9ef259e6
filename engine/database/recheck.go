package database

import (
	"fmt"
	"slices"
	"strings"

	"postern/engine/result"
)

// The first line of its input tells host/mysql.sh which form to give.
const asXML, asTabs = "xml\n", "tabs\n"

// recheck puts the NULs back in a page from MySQL's client, which has no form of output that is exact. Its XML shows
// a NUL as a space, and its tabs show NULL and 'NULL' alike. So a page with a space is read again, as tabs.
type recheck struct {
	*page

	next      int // the row that the next record stands for
	confirmed int // values with a space that came the same both times
}

func hasSpace(cell *string) bool { return cell != nil && strings.Contains(*cell, " ") }

// doubtful counts the values in which a space may stand for a NUL.
func (p *page) doubtful() (count int) {
	if !p.mayRepeat || p.err != nil {
		return 0
	}
	for _, cell := range slices.Concat(p.rows...) {
		if hasSpace(cell) {
			count++
		}
	}
	return count
}

// take is given each row of the second reading, in which every cell follows a tab.
func (r *recheck) take(record []byte, whole bool) {
	if len(record) == 0 || r.next >= len(r.rows) {
		return
	}
	cells, again := r.rows[r.next], strings.Split(string(record), "\t")[1:]
	if r.next++; !whole || len(again) != len(cells) {
		return
	}
	unescape := strings.NewReplacer(`\0`, "\x00", `\t`, "\t", `\n`, "\n", `\\`, `\`)
	for i, cell := range cells {
		if exact := unescape.Replace(again[i]); hasSpace(cell) && strings.ReplaceAll(exact, "\x00", " ") == *cell {
			cells[i] = &exact
			r.confirmed++
		}
	}
}

// finish fits the rows again, since a NUL takes more room than a space.
func (r *recheck) finish(doubtful int, answer *result.Answer) {
	rows, full := r.rows, r.full
	r.rows, r.size, r.full = nil, r.measure(names(r.columns)), false
	for _, cells := range rows {
		if !r.full {
			r.add(cells)
		}
	}
	r.full = r.full || full
	if r.confirmed < doubtful {
		answer.Note("unsteady", fmt.Sprintf("%d of the values changed between two readings, so a space in them could be a NUL; "+
			"if that matters, select hex(column)", doubtful-r.confirmed))
	}
}
