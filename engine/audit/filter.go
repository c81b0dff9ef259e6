package audit

import (
	"bytes"
	"encoding/binary"
	"path"
	"slices"
	"strings"
	"time"

	"postern/engine/identity"
)

// Filter selects the records that meet all of its fields. An empty field selects all, and letter case never counts.
type Filter struct {
	Since, Until time.Time
	Kind, Skip   string // the only kind of record, and one to leave out
	Call         string // the start of a call's id
	Caller       string // a part of the caller's name, or their whole subject
	Tool         string
	Text         string // found anywhere in the record

	// Of keeps to one user's calls, and the answers and locks that they gave. This match is exact.
	Of *identity.User

	// These must hold for one and the same server.
	Server                        string // names or globs, with commas between
	Verdict, Effect, Status, Rule string
}

// matcher is a filter made ready for many records.
type matcher struct {
	Filter
	servers []string
	needles [][]byte // what a record's JSON must contain, which is far quicker to find out than decoding it
	buffer  []byte
}

func (f Filter) matcher() matcher {
	m := matcher{Filter: f}
	for _, field := range []*string{&m.Call, &m.Caller, &m.Tool, &m.Text, &m.Server, &m.Verdict, &m.Effect, &m.Status, &m.Rule} {
		*field = strings.ToLower(*field)
	}
	m.servers = strings.FieldsFunc(m.Server, func(r rune) bool { return r == ',' || r == ' ' })
	texts := []string{m.Call, m.Caller, m.Tool, m.Text, m.Verdict, m.Effect, m.Status, m.Rule}
	if len(m.servers) == 1 {
		texts = append(texts, m.servers[0][:strings.IndexAny(m.servers[0]+"*", `*?[\`)])
	}
	for _, text := range texts {
		if quoted, _ := encode(text); text != "" { // a string always encodes
			m.needles = append(m.needles, quoted[1:len(quoted)-1])
		}
	}
	return m
}

func (m *matcher) mayMatch(body []byte) bool {
	if len(m.needles) > 0 {
		body = m.lower(body)
	}
	return !slices.ContainsFunc(m.needles, func(needle []byte) bool { return !bytes.Contains(body, needle) })
}

// lower is bytes.ToLower, which would take most of a search's time, made quick for ASCII: it takes eight bytes at once.
func (m *matcher) lower(text []byte) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	m.buffer = append(append(m.buffer[:0], text...), make([]byte, 7)...)
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64(m.buffer[i:])
		if word&highBits != 0 {
			return bytes.ToLower(text)
		}
		capitals := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones) & highBits
		binary.LittleEndian.PutUint64(m.buffer[i:], word|capitals>>2)
	}
	return m.buffer[:len(text)]
}

func (m *matcher) matches(r *Record) bool {
	if m.Of != nil && r.Subject != m.Of.Subject && (r.Caller != m.Of.Caller() || r.Approval == nil && r.Lock == nil) {
		return false
	}
	byCaller := strings.Contains(strings.ToLower(r.Caller), m.Caller) || is(m.Caller, r.Subject)
	if !strings.HasPrefix(strings.ToLower(r.Call), m.Call) || !byCaller || !is(m.Tool, r.Tool) {
		return false
	}
	if m.Server+m.Verdict+m.Effect+m.Status+m.Rule == "" {
		return true
	}
	named := func(server string) bool { return m.holdsFor(Verdict{Server: server}, "") }
	switch {
	case r.Decision != nil:
		return slices.ContainsFunc(r.Decision.Verdicts, func(v Verdict) bool { return m.holdsFor(v, "") })
	case r.Approval != nil:
		return slices.ContainsFunc(r.Approval.Servers, named)
	case r.Lock != nil:
		return slices.ContainsFunc(r.Lock.Servers, named)
	}
	return slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return m.holdsFor(Verdict{Server: o.Server, Rules: o.Rules}, o.Status) })
}

func (m *matcher) holdsFor(v Verdict, status string) bool {
	return is(m.Verdict, v.Verdict) && is(m.Effect, v.Effect) && is(m.Status, status) &&
		(m.Rule == "" || slices.ContainsFunc(v.Rules, func(rule string) bool { return is(m.Rule, rule) })) &&
		(len(m.servers) == 0 || slices.ContainsFunc(m.servers, func(glob string) bool {
			matched, _ := path.Match(glob, strings.ToLower(v.Server))
			return matched
		}))
}

func is(wanted, value string) bool { return wanted == "" || strings.EqualFold(wanted, value) }
