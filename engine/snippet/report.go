package snippet

import "fmt"

// report collects distinct findings in the order in which they were made.
type report struct {
	findings []Finding
	seen     map[Finding]bool
	// rejections holds the findings about text that the program itself refuses to run.
	rejections map[Finding]bool
	// The numbers of SQL statements, and of commands to the client or the session.
	statements, sessionCommands int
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

func (r *report) changes(format string, args ...any) {
	r.add(Finding{Kind: Changes, Detail: fmt.Sprintf(format, args...)})
}

func (r *report) destroys(format string, args ...any) {
	r.add(Finding{Kind: Destroys, Detail: fmt.Sprintf(format, args...)})
}

func (r *report) isOneQuery() bool { return r.statements == 1 && r.sessionCommands == 0 }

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
	r.statements = max(r.statements, other.statements)
	r.sessionCommands = max(r.sessionCommands, other.sessionCommands)
	for _, f := range other.findings {
		if !r.seen[f] && !other.rejections[f] {
			r.hidden("the text has another meaning %s, where %s", setting, f.Detail)
			return
		}
	}
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string { return fmt.Sprintf("%.40q", text) }
