package database

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// fenceRules stop what MySQL and SQLite would do even when they are read-only. They are coarse on purpose, and share
// nothing with the parser that the policy relies on, so that one mistake does not open both walls.
type fenceRules struct {
	inert  *regexp.Regexp // quotes and comments
	shape  *regexp.Regexp // what must be left without them
	barred *regexp.Regexp // looked for in quotes too, since settings decide where those end
}

var fences = sync.OnceValue(func() map[string]fenceRules {
	return map[string]fenceRules{
		// PREPARE refuses a second statement, but takes SHUTDOWN, SET GLOBAL and INTO OUTFILE.
		"mysql": {
			inert:  regexp.MustCompile(`(?s)#[^\n]*|--\s[^\n]*|/\*.*?\*/`),
			shape:  regexp.MustCompile(`(?i)^[\s(]*(select|with|values|table|explain|describe|desc|show|checksum)\b`),
			barred: regexp.MustCompile("(?is)into.*\\b(outfile|dumpfile)\\b|\\b(load_file|sys_exec|sys_eval)[`\"]?\\s*[(/#-]|/\\*M?!"),
		},
		// The shell runs every statement that it is given, and a parameter's name may hold a quote.
		"sqlite": {
			inert:  regexp.MustCompile("(?s)'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]|--[^\\n]*|/\\*.*?(\\*/|$)"),
			shape:  regexp.MustCompile(`(?i)^\s*(select|with|values|explain|pragma)\b([^;$@:#'"\x60[]|\w\$)*[;\s]*$`),
			barred: regexp.MustCompile(`(?i)\b(fsdir|zipfile)\b`),
		},
	}
})

// fence is part of the second wall. PostgreSQL needs none here, as sql/postgres_query.sql has the server do it.
func fence(language, sql string) error {
	rules, needed := fences()[language]
	if !needed {
		return nil
	}
	if strings.Contains(sql, "\x00") {
		return errors.New("nothing ran, because the statement has a NUL in it; write that as char(0)")
	}
	if found := rules.barred.FindString(sql); found != "" {
		return fmt.Errorf("nothing ran, because %.60q can reach files or programs; if it is only text to look for, split the string",
			strings.TrimSpace(found))
	}
	if !rules.shape.MatchString(rules.inert.ReplaceAllString(sql, " ")) {
		return errors.New("nothing ran, because this is not a single query; send one statement that only reads")
	}
	return nil
}
