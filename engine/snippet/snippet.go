// Package snippet reports what a program in a small language does: a sed
// script, an awk program, SQL given to a client, and their kin. It gives facts
// only; the policy decides what they mean.
//
// Each language is read against a list of known forms. A form that is not on
// the list, or that two implementations would read differently, is a finding.
package snippet

import (
	"fmt"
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
// "sed-extended" or "awk". No findings means that it only reads its input.
// Pieces that a program joins, such as sed's -e scripts, are joined with
// newlines by the caller.
func Examine(language, text string) []Finding {
	var r report
	read := reader(language)
	switch {
	case read == nil:
		r.hidden("the language %q is not known", language)
	case strings.Contains(text, "\x00"):
		r.hidden("the program contains a NUL byte")
	default:
		read(&r, text)
		for _, other := range doubleByteReadings(text) {
			r.alsoRead(read, other, "in a double-byte character set such as GBK or Shift JIS")
		}
	}
	return r.findings
}

// ExamineWords is Examine for a command that is given as separate words.
func ExamineWords(language string, words []string) []Finding {
	var r report
	r.hidden("the language %q is not known", language)
	return r.findings
}

func reader(language string) func(*report, string) {
	switch language {
	case "sed", "sed-extended":
		return readSed
	case "awk":
		return readAwk
	}
	return nil
}

// report collects distinct findings in the order in which they were made.
type report struct {
	findings []Finding
	seen     map[Finding]bool
	// rejections holds the findings about text that the program itself refuses to run.
	rejections map[Finding]bool
}

func (r *report) add(f Finding) {
	if r.seen[f] {
		return
	}
	if r.seen == nil {
		r.seen = map[Finding]bool{}
	}
	r.seen[f] = true
	r.findings = append(r.findings, f)
}

func (r *report) hidden(format string, args ...any) {
	r.add(Finding{Kind: Hidden, Detail: fmt.Sprintf(format, args...)})
}

// unclosed reports a quote or the like with no end, which every implementation refuses.
func (r *report) unclosed(what string) {
	f := Finding{Kind: Hidden, Detail: what + " is not closed"}
	if r.rejections == nil {
		r.rejections = map[Finding]bool{}
	}
	r.rejections[f] = true
	r.add(f)
}

// alsoRead reads text as a setting that we cannot see would have it read, and
// reports it if the program would then do anything more.
func (r *report) alsoRead(read func(*report, string), text, setting string) {
	var other report
	read(&other, text)
	for _, f := range other.findings {
		if !r.seen[f] && !other.rejections[f] {
			r.hidden("the text has another meaning %s, where %s", setting, f.Detail)
			return
		}
	}
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string { return fmt.Sprintf("%.40q", text) }
