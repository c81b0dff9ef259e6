package database

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"postern/engine/redact"
	"postern/engine/result"
)

// page keeps as many of a query's rows as its result has room for.
type page struct {
	*query

	columns []string
	rows    []row
	size    int  // of the columns and rows, as they will be shown
	headed  bool // the columns are known
	full    bool
	err     error
}

// take is given each record in turn.
func (p *page) take(record []byte, whole bool) {
	// Only psql ends its last row with the counts, and only there can a row be empty.
	if p.full || p.err != nil || len(record) == 0 && p.dialect.name != "postgres" {
		return
	}
	if !whole {
		if p.full = true; len(p.rows) == 0 {
			p.err = fmt.Errorf("row %d is over %d MiB; select fewer columns, or a part of the value with substr", p.skip+1, longestRecord>>20)
		}
		return
	}
	columns, cells, err := p.dialect.decode(string(record), p.mark)
	if p.err = err; err != nil {
		return
	}
	if !p.headed {
		p.headed, p.columns = true, columns
		if p.dialect.headed {
			p.columns = cells.texts()
		}
		if p.size = p.measure(names(p.columns)); p.dialect.headed {
			return
		}
	}
	if len(cells) != len(p.columns) {
		p.err = errUnreadable
		return
	}
	p.add(cells)
}

// add keeps a row if there is room for it, or if it is the first.
func (p *page) add(cells row) {
	size := p.size + p.measure(cells)
	if p.full = size > p.room(); !p.full || len(p.rows) == 0 {
		p.rows, p.size = append(p.rows, cells), size
	}
}

// room leaves some for the notes.
func (p *page) room() int { return int(p.paging.Room) * 15 / 16 }

// measure allows for masks, which can be longer than the secrets that they hide.
func (p *page) measure(cells row) int {
	if p.paging.JSON {
		encoded := result.Encode(cells.valid())
		masked, _ := redact.JSON(encoded)
		return max(len(encoded), len(masked)) + len(",")
	}
	line := result.Plain([]byte(cells.line()))
	return max(len(line), len(redact.String(line)))
}

// fields are the tool's own part of a JSON result.
type fields struct {
	Columns  []string `json:"columns"`
	Rows     []row    `json:"rows"`
	RowCount *int64   `json:"row_count"` // of the whole result; null if there were too many to count
}

// show completes the answer with the page, given how many rows the host counted.
func (p *page) show(stdout io.Writer, counted int64, answer *result.Answer) error {
	shown := int64(len(p.rows))
	switch {
	case p.err != nil:
		return p.err
	case slices.Equal(p.columns, []string{""}) && shown == 0: // PostgreSQL allows SELECT with no columns
		p.columns = nil
		shown = max(0, counted-p.skip)
	case !p.full && shown != min(p.pageRows(), max(0, counted-p.skip)):
		return errCutShort
	}
	own := fields{Columns: []string{}, Rows: []row{}}
	total := "more than " + number(counted-1)
	if counted < p.tooMany() {
		own.RowCount, total = &counted, number(counted)
	}
	switch end := p.skip + shown; {
	case end < counted:
		answer.Cursor = number(end)
		answer.Note("rows", fmt.Sprintf("rows %d to %d of %s; for more, repeat the call with cursor %q, which runs the statement again",
			p.skip+1, end, total, answer.Cursor))
	case p.skip > 0 && shown > 0:
		answer.Note("rows", fmt.Sprintf("rows %d to %d of %s", p.skip+1, end, total))
	case p.skip > 0:
		answer.Note("rows", "the cursor is past the last row; there are "+total)
	case counted == 1:
		answer.Note("rows", "1 row")
	default:
		answer.Note("rows", total+" rows")
	}

	// Output that is too long is stored whole, which fields cannot be.
	if !p.paging.JSON || p.size > p.room() {
		if p.paging.JSON {
			answer.Note("long-row", "this row is too long for the rows field, so it is in stdout")
			answer.Fields = result.Encode(own)
		}
		return p.writeText(stdout)
	}
	own.Columns = append(own.Columns, p.columns...)
	for _, cells := range p.rows {
		own.Rows = append(own.Rows, cells.valid())
	}
	if !slices.EqualFunc(own.Rows, p.rows, slices.Equal) {
		answer.Note("undecodable", `a value that is not UTF-8 is given in quotes, with \xNN for its bytes`)
	}
	answer.Fields = result.Encode(own)
	return nil
}

func (p *page) writeText(stdout io.Writer) error {
	if len(p.columns) == 0 {
		return nil
	}
	var text strings.Builder
	for _, cells := range slices.Insert(p.rows, 0, names(p.columns)) {
		text.WriteString(cells.line())
	}
	_, err := io.WriteString(stdout, text.String())
	return err
}

func names(columns []string) (cells row) {
	for i := range columns {
		cells = append(cells, &columns[i])
	}
	return cells
}

func (r row) texts() []string {
	texts := make([]string, len(r))
	for i, cell := range r {
		if cell != nil {
			texts[i] = *cell
		}
	}
	return texts
}

// line parts the cells with tabs. A value that could be misread there is quoted.
func (r row) line() string {
	shown := r.texts()
	for i, text := range shown {
		if r[i] == nil {
			shown[i] = "NULL"
		} else if text == "" || text == "NULL" || text[0] == '"' || strings.TrimSpace(text) != text || strings.ContainsFunc(text, unprintable) {
			shown[i] = strconv.Quote(text)
		}
	}
	return strings.Join(shown, "\t") + "\n"
}

func unprintable(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }

// valid is the row as JSON can carry it.
func (r row) valid() row {
	cells := slices.Clone(r)
	for i, cell := range cells {
		if cell != nil && !utf8.ValidString(*cell) {
			cells[i] = new(strconv.Quote(*cell))
		}
	}
	return cells
}
