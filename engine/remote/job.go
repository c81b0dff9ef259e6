package remote

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"postern/engine/shell"
)

const noteNotKept = "the host has nowhere to keep a job (tried ~/.postern/jobs, /var/tmp, /tmp and /dev/shm; it also needs /dev/fd, tee and dd), " +
	"so the command ran attached, and a cut link would have lost its result"

// Job is a caller's handle on one run of a command on one server. The host keeps
// a changing command's output and status until they have been delivered, so it
// outlives a cut link and postern itself.
type Job struct {
	// Timeout, if set, stops the command as the end of its context would. The host
	// enforces it too, so it holds after the caller has gone. The wait for a
	// connection and a channel does not count, and is itself no longer than this.
	Timeout time.Duration
	// Input, if set, is streamed in place of the command's Stdin. It is for
	// postern's own scripts, which must check that all of it came: such a run is not
	// kept, and a cut link looks like the end of the input. If reading fails, the
	// command is stopped. A Read may still be under way when RunJob returns.
	Input io.Reader
	// Cleared, if set, waits until the command may start, which it never does after an error. Meanwhile the host is
	// dialled and gets ready. It must give the same answer each time.
	Cleared func() error

	id, label   string
	owner       string      // the Runner's
	independent atomic.Bool // the host keeps it, and has all of its input
	announced   atomic.Bool // someone may ask for it by id
	leave       chan struct{}
	leaving     sync.Once
}

// NewJobID returns an id, which one call may use on many servers.
func NewJobID() string { return "j" + strings.ToLower(rand.Text()[:9]) }

// NewJob returns a handle for one call of RunJob. The label is for lists; an
// empty one stands for the start of the script.
func NewJob(id, label string) *Job { return &Job{id: id, label: label, leave: make(chan struct{})} }

// Leave says that the caller has stopped waiting and will hand out the job's id,
// so the host keeps the job even once it has ended.
//
// If Leave returns true, RunJob gives up its channel and returns at once: with
// Running, or with the result if that came first. Otherwise RunJob goes on as
// before, because the command is a read, is on a terminal, has yet to start or
// to take its input, or is on a host with nowhere to keep it.
func (j *Job) Leave() bool {
	j.announced.Store(true)
	if !j.independent.Load() {
		return false
	}
	j.leaving.Do(func() { close(j.leave) })
	return true
}

func checkJobID(id string) error {
	if id == "" || len(id) > 64 || strings.ContainsFunc(id, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
	}) {
		return fmt.Errorf("%.70q is not a job id; list the jobs to see them", id)
	}
	return nil
}

func (j *Job) cleared() error {
	if j.Cleared == nil {
		return nil
	}
	return j.Cleared()
}

// envelope is the input of p_feed in host/keep.sh: first a line that starts nothing, then the rest. A short
// request and stdin go in that line, and so arrive whole or not at all.
func (j *Job) envelope(o *order, request string) (input []string, streamed bool) {
	facts := fmt.Sprintf("job %s %d %s %s\nowner %s\nlabel %s", j.id, time.Now().Unix(),
		cmp.Or(flag(o.Sudo), "-"), cmp.Or(o.Container, "-"), cmp.Or(j.owner, "-"), summary(cmp.Or(j.label, o.Script)))
	line := fmt.Sprintf("p_facts='%s' p_timeout=%d p_password='%s'", shell.Escape(facts), wholeSeconds(j.Timeout), shell.Escape(o.password))
	size := len(request) + len(o.Stdin)
	if size < longLine && !strings.Contains(o.Stdin, "\x00") {
		return []string{line + " p_size= p_input='" + shell.Escape(request+o.Stdin) + "'\n", "go\n"}, false
	}
	return []string{line + " p_size=" + strconv.Itoa(size) + "\n", "go\n" + request, o.Stdin}, true
}

// wholeSeconds rounds up, for sleep.
func wholeSeconds(d time.Duration) int64 { return int64(math.Ceil(max(d, 0).Seconds())) }

// summary is the start of a text, on one line.
func summary(text string) string {
	const limit = 200
	short := strings.Join(strings.FieldsFunc(text[:min(len(text), limit)], func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
	if len(text) > limit {
		short += "..."
	}
	return strings.ToValidUTF8(short, "")
}

// Cursor is a place in a job's output: the bytes of stdout and stderr before it.
type Cursor [2]int64

func (c Cursor) String() string { return fmt.Sprintf("%d.%d", c[stdoutStream], c[stderrStream]) }

// ParseCursor reads what String wrote. The empty text is the start.
func ParseCursor(text string) (Cursor, error) {
	first, second, _ := strings.Cut(cmp.Or(text, "0.0"), ".")
	stdout, err := strconv.ParseUint(first, 10, 49)
	stderr, err2 := strconv.ParseUint(second, 10, 49)
	if err != nil || err2 != nil {
		return Cursor{}, fmt.Errorf("%.40q is not a job's cursor; pass the one from an earlier result, or none to read from the start", text)
	}
	return Cursor{int64(stdout), int64(stderr)}, nil
}
