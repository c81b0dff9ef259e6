package transfer

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"sync"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/result"
)

const (
	// inlineBytes is the archive that travels with its request, in one window and one round trip.
	inlineBytes = 1 << 20
	// statusIsFolder is how host/up.sh says that a file's destination is a folder.
	statusIsFolder = 112
)

// uploader is an upload to any number of servers.
type uploader struct {
	Order
	source *source
}

// Upload completes a request with an upload. An error means that the order is invalid.
func Upload(order Order, request engine.Request) (engine.Request, error) {
	if order.Local == "" {
		return request, errors.New("an upload needs local: the file or folder to send")
	}
	remote, err := hostpath.Clean(order.Remote)
	if err != nil {
		return request, fmt.Errorf("remote: %w", err)
	}
	place, err := order.Space.Source(order.Local)
	if err != nil {
		return request, err
	}
	u := uploader{Order: order}
	if u.source, err = readSource(place); err != nil {
		return request, err
	}
	// A link is uploaded under its own name.
	name := filepath.Base(order.Local)
	if name == "." || name == ".." || name == "~" {
		name = filepath.Base(place.Path())
	}
	into := meansInto(order.Remote)
	if into {
		remote = inside(remote, name)
	}
	action := hostpath.Action{
		Build: func(remote string) (gate.Command, *gate.Typed) { return u.build(remote, remote) },
		Perform: func(ctx context.Context, visit *engine.Visit, resolved string) result.Answer {
			if resolved != remote {
				if refusal, refused := u.screen(ctx, visit, resolved); refused {
					return refusal
				}
			}
			return u.perform(ctx, visit, resolved)
		},
	}
	request = action.On(remote, request)
	request.Foresee = func(ctx context.Context, visit *engine.Visit) (result.Answer, bool) {
		return u.screen(ctx, visit, remote)
	}
	request.Perform = func(ctx context.Context, visit *engine.Visit) result.Answer {
		answer := hostpath.Follow(ctx, visit, remote, action)
		if answer.ExitCode == statusIsFolder && !into {
			command, typed := action.Build(inside(remote, name))
			if visit, answer = visit.Then(ctx, command, typed); visit == nil {
				return answer
			}
			answer = hostpath.Follow(ctx, visit, inside(remote, name), action)
		}
		if answer.ExitCode == statusIsFolder {
			return failure(visit, fmt.Errorf("%s is a folder, which a file cannot replace; give another name", hostpath.Show(inside(order.Remote, name))))
		}
		return answer
	}
	return request, nil
}

func (u uploader) build(remote string, touched ...string) (gate.Command, *gate.Typed) {
	typed := &gate.Typed{Words: []string{"transfer", "up", hostpath.Text(remote)}, StandsFor: "tee " + operands(touched), Contained: true}
	settings := "p_tree= p_overwrite="
	if u.source.top().mode.IsDir() {
		settings += " p_tree=1"
	}
	if u.Overwrite {
		settings += " p_overwrite=1"
		typed.Words = append(typed.Words, "overwrite")
	}
	return gate.Command{Script: script(upScript(), remote, u.Sudo, settings), Sudo: u.Sudo}, typed
}

func (u uploader) perform(ctx context.Context, visit *engine.Visit, remote string) result.Answer {
	s := &sending{uploader: u, visit: visit, id: rand.Text(), replies: replies{ready: make(chan struct{})}}
	send := s.stream
	if u.source.bytes+int64(len(u.source.entries))<<10 <= inlineBytes {
		send = s.inline
	}
	stop := s.meter.show(visit)
	answer := send(ctx)
	stop()
	switch answer.Status {
	case result.OK:
		return u.report(visit, remote, answer, s.replies.text())
	case result.Lost, result.TimedOut:
		answer.Note("whole", "each file on the host is the old one or the new one, whole; it is safe to upload again")
	}
	return answer
}

// screen refuses a tree if any path in it may not be written.
func (u uploader) screen(ctx context.Context, visit *engine.Visit, remote string) (refusal result.Answer, refused bool) {
	var paths []string
	for _, e := range u.source.entries[1:] {
		paths = append(paths, inside(remote, e.name[1:]))
	}
	screen(ctx, visit, u.build, remote, paths, func(i int, _ result.Answer) bool {
		command, typed := u.build(remote, paths[i])
		permitted, answer := visit.Then(ctx, command, typed) // which records it
		refusal, refused = answer, permitted == nil
		return !refused
	})
	return refusal, refused
}

func (u uploader) report(visit *engine.Visit, remote string, answer result.Answer, said string) result.Answer {
	done := &summary{Direction: "up", Local: hostpath.Show(u.source.top().place.Path()), Remote: hostpath.Show(remote)}
	var narrowed, unlinked int
	_, last, _ := strings.Cut(said, "\n")
	if _, err := fmt.Sscanf(last, "done %d %d %d\n", &done.Replaced, &narrowed, &unlinked); err != nil {
		return visit.Answer(result.Lost, result.Reason{Rule: "lost", Message: "the host did not confirm the upload; check it with files"})
	}
	for _, e := range u.source.entries {
		done.count(e, false)
	}
	for _, omitted := range u.source.leftOut {
		done.remark(&done.LeftOut, omitted.name, omitted.why)
	}
	if narrowed > 0 {
		answer.Note("mode", fmt.Sprintf("%d of the replaced files were more private than their sources, and stay so; chmod opens them", narrowed))
	}
	if unlinked > 0 {
		answer.Note("hard-links", fmt.Sprintf("%d of the replaced files had other hard links, which keep the old content", unlinked))
	}
	return done.report(visit, answer, u.JSON)
}

// sending is an upload to one server.
type sending struct {
	uploader
	visit   *engine.Visit
	id      string
	meter   meter
	replies replies
}

func (s *sending) inline(ctx context.Context) result.Answer {
	var input strings.Builder
	input.WriteString("lead " + s.id + "\narchive\n")
	// Asking which program the host has would cost a round trip.
	crc, md5 := newChecksum(cksum), newChecksum(md5sum)
	err := s.source.writeArchive(&input, io.MultiWriter(crc, md5), func() (string, error) { return s.source.seal(crc, md5), nil })
	if err != nil {
		return failure(s.visit, err)
	}
	return s.visit.WithStdin(input.String()).Run(ctx, nil, &s.replies, s.visit.Stderr)
}

// replies keeps the few words that a script says.
type replies struct {
	ready chan struct{} // if not nil, closed at the end of the first line

	mu   sync.Mutex
	said []byte
}

const mostReply = 1024

func (r *replies) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hadLine := bytes.ContainsRune(r.said, '\n')
	r.said = append(r.said, p[:min(len(p), mostReply-len(r.said))]...)
	if r.ready != nil && !hadLine && bytes.ContainsRune(r.said, '\n') {
		close(r.ready)
	}
	return len(p), nil
}

func (r *replies) text() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return string(r.said)
}
