// Package files reads, lists, finds and describes files on a host, a page at a time and in one round trip.
package files

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/result"
	"postern/engine/shell"
)

//go:embed host/*.sh
var hostFiles embed.FS

// The actions.
const (
	Read = "read"
	List = "list"
	Find = "find"
	Stat = "stat"
)

// Even a regular file can block a reader, as /proc/kmsg and a dead NFS mount do.
const (
	longestLook = 30 * time.Second
	longestFind = 5 * time.Minute
)

// Query is one use of the files tool, as the caller wrote it.
type Query struct {
	Action, Path  string
	Offset, Limit int // the first line or entry, from 1, and how many; 0 is not set
	Cursor        string
	Name, Type    string
	MaxDepth      int
	Sudo, JSON    bool
	Room          result.Limit // for each server's page
}

// position is where a page starts, counted from 1. Only a line too long for one page needs a column, in bytes.
type position struct{ item, column int64 }

func (p position) String() string {
	if p.column == 1 {
		return strconv.FormatInt(p.item, 10)
	}
	return fmt.Sprintf("%d.%d", p.item, p.column)
}

// plan is a checked query.
type plan struct {
	Query
	from  position
	tests []string // for find(1)
}

// Request completes a request with the query.
func (q Query) Request(request engine.Request) (engine.Request, error) {
	p, err := q.check()
	if err != nil {
		return request, err
	}
	if request.Timeout = longestLook; p.Action == Find {
		request.Timeout = longestFind
	}
	return hostpath.Action{Build: p.build, Perform: p.perform}.On(p.Path, request), nil
}

func (q Query) check() (p plan, err error) {
	filtered := q.Name != "" || q.Type != "" || q.MaxDepth > 0
	switch {
	case q.Action == "" && filtered:
		q.Action = Find
	case q.Action == "" && q.Path == "":
		q.Action = List
	case q.Action == "":
		q.Action = Read
	}
	if q.Action == List || q.Action == Find {
		q.Path = cmp.Or(q.Path, ".")
	}
	if q.Path, err = hostpath.Clean(q.Path); err != nil {
		return p, err
	}
	p.Query = q
	if p.from, err = q.start(); err != nil || q.Action == Read || q.Action == Stat {
		return p, err
	}
	p.tests, err = q.findTests()
	return p, err
}

func (q Query) start() (position, error) {
	if q.Cursor == "" {
		return position{int64(max(q.Offset, 1)), 1}, nil
	}
	first, second, _ := strings.Cut(q.Cursor, ".")
	item, err := strconv.ParseInt(first, 10, 50)
	column, err2 := strconv.ParseInt(cmp.Or(second, "1"), 10, 50)
	if err != nil || err2 != nil || item < 1 || column < 1 {
		return position{}, fmt.Errorf("%.40q is not a cursor of this tool; pass the one from the last page, or use offset", q.Cursor)
	}
	return position{item, column}, nil
}

func (q Query) findTests() (tests []string, err error) {
	depth := q.MaxDepth
	if q.Action == List {
		depth = max(depth, 1)
	}
	if depth > 0 {
		tests = append(tests, "-maxdepth", strconv.Itoa(depth))
	}
	if strings.ContainsAny(q.Name, "/\x00") {
		return nil, errors.New("name is a pattern for the last part of a path, such as *.conf; put the folder in path")
	}
	if q.Name != "" {
		tests = append(tests, "-name", q.Name)
	}
	switch strings.ToLower(q.Type) {
	case "":
	case "f", "file":
		tests = append(tests, "-type", "f")
	case "d", "dir", "directory":
		tests = append(tests, "-type", "d")
	case "l", "link", "symlink":
		tests = append(tests, "-type", "l")
	default:
		return nil, fmt.Errorf("type must be file, directory or symlink, not %.40q", q.Type)
	}
	return tests, nil
}

func (p plan) build(path string) (gate.Command, *gate.Typed) {
	var script, standsFor string
	switch word := hostpath.Word(path); p.Action {
	case Read:
		script, standsFor = hostpath.Locate(path, p.Sudo)+p.readScript(), "cat "+word
	case Stat:
		script, standsFor = hostpath.LocateItself(path, p.Sudo)+hostScript("describe", "stat"), "stat "+word
	case List:
		script, standsFor = hostpath.Locate(path, p.Sudo)+p.findScript(), "ls -lA "+word
	default:
		script, standsFor = hostpath.Locate(path, p.Sudo)+p.findScript(), "find "+word
	}
	return gate.Command{Script: script, Sudo: p.Sudo},
		&gate.Typed{Words: []string{"files", p.Action, hostpath.Text(path)}, StandsFor: standsFor, Contained: true}
}

func (p plan) perform(ctx context.Context, visit *engine.Visit, path string) result.Answer {
	switch p.Action {
	case Read:
		return p.read(ctx, visit, path)
	case Stat:
		return p.stat(ctx, visit, path)
	}
	return p.find(ctx, visit, path)
}

func hostScript(names ...string) string { return shell.Scripts(hostFiles, names...) }

// garbled is the answer when the host's output is not what the script prints.
func garbled(visit *engine.Visit) result.Answer {
	return visit.Answer(result.Failed, result.Reason{
		Rule: "host", Message: "the host's answer was incomplete; this tool needs the GNU or busybox stat, find, awk and sort, so use inspect here",
	})
}
