package edit

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"postern/engine/result"
)

// Words of the host scripts and the history.
const (
	absent   = "absent" // in place of a mode or a digest
	sameMode = "same"
	anyState = "any" // in place of a digest that is not known
)

// worthSparing is the unchanged content from which it pays to have the host copy it, and send only the rest.
const worthSparing = 32 << 10

// version is a file at one time.
type version struct {
	content []byte
	mode    string // absent, or octal; empty for a new file's default
}

func (v version) exists() bool { return v.mode != absent }

func (v version) digest() string {
	if !v.exists() {
		return absent
	}
	sum := sha256.Sum256(v.content)
	return hex.EncodeToString(sum[:])
}

// revision is a file before and after a change.
type revision struct {
	path          string // as the history knows it
	before, after version
	toCRLF        bool // the edit's line endings were made the file's
}

func (r revision) changesNothing() bool {
	return r.before.mode == r.after.mode && bytes.Equal(r.before.content, r.after.content)
}

// revise applies the change to the file.
func (c Change) revise(f fetched) (r revision, err error) {
	r.path, r.before = f.path, f.current
	if r.after.mode = c.Mode; r.before.exists() {
		r.after.mode = cmp.Or(c.Mode, r.before.mode)
	}
	switch {
	case c.Undo:
		if r.after.content = f.previous.content; f.previous.mode != sameMode {
			r.after.mode = f.previous.mode
		}
	case c.Old == "":
		r.after.content, err = []byte(c.Content), checkNotAsShown(r.before.content, c.Content)
	case !r.before.exists():
		err = errors.New("the file does not exist; check the path, or pass content to create it")
	default:
		r.after.content, r.toCRLF, err = replaceOnce(r.before.content, c.Old, c.New)
	}
	if len(r.after.content) > largestFile {
		err = errTooLarge
	}
	return r, err
}

// checkNotAsShown refuses content that has one of the file's lines with the escapes that a result put in it. The diff
// would not show the damage, since it escapes the real line in the same way.
func checkNotAsShown(file []byte, content string) error {
	if !strings.Contains(content, `\`) && !strings.Contains(content, result.RemoteMark) {
		return nil
	}
	if bytes.HasPrefix(file, []byte("\ufeff")) && strings.HasPrefix(content, `\ufeff`) {
		return errAsShown(1)
	}
	added := map[string]bool{}
	for line := range strings.SplitSeq(content, "\n") {
		added[line] = true
	}
	for line := range bytes.SplitSeq(file, []byte("\n")) {
		delete(added, string(line))
	}
	number := 0
	for line := range bytes.SplitSeq(file, []byte("\n")) {
		if number++; added[result.Plain(line)] || added[result.PlainJSON(line)] {
			return errAsShown(number)
		}
	}
	return nil
}

func errAsShown(line int) error {
	return fmt.Errorf(`content has line %d of the file as a result shows it, with an escape such as \r or \xe9 or the mark %s, `+
		"which the file does not hold; change only the text that you mean to, with old and new", line, strings.TrimSpace(result.RemoteMark))
}

// order is the input of host/commit.sh.
type order struct {
	from, to   string
	path       string // if known, which spares the host working out its key in the history
	head, tail int
	content    []byte
}

func (o order) text(dialect string) string {
	// Only a line of ASCII comes through `read` unharmed in every shell and locale.
	if strings.ContainsFunc(o.path, func(r rune) bool { return r < ' ' || r > '~' }) {
		o.path = ""
	}
	return fmt.Sprintf("%s %s %d %d %s %x\n%s\n%s", o.from, o.to, o.head, o.tail, dialect, sha256.Sum256([]byte(o.path)), o.path, o.content)
}

func (c Change) orderFor(r revision) order {
	from := make(chan string, 1)
	go func() { from <- r.before.digest() }()
	o := order{path: r.path, to: r.after.digest()}
	o.from = <-from
	if c.Undo {
		return o
	}
	if head, tail := commonEnds(r.before.content, r.after.content); head+tail >= worthSparing {
		o.head, o.tail = head, tail
	}
	o.content = r.after.content[o.head : len(r.after.content)-o.tail]
	return o
}

// blindOrder is for a file that the caller may write but not read.
func (c Change) blindOrder() order {
	if c.Undo {
		return order{from: anyState, to: anyState}
	}
	content := []byte(c.Content)
	return order{from: anyState, to: version{content: content}.digest(), content: content}
}

// commonEnds counts the bytes that a and b share at their start and, apart from those, at their end.
func commonEnds(a, b []byte) (head, tail int) {
	const stride = 1024 // whole blocks compare many times faster than bytes
	shorter := min(len(a), len(b))
	for head+stride <= shorter && bytes.Equal(a[head:][:stride], b[head:][:stride]) {
		head += stride
	}
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail+stride <= shorter-head && bytes.Equal(a[len(a)-tail-stride:][:stride], b[len(b)-tail-stride:][:stride]) {
		tail += stride
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}
