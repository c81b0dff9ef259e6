// Package draft turns servers found elsewhere into a registry file that is sure to load. What the
// registry would refuse is left out, with a note that says so.
package draft

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"postern/engine/datafile"
	"postern/engine/registry"
)

// maxRounds bounds how far leaving out one server may lead to leaving out those behind it.
const maxRounds = 16

// Place is where something was found.
type Place struct {
	File string
	Line int // 0 if not known
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Value is a field's text as it was found. The registry's own reader decides what it means.
type Value struct {
	Text string
	At   Place
}

// Entry is a server or a database, with fields named as in the registry.
type Entry struct {
	Name    string
	At      Place
	Fields  map[string]Value
	Lists   map[string][]Value
	Address string // what the host stands for, if it is an ssh_config alias
}

// NewEntry returns an entry with no fields.
func NewEntry(name string, at Place) *Entry {
	return &Entry{Name: name, At: at, Fields: map[string]Value{}, Lists: map[string][]Value{}}
}

// Note tells the operator of something that was left out or altered.
type Note struct {
	At   Place
	Text string
}

func (n Note) String() string { return n.At.String() + ": " + n.Text }

// Draft is a registry in the making. Fill it, Settle it, then take its Text or Write it.
type Draft struct {
	Source    string // the file that it comes from; relative paths count from there
	Settings  map[string]Value
	Servers   []*Entry
	Databases []*Entry

	notes   []Note
	settled *registry.Registry
}

// New returns an empty draft of what is in the file at source.
func New(source string) *Draft { return &Draft{Source: source, Settings: map[string]Value{}} }

// Note records something that the operator must know.
func (d *Draft) Note(at Place, format string, args ...any) {
	d.notes = append(d.notes, Note{At: at, Text: fmt.Sprintf(format, args...)})
}

// Notes returns each note once, in the order of the files.
func (d *Draft) Notes() []Note {
	slices.SortFunc(d.notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), registry.CompareNames(a.Text, b.Text))
	})
	d.notes = slices.Compact(d.notes)
	return d.notes
}

// Settle makes the draft valid. It never makes a server more permissive, or reach it another way,
// to do so.
func (d *Draft) Settle() error {
	if err := d.settleNames(); err != nil {
		return err
	}
	dir, err := filepath.Abs(filepath.Dir(d.Source))
	if err != nil {
		return err
	}
	for range maxRounds {
		data, err := json.Marshal(d.data())
		if err != nil {
			return err
		}
		d.settled, err = registry.Parse(filepath.Join(dir, "registry.json"), data)
		report, ok := errors.AsType[*datafile.Report](err)
		if !ok {
			return err
		}
		d.drop(report.Problems)
	}
	return fmt.Errorf("%s: too many servers depend on ones that cannot be used; shorten the chains of jump hosts", d.Source)
}

var (
	notInNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w.-]+`) })
	notInTags  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\w.:=/-]+`) })
)

// IsName reports whether text can be a server's name as it stands.
func IsName(text string) bool {
	return text != "" && text[0] != '-' && text[0] != '.' && !notInNames().MatchString(text)
}

// respell drops accents, and puts a dash for other characters that cannot be used. It returns ""
// for text in another script.
func respell(text string, unusable *regexp.Regexp) string {
	if text = strings.TrimSpace(text); !unusable.MatchString(text) {
		return text
	}
	text, _, _ = transform.String(transform.Chain(norm.NFKD, runes.Remove(runes.In(unicode.Mn))), text)
	return strings.Trim(unusable.ReplaceAllString(text, "-"), "-.")
}

