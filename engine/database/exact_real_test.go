//go:build real

package database_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"postern/engine/result"
	"postern/engine/testagent"
)

// awkwardValues are each piece alone, and then pieces joined by chance. They are what a client might escape, trim, or
// take for its own notation.
func awkwardValues() []string {
	pieces := []string{
		"", " ", "NULL", "null", `\`, `\\`, `\0`, `\n`, `\N`, `\u0000`, "\r\n", "\n\n", "'", "''", `"`, ",", "|", "0x", "X'00'", "unistr('a')",
		"&amp;", "<", "]]>", "</field>", "\n  </row>\n", " />", "\n.quit\n", "\n/\n", "\ngo\n", ";\n", "--", "/*", "%s", "a", "1.50", "\x7f",
		"é", "😀", "\u0085", "\u2028", "\uFEFF", "\uFFFD", "\uFFFE", "\uFDD0", "\U0010FFFF", "\xff", "\xc3", "\x80", "\xed\xa0\x80", "\xf0\x9f",
	}
	for b := range rune(' ') {
		pieces = append(pieces, string(b))
	}
	random, values := rand.New(rand.NewPCG(1, 2)), pieces
	for range 150 {
		value := ""
		for range 2 + random.IntN(4) {
			value += pieces[random.IntN(len(pieces))]
		}
		values = append(values, value, "\x00"+value)
	}
	return values
}

