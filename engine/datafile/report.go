package datafile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxShown is how many problems an error lists.
const maxShown = 200

// Path leads from the top of a file to a value. A step into a list is written "[3]".
type Path []string

// Field returns the path of an entry in the map at p.
func (p Path) Field(key string) Path { return append(slices.Clip(p), key) }

// Item returns the path of an item in the list at p.
func (p Path) Item(index int) Path { return p.Field("[" + strconv.Itoa(index) + "]") }

func (p Path) String() string {
	var out strings.Builder
	for i, step := range p {
		if i > 0 && !strings.HasPrefix(step, "[") {
			out.WriteByte('.')
		}
		if quoted := Quote(step); step == "" || quoted != `"`+step+`"` || strings.ContainsAny(step, " .") {
			step = quoted
		}
		out.WriteString(step)
	}
	return out.String()
}

// Problem is one thing wrong with a file.
type Problem struct {
	Line    int // 0 if it concerns the whole file
	Path    Path
	Message string // the cause and the remedy
}

// Report collects every problem in a file. It is an error once it has one.
type Report struct {
	File     string
	Problems []Problem
}

// Add records a problem.
func (r *Report) Add(line int, path Path, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Line: line, Path: path, Message: fmt.Sprintf(format, args...)})
}

// Duplicate records that something was given twice.
func (r *Report) Duplicate(line int, path Path, firstLine int) {
	r.Add(line, path, "duplicate: already given on line %d; remove or rename one of the two", firstLine)
}

// Full reports whether further problems would only be counted, so that a costly remedy can be
// left out.
func (r *Report) Full() bool { return len(r.Problems) >= maxShown }

// Err returns the report, or nil if it has no problems.
func (r *Report) Err() error {
	if len(r.Problems) == 0 {
		return nil
	}
	return r
}

// Error gives a line to each problem, in the file's order.
func (r *Report) Error() string {
	shown := slices.Clone(r.Problems[:min(len(r.Problems), maxShown)])
	slices.SortStableFunc(shown, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	var lines []string
	if len(r.Problems) > 1 {
		lines = append(lines, fmt.Sprintf("%s has %d problems:", r.File, len(r.Problems)))
	}
	for _, problem := range shown {
		lines = append(lines, r.Describe(problem))
	}
	if hidden := len(r.Problems) - len(shown); hidden > 0 {
		lines = append(lines, fmt.Sprintf("and %d more; mend these first", hidden))
	}
	return strings.Join(lines, "\n")
}

// Describe words a problem as file:line: path: message.
func (r *Report) Describe(problem Problem) string {
	where := r.File
	if problem.Line > 0 {
		where += ":" + strconv.Itoa(problem.Line)
	}
	if len(problem.Path) > 0 {
		where += ": " + problem.Path.String()
	}
	return where + ": " + problem.Message
}

// Quote shows text from a file or a caller in a message: escaped, and cut if it is long.
func Quote(text string) string {
	const most = 80
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "..."
	}
	return strconv.Quote(text)
}

// Nearest returns the choice that word is most likely a slip for, or "" if none is close.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	best, bestDistance := "", min(2+len(word)/6, len(word)/2)+1
	for _, choice := range choices {
		if max(len(choice)-len(word), len(word)-len(choice)) >= bestDistance {
			continue
		}
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(choice)); distance < bestDistance {
			best, bestDistance = choice, distance
		}
	}
	return best
}
