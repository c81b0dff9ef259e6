package database

import "testing"

func TestWhichStatementsAreCountedByASecondRun(t *testing.T) {
	t.Parallel()
	for sql, want := range map[string]bool{
		"SELECT * FROM t WHERE a > 1 ORDER BY b":        true,
		`SELECT "group", 'union' FROM t -- distinct`:    true,
		"SELECT a, count(*) FROM t GROUP/**/BY a":       false,
		"select a from t union all select b from u":     false,
		"SELECT * FROM t WHERE random() % 2":            false,
		"/* all of them */ PRAGMA foreign_key_check":    false,
		"SELECT a, rank() OVER (ORDER BY a) FROM t":     false,
		"SELECT a FROM t WHERE ? IS NULL":               false,
		"SELECT a FROM t WHERE :name IS NULL":           false,
		"SELECT a FROM t WHERE b > '12:00?'":            true,
		"WITH a AS (SELECT DISTINCT b FROM t) SELECT 1": false,
	} {
		if countsCheaply(sql) != want {
			t.Errorf("%s: want %v", sql, want)
		}
	}
}
