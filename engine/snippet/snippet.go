// Package snippet reports what a program in a small language does: a sed
// script, an awk program, SQL given to a client, and their kin. It gives facts
// only; the policy decides what they mean.
//
// Each language is read against a list of known forms. A form that is not on
// the list, or that two implementations would read differently, is a finding.
package snippet

import (
	"slices"
	"strings"
)

// Kind says what sort of thing a Finding reports.
type Kind string

const (
	// Reads is a read of the file at Path.
	Reads Kind = "reads"
	// Writes is a write to the file at Path, which may be /dev/stderr or its kin.
	Writes Kind = "writes"
	// Runs hands Text to sh, with a standard input that cannot be known.
	Runs Kind = "runs"
	// Changes alters the state of a database or service, or may do so.
	Changes Kind = "changes"
	// Destroys loses data or availability.
	Destroys Kind = "destroys"
	// Hidden is a part that was not understood. Nothing is known of what follows it.
	Hidden Kind = "hidden"
)

// Finding is one thing that a program does beyond reading its input and
// printing. Path is empty when the program computes it at run time. Detail is
// a clause for the user, such as "the w command writes a file".
type Finding struct {
	Kind               Kind
	Path, Text, Detail string
}

// Examine reports what text does as a program in the language: "sed",
// "sed-extended", "awk", "jq", "yq", "dc", "redis", "mongo", "vtysh", "bird", "probe",
// or "postgres", "mysql" and "sqlite" as their command-line clients read them.
// No findings means that it only reads its input. The caller joins the pieces
// that the program joins: sed's and awk's -e with newlines, mysql's with spaces.
//
// SQL is judged by its text. What a view, rule or operator that is already in
// the database does cannot be seen here.
func Examine(language, text string) []Finding {
	return examine(language, text).findings
}

// ExamineQuery is Examine for SQL that the caller will put in a transaction of
// its own: anything but one statement, with no client command, no SET and no
// BEGIN or COMMIT, is a finding.
func ExamineQuery(language, text string) []Finding {
	r := examine(language, text)
	if len(r.findings) == 0 && !r.isOneQuery() {
		r.hidden("a query must be one SQL statement, with no client or session command")
	}
	return r.findings
}

// ExamineWords is Examine for one "redis" or "bird" command that is given as separate words.
func ExamineWords(language string, words []string) []Finding {
	var r report
	switch language {
	case "redis":
		readRedisCommand(&r, words)
	case "bird":
		readBirdCommand(&r, words)
	default:
		r.hidden("the language %q is not known", language)
	}
	return r.findings
}

// ExamineOpenWords is ExamineWords for a command that starts with words and
// goes on with any others, which are not known until run time.
func ExamineOpenWords(language string, words []string) []Finding {
	// No list has this word, and whatever looks for a keyword takes it as a possible one.
	const anyWord = "\x00"
	return ExamineWords(language, append(slices.Clip(words), anyWord))
}

func examine(language, text string) *report {
	r := &report{}
	read, byLocale := reader(language)
	switch {
	case read == nil:
		r.hidden("the language %q is not known", language)
	case strings.Contains(text, "\x00"):
		r.hidden("the program contains a NUL byte")
	default:
		read(r, text)
		if byLocale {
			for _, other := range doubleByteReadings(text) {
				r.alsoRead(read, other, "in a double-byte character set such as GBK or Shift JIS")
			}
		}
	}
	return r
}

// reader returns the function that reads a language, and whether the host's
// character set affects how the language is split into tokens.
func reader(language string) (read func(*report, string), byLocale bool) {
	switch language {
	case "sed", "sed-extended":
		return readSed, true
	case "awk":
		return readAwk, true
	case "postgres":
		return postgresDialect().read, true
	case "mysql":
		return mysqlDialect().read, true
	case "sqlite":
		return sqliteDialect().read, false
	case "jq":
		return readJq, false
	case "yq":
		return readYq, false
	case "dc":
		return readDc, false
	case "redis":
		return readRedis, false
	case "mongo":
		return readMongo, false
	case "vtysh":
		return readVtysh, false
	case "bird":
		return readBird, false
	case "probe":
		return readProbe, false
	}
	return nil, false
}
