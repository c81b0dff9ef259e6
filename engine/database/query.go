package database

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/shell"
	"postern/engine/snippet"
)

const (
	longestSQL = 100 << 10
	// grace lets the database's own time limit speak first, after a slow connection.
	grace = 10 * time.Second
)

// Paging says which page of rows the caller wants, and how.
type Paging struct {
	Cursor string
	JSON   bool
	Room   result.Limit
}

// Query makes the request for one statement that only reads.
func (t Target) Query(sql string, paging Paging) (engine.Request, error) {
	switch {
	case strings.TrimSpace(sql) == "":
		return engine.Request{}, errors.New("query needs sql; give one statement that only reads")
	case len(sql) > longestSQL:
		return engine.Request{}, fmt.Errorf("sql is over %d KiB; send a shorter statement", longestSQL>>10)
	}
	return t.read("query", sql, paging)
}

// Schema makes the request that lists the tables and views, with their columns and keys.
func (t Target) Schema(paging Paging) (engine.Request, error) {
	return t.read("schema", dialectOf(t.Database).sqlText("schema"), paging)
}

func (t Target) read(name, sql string, paging Paging) (engine.Request, error) {
	skip, err := parseCursor(paging.Cursor)
	if err != nil {
		return engine.Request{}, err
	}
	q := &query{Target: t, dialect: dialectOf(t.Database), sql: sql, paging: paging, skip: skip, mark: rand.Text()[:16]}
	q.mayRepeat = q.dialect.name == "mysql" && name == "query" // a name in a schema holds no NUL
	request, err := t.request(action{
		name: name, standsFor: append(q.dialect.queryWords, sql), facts: beyondAQuery(q.dialect.name, sql),
		script: q.script(), perform: q.perform,
	})
	if request.Timeout = time.Duration(t.QuerySeconds)*time.Second + grace; q.mayRepeat {
		request.Timeout *= 2
	}
	return request, err
}

// parseCursor gives the number of rows that earlier pages had.
func parseCursor(cursor string) (int64, error) {
	if cursor == "" {
		return 0, nil
	}
	skip, err := strconv.ParseUint(cursor, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("cursor %.40q is not one that db gave; pass the cursor of the last page, or leave it out", cursor)
	}
	return int64(skip), nil
}

// beyondAQuery reports what a client in a shell command may do as a read, but a query may not: several statements,
// client and session commands, and access to files.
func beyondAQuery(language, sql string) (facts []shell.Action) {
	findings := snippet.ExamineQuery(language, sql)
	if len(findings) == 0 {
		return nil
	}
	inShell := snippet.Examine(language, sql)
	for _, finding := range findings {
		if finding.Kind == snippet.Reads || finding.Kind == snippet.Writes || !slices.Contains(inShell, finding) {
			facts = append(facts, shell.Action{Kind: shell.KindChange, Command: -1, Detail: "is not a plain query: " + finding.Detail})
		}
	}
	return facts
}

// query is one statement and the page of its rows that is wanted.
type query struct {
	Target
	dialect dialect
	sql     string
	paging  Paging
	skip    int64
	mark    string // ends records and stands for NULL; the data cannot know it

	mayRepeat bool // see recheck
}

// pageRows is the most rows that the host sends.
func (q *query) pageRows() int64 {
	return min(int64(max(1, q.paging.Room.Lines()-2)), q.dialect.mostCounted)
}

// tooMany is the row at which counting stops.
func (q *query) tooMany() int64 { return q.skip + q.dialect.mostCounted + 1 }

func number(n int64) string { return strconv.FormatInt(n, 10) }

func (q *query) script() string {
	if q.dialect.name == "postgres" { // its cursor does the paging
		return "d_query"
	}
	script, last, most := hostScript("page"), q.skip+q.pageRows(), q.tooMany()
	if q.dialect.name == "sqlite" {
		count, limit := "", "-1"
		if countsCheaply(q.sql) {
			count, most = q.fill("count", "{most}", number(most)), min(most, last+lookAhead)
			limit = number(most)
		}
		script += assign("d_exact", q.fill("exact", "{limit}", limit), "d_count", count)
	}
	return script + assign("d_mark", q.mark, "d_seconds", strconv.Itoa(q.QuerySeconds),
		"d_skip", number(q.skip), "d_last", number(last), "d_most", number(most)) + "d_query"
}

// fill returns one of the dialect's texts, with the mark and the given pairs of placeholder and value put in.
func (q *query) fill(name string, pairs ...string) string {
	return strings.NewReplacer(append(pairs, "{mark}", q.mark)...).Replace(q.dialect.sqlText(name))
}

// input carries the statement, which an argument would show in the host's process list. Rows past most are not needed.
func (q *query) input(most int64) string {
	if q.dialect.name == "sqlite" {
		return oneLine(forSQLiteShell(q.sql))
	}
	return q.fill("query",
		"{hex}", hex.EncodeToString([]byte(q.sql)), "{seconds}", strconv.Itoa(q.QuerySeconds),
		"{most}", number(most), "{skip}", number(q.skip), "{page}", number(q.pageRows()), "{rest}", number(q.tooMany()-q.skip-q.pageRows()),
	)
}

func (q *query) perform(ctx context.Context, visit *engine.Visit) result.Answer {
	if err := fence(q.dialect.name, q.sql); err != nil {
		return failure(visit, "not-a-query", err)
	}
	p := &page{query: q}
	input := q.input(q.tooMany())
	if q.dialect.name == "mysql" {
		input = asXML + input
	}
	answer, total := q.run(ctx, visit, input, p.take)
	if doubtful := p.doubtful(); answer.Status == result.OK && doubtful > 0 {
		again := &recheck{page: p}
		if answer, _ = q.run(ctx, visit, asTabs+q.input(q.skip+int64(len(p.rows))), again.take); answer.Status == result.OK {
			again.finish(doubtful, &answer)
		}
	}
	if answer.Status != result.OK {
		return answer
	}
	if err := p.show(visit.Stdout, total, &answer); err != nil {
		return failure(visit, "rows", err)
	}
	return answer
}

// run passes each record to take, and returns how many rows the host counted.
func (q *query) run(ctx context.Context, visit *engine.Visit, input string, take func([]byte, bool)) (result.Answer, int64) {
	fed, err := q.feed(ctx, visit, input)
	if err != nil {
		return failure(visit, "password", err), 0
	}
	records := &frames{mark: q.mark, take: take}
	answer := fed.Run(ctx, nil, records, visit.Stderr)
	total, err := records.total()
	if answer.Status == result.OK && err != nil {
		return failure(visit, "rows", err), 0
	}
	return answer, total
}
