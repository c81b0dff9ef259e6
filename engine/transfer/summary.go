package transfer

import (
	"fmt"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"postern/engine"
	"postern/engine/hostpath"
	"postern/engine/result"
)

// fieldRemarks is the most remarks of one kind among the JSON fields. More are all written as text, which can be paged.
const fieldRemarks = 10

// summary is what a transfer did. It is safe for concurrent use.
type summary struct {
	Direction string   `json:"direction"`
	Local     string   `json:"local"`
	Remote    string   `json:"remote"`
	Files     int      `json:"files"`
	Folders   int      `json:"folders"`
	Links     int      `json:"links"`
	Bytes     int64    `json:"bytes"`
	Replaced  int      `json:"replaced"`
	LeftOut   []remark `json:"left_out,omitempty"`
	Failed    []remark `json:"failed,omitempty"`
	Grew      []remark `json:"grew,omitempty"`

	mu sync.Mutex
}

// remark is about one entry. Why completes a sentence that starts with its path.
type remark struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

func (s *summary) count(e *entry, replaced bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case e.mode.IsDir():
		s.Folders++
	case e.isLink():
		s.Links++
	default:
		s.Files++
		s.Bytes += e.size
	}
	if replaced {
		s.Replaced++
	}
}

func (s *summary) remark(list *[]remark, name, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name == "" {
		*list = append(*list, remark{s.Remote, why})
	} else {
		*list = append(*list, remark{hostpath.Show(name[1:]), why})
	}
}

// report completes an answer, once the work is over.
func (s *summary) report(visit *engine.Visit, answer result.Answer, asJSON bool) result.Answer {
	if !asJSON {
		fmt.Fprintln(visit.Stdout, s.line())
	}
	for _, kind := range []struct {
		rule, note string
		list       *[]remark
	}{
		{"failed", "could not be copied", &s.Failed},
		{"grew", "grew while being copied", &s.Grew},
		{"left-out", "had to be left out", &s.LeftOut},
	} {
		remarks := *kind.list
		if len(remarks) > 0 {
			answer.Note(kind.rule, english.Plural(len(remarks), "entry", "entries")+" "+kind.note)
		}
		if !asJSON || len(remarks) > fieldRemarks {
			for _, r := range remarks {
				fmt.Fprintf(visit.Stdout, "%s: %s %s\n", kind.rule, r.Path, r.Why)
			}
		}
		*kind.list = remarks[:min(len(remarks), fieldRemarks)]
	}
	answer.Fields = result.Encode(s)
	return answer
}

func (s *summary) line() string {
	parts := []string{english.Plural(s.Files, "file", "") + " (" + size(s.Bytes) + ")"}
	if s.Folders > 0 {
		parts = append(parts, english.Plural(s.Folders, "folder", ""))
	}
	if s.Links > 0 {
		parts = append(parts, english.Plural(s.Links, "link", ""))
	}
	line := "downloaded " + strings.Join(parts, ", ") + " to " + s.Local
	if s.Direction == "up" {
		line = "uploaded " + strings.Join(parts, ", ") + " to " + s.Remote
	}
	if s.Replaced > 0 {
		line += fmt.Sprintf(", replacing %d", s.Replaced)
	}
	return line
}

// failure is the answer for an error on this machine, or in what the host sent.
func failure(visit *engine.Visit, err error) result.Answer {
	if isRefusal(err) {
		return visit.Answer(result.Denied, result.Reason{Rule: "local-path", Message: err.Error()})
	}
	answer := visit.Answer(result.Failed, result.Reason{Rule: "transfer", Message: err.Error()})
	answer.ExitCode = 1
	return answer
}
