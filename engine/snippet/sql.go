package snippet

import (
	"strings"
	"unicode/utf8"
)

// sqlDialect is one database's SQL, together with its command-line client.
type sqlDialect struct {
	// escapings are the values that sqlScript.escaping can have, the default first.
	escapings []string
	// clientPart reads the comments, quotes and client commands peculiar to the dialect.
	clientPart func(*sqlScript) step
	// query examines a statement and returns true if it is of a sort that can be a read.
	query func(*report, sqlStatement) bool
}

func (d *sqlDialect) read(r *report, text string) {
	under := func(escaping string) func(*report, string) {
		return func(r *report, text string) {
			script := sqlScript{cursor: cursor{text: text}, report: r, dialect: d, escaping: escaping}
			script.read()
		}
	}
	under(d.escapings[0])(r, text)
	if strings.Contains(text, `\`) {
		for _, escaping := range d.escapings[1:] {
			r.alsoRead(under(escaping), text, "if the server is set to read backslashes in quotes the other way")
		}
	}
}

func (d *sqlDialect) examine(r *report, s sqlStatement) {
	r.statements++
	if !utf8.ValidString(s.source) {
		r.hidden("the SQL is not valid UTF-8")
	} else if !d.query(r, s) {
		examineOtherStatement(r, s)
	}
}

// examineOtherStatement tells a loss of data from a lesser change. It needs no
// parser, since neither answer lets the statement pass as a read.
func examineOtherStatement(r *report, s sqlStatement) {
	verb := s.word(0)
	name := strings.ToUpper(verb)
	switch {
	case listed(verb, "drop truncate delete purge shutdown restart") || verb == "reset" && listed(s.word(1), "master binary slave replica"):
		r.destroys("%s loses data or availability", name)
	case verb == "update" && !s.hasOutermost("where"):
		r.destroys("UPDATE without WHERE overwrites every row")
	case listed(verb, "alter analyze merge set") && s.removes():
		r.destroys("this %s removes data", name)
	case verb == "create" && s.word(2) == "replace" && listed(s.word(3), "table database schema"):
		r.destroys("CREATE OR REPLACE drops what was there")
	case listed(verb, "do execute prepare load install") && !listed(s.word(1), "data xml"), verb == "copy" && s.hasOutermost("program"):
		r.hidden("%s runs code that cannot be examined", name)
	case verb == "begin" && s.word(1) != "not":
		r.changes("this BEGIN takes locks or allows writes")
	case listed(verb, `abort alter analyse analyze attach backup binlog cache call change check checkpoint close cluster comment
		commit copy create deallocate declare detach discard fetch flush grant handler import insert kill listen load lock merge
		move notify optimize reassign refresh reindex release rename repair replace reset revoke rollback savepoint security set
		start stop uninstall unlisten unlock update vacuum xa`):
		r.changes("%s is not a read", name)
	default:
		r.hidden("a statement that starts with %s is not understood", excerpt(verb))
	}
	for i, token := range s.tokens {
		if token.class == sqlWord && s.word(i+1) == "(" {
			argument, quoted := strings.CutPrefix(s.word(i+2), "'")
			if !quoted || !listed(s.word(i+3), ") ,") {
				argument = ""
			}
			reportNotableFunction(r, token.text, strings.TrimSuffix(argument, "'"))
		}
	}
}

// hasOutermost reports whether the word occurs outside all parentheses.
func (s sqlStatement) hasOutermost(word string) bool {
	depth := 0
	for _, token := range s.tokens {
		switch {
		case token.text == "(":
			depth++
		case token.text == ")":
			depth--
		case token.text == word && depth == 0:
			return true
		}
	}
	return false
}

// removes reports whether the statement has a clause like DROP COLUMN or THEN DELETE.
func (s sqlStatement) removes() bool {
	for i, token := range s.tokens {
		if listed(token.text, "drop delete truncate discard") && s.word(i-1) != "on" && !listed(s.word(i+1), "not default") {
			return true
		}
	}
	return false
}

// controlsTransaction reports whether the statement is a plain BEGIN, COMMIT or the like.
func (s sqlStatement) controlsTransaction() bool {
	if !listed(s.word(0), "begin commit rollback end") && (s.word(0) != "start" || s.word(1) != "transaction") {
		return false
	}
	for _, token := range s.tokens[1:] {
		if !listed(token.text, "transaction work deferred read only isolation level serializable repeatable committed deferrable with consistent snapshot ,") {
			return false
		}
	}
	return true
}