// settleNames respells names that a selector could not hold, and refuses to choose between two
// entries of one name.
func (d *Draft) settleNames() error {
	rename := func(text *string, at Place, unusable *regexp.Regexp) {
		usable := respell(*text, unusable)
		if usable != strings.TrimSpace(*text) && usable != "" {
			d.Note(at, "%s is written as %q, so that a selector can hold it", datafile.Quote(*text), usable)
		}
		*text = cmp.Or(usable, *text)
	}
	var clashes []error
	for _, entries := range [][]*Entry{d.Servers, d.Databases} {
		first := map[string]*Entry{}
		for _, entry := range entries {
			if host := entry.Fields["host"].Text; respell(entry.Name, notInNames()) == "" && host != "" {
				d.Note(entry.At, "%s cannot be a name, so the server is named after its host", datafile.Quote(entry.Name))
				entry.Name = host
			}
			rename(&entry.Name, entry.At, notInNames())
			for i, alias := range entry.Lists["aliases"] {
				rename(&entry.Lists["aliases"][i].Text, alias.At, notInNames())
			}
			for i, tag := range entry.Lists["tags"] {
				rename(&entry.Lists["tags"][i].Text, tag.At, notInTags())
			}
			if server, ok := entry.Fields["server"]; ok {
				entry.Fields["server"] = Value{Text: respell(server.Text, notInNames()), At: server.At}
			}
			if other := first[strings.ToLower(entry.Name)]; other != nil {
				clashes = append(clashes, fmt.Errorf("%s: duplicate: %s is also the name of the entry at %s (letter case does not count); rename or remove one",
					entry.At, datafile.Quote(entry.Name), other.At))
			}
			first[strings.ToLower(entry.Name)] = entry
		}
	}
	return errors.Join(clashes...)
}

// data returns the draft in the shape of a registry file.
func (d *Draft) data() map[string]any {
	texts := func(fields map[string]Value) map[string]any {
		data := map[string]any{}
		for name, value := range fields {
			data[name] = value.Text
		}
		return data
	}
	section := func(entries []*Entry) map[string]any {
		byName := map[string]any{}
		for _, entry := range entries {
			fields := texts(entry.Fields)
			for name, values := range entry.Lists {
				items := make([]string, len(values))
				for i, value := range values {
					items[i] = value.Text
				}
				fields[name] = items
			}
			byName[entry.Name] = fields
		}
		return byName
	}
	data := texts(d.Settings)
	data["servers"], data["databases"] = section(d.Servers), section(d.Databases)
	return data
}

// drop removes what the problems are about.
func (d *Draft) drop(problems []datafile.Problem) {
	about := map[[2]string][]datafile.Problem{}
	for _, problem := range problems {
		switch path := problem.Path; len(path) {
		case 0:
		case 1:
			d.Note(d.Settings[path[0]].At, "%s was not carried over: %s", path, problem.Message)
			delete(d.Settings, path[0])
		default:
			about[[2]string(path)] = append(about[[2]string(path)], problem)
		}
	}
	d.Servers = slices.DeleteFunc(d.Servers, func(e *Entry) bool { return !d.mend(e, about[[2]string{"servers", e.Name}]) })
	d.Databases = slices.DeleteFunc(d.Databases, func(e *Entry) bool { return !d.mend(e, about[[2]string{"databases", e.Name}]) })
}

// mend takes the faulty fields out of an entry, and reports whether it can be kept without them.
func (d *Draft) mend(entry *Entry, problems []datafile.Problem) bool {
	name, keep := datafile.Quote(entry.Name), true
	faulty := map[string]bool{}
	for _, problem := range problems {
		if len(problem.Path) == 2 {
			d.Note(entry.At, "%s was left out: %s", name, problem.Message)
			keep = false
			continue
		}
		field := problem.Path[2]
		at := cmp.Or(entry.Fields[field].At, entry.At)
		switch field {
		case "aliases", "tags":
			// Message's own line numbers are those of the draft, which the operator never sees.
			cause, _, _ := strings.Cut(problem.Message, " on line ")
			d.Note(at, "one of the %s of %s was not carried over: %s", field, name, cause)
			faulty[problem.Path[2:].String()] = true
		case "policy":
			d.Note(at, "%s is restricted, with nothing allowed, because its policy %s", name, problem.Message)
			entry.Fields[field] = Value{Text: "restricted", At: at}
		case "tier", "allowNonTailnet": // their defaults are the strictest values
			d.Note(at, "the %s of %s was not carried over: %s", field, name, problem.Message)
			delete(entry.Fields, field)
		default:
			d.Note(at, "%s was left out because of its %s: %s", name, field, problem.Message)
			keep = false
		}
	}
	for field, values := range entry.Lists {
		var kept []Value
		for i, value := range values {
			if !faulty[datafile.Path{field}.Item(i).String()] {
				kept = append(kept, value)
			}
		}
		entry.Lists[field] = kept
	}
	return keep
}