func (f *fleet) awkwardValuesComeBackExactly(t *testing.T, agent *testagent.Agent) {
	for engine, d := range map[string]struct {
		client, types, literals, blob string
		holds                         func(text string) bool
	}{
		"postgres": {
			f.postgres + "shop", "text, b bytea", `convert_from('\x%[1]x', 'UTF8'), '\x%[1]x'`, `\x%x`,
			func(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") },
		},
		"mariadb": {"mariadb --no-defaults shop", "text, b blob", "X'%[1]x', X'%[1]x'", "0x%X", utf8.ValidString},
		"sqlite": {
			"runuser -u tester -- sqlite3 -init /dev/null /home/tester/awkward.db", "text, b blob", "CAST(X'%[1]x' AS text), X'%[1]x'", "X'%x'",
			func(string) bool { return true },
		},
	} {
		script, want := "CREATE TABLE awkward (id integer, t "+d.types+"); INSERT INTO awkward VALUES (0, NULL, NULL)", [][]*string{{nil, nil}}
		for _, value := range awkwardValues() {
			literals, text := fmt.Sprintf(d.literals, value), &value
			if !d.holds(value) {
				literals, text = "NULL"+literals[strings.LastIndex(literals, ","):], nil
			} else if !utf8.ValidString(value) {
				text = new(strconv.Quote(value))
			}
			script += fmt.Sprintf(",\n(%d, %s)", len(want), literals)
			want = append(want, []*string{text, new(fmt.Sprintf(d.blob, value))})
		}
		f.Put(t, engine+"-awkward.sql", script+";\n")
		f.Root(t, d.client+" </fixture/"+engine+"-awkward.sql")

		database := strings.Replace(engine, "sqlite", "sqlite-awkward", 1)
		var got [][]*string
		for cursor, more := "", true; more; more = cursor != "" {
			page := call(t, agent, args{"database": database, "sql": "SELECT t, b FROM awkward ORDER BY id", "cursor": cursor})
			if page.Status != result.OK || len(page.text) > result.DefaultBytes || strings.Contains(page.text, "unsteady") {
				t.Fatalf("%s: %s", engine, page.text)
			}
			got, cursor = append(got, page.Rows...), page.Cursor
		}
		if len(got) != len(want) {
			t.Fatalf("%s gave %d of %d rows", engine, len(got), len(want))
		}
		for i := range want {
			if have, want := result.Encode(got[i]), result.Encode(want[i]); string(have) != string(want) {
				t.Errorf("%s, row %d:\n got %s\nwant %s", engine, i, have, want)
			}
		}
	}
	wantRows(t, query(t, agent, "mariadb", `SELECT CONVERT(X'E90020' USING latin1), '', 'NULL', NULL, X''`), `[["é\u0000 ","","NULL",null,"0x"]]`)
	// Root's option file has every setting that changes the client's output.
	wantRows(t, call(t, agent, args{"database": "mysql-peer", "sudo": true, "sql": `SELECT 'a\0b c' UNION SELECT '\0'`}), `[["a\u0000b c"],["\u0000"]]`)
	wantText(t, query(t, agent, "mariadb", "SELECT concat('id ', uuid())").text, "1 of the values changed")
}

// sqliteGetsItsStatementWhole tries what the shell would take for its own if the statement came as it is.
func sqliteGetsItsStatementWhole(t *testing.T, agent *testagent.Agent) {
	for _, value := range awkwardValues()[:90] {
		refused := func(r rune) bool { return r == 0x7f || r < ' ' && !strings.ContainsRune("\t\n\r", r) } // by the policy
		if utf8.ValidString(value) && !strings.ContainsFunc(value, refused) {
			literal := "'" + strings.ReplaceAll(value, "'", "''") + "'"
			got := query(t, agent, "sqlite", "SELECT "+literal+" -- end")
			if wantRows(t, got, string(result.Encode([][]string{{value}}))); got.Columns[0] != literal {
				t.Errorf("the column of %q is named %q", literal, got.Columns[0])
			}
		}
	}
	wantRows(t, query(t, agent, "sqlite", "/* a */ -- b\n\nSELECT 6\n/ 2,\n.5; -- c\n;\n/* d */"), `[["3","0.5"]]`)
}

// sqliteCountsManyRows has results on both sides of the row at which a count query takes over, and of the last that counts.
func sqliteCountsManyRows(t *testing.T, agent *testagent.Agent) {
	const handOver = 216 + 5000
	for _, database := range []string{"sqlite", "sqlite-owner", "sqlite-busybox"} {
		for _, rows := range []int64{handOver - 1, handOver, handOver + 1, 1_000_000} {
			got := query(t, agent, database, fmt.Sprintf("SELECT value, 'a' || char(0) FROM generate_series(1, %d)", rows))
			if got.RowCount == nil || *got.RowCount != rows || got.Stderr != "" || *got.Rows[99][0] != "100" || *got.Rows[0][1] != "a\x00" {
				t.Errorf("%d rows on %s: %.300s", rows, database, got.text)
			}
		}
		// A long statement reaches the script by another way than a short one.
		for _, value := range []string{`\c é%s\0101`, strings.Repeat("\\c é%s\\0101\n", 300)} {
			wantRows(t, query(t, agent, database, "SELECT '"+value+"' AS v"), string(result.Encode([][]string{{value}})))
		}
	}
	for sql, rows := range map[string]int64{
		"SELECT value FROM generate_series(1, 30000) WHERE value % 3 = 0 ORDER BY -value": 10_000,
		"SELECT value FROM generate_series(1, 30000) ORDER BY -value LIMIT 9000 OFFSET 5": 9_000,
		"SELECT value % 7000 FROM generate_series(1, 30000) GROUP BY 1":                   7_000,
		"SELECT a.n, a.n FROM numbers a LEFT JOIN numbers b ON b.n <= 10":                 7_000,
	} {
		if got := query(t, agent, "sqlite", sql); got.RowCount == nil || *got.RowCount != rows {
			t.Errorf("%s: %.300s", sql, got.text)
		}
	}
	if got := query(t, agent, "sqlite", "SELECT value FROM generate_series(1, 1000001)"); got.RowCount != nil {
		t.Errorf("%.300s", got.text)
	}
	// Rows that tie keep their order, though each page sorts a different number of them.
	for cursor, first := range map[string]string{"": "2", "100": "202", "10000": "1", "19999": "19999"} {
		got := call(t, agent, args{"database": "sqlite", "sql": "SELECT value FROM generate_series(1, 20000) ORDER BY value % 2", "cursor": cursor})
		if got.Status != result.OK || *got.RowCount != 20_000 || *got.Rows[0][0] != first {
			t.Errorf("cursor %q: %.300s", cursor, got.text)
		}
	}
}
