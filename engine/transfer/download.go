package transfer

import (
	"archive/tar"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/localfs"
	"postern/engine/result"
)

// commitsAtOnce lets the disk flush many small files in one go.
const commitsAtOnce = 64

// downloader is a download from any number of servers.
type downloader struct {
	Order
	name string // of the file or tree, as the caller wrote it
}

// Download completes a request with a download. An error means that the order is invalid.
func Download(order Order, request engine.Request) (engine.Request, error) {
	remote, err := hostpath.Clean(order.Remote)
	if err != nil {
		return request, fmt.Errorf("remote: %w", err)
	}
	d := downloader{Order: order, name: path.Base(remote)}
	if slices.Contains([]string{".", "..", "/", "~"}, d.name) {
		d.name = "files"
	}
	if _, err := d.destination(order.Servers[0].Name, false); err != nil {
		return request, err
	}
	return hostpath.Action{
		Build:   func(remote string) (gate.Command, *gate.Typed) { return d.build(remote, remote) },
		Perform: d.perform,
	}.On(remote, request), nil
}

// build has a download stand for packing too: as with an encoding, nothing redacts what it reads.
func (d downloader) build(remote string, touched ...string) (gate.Command, *gate.Typed) {
	return gate.Command{Script: script(downScript(), remote, d.Sudo, fmt.Sprintf("p_small=%d", largeFile)), Sudo: d.Sudo}, &gate.Typed{
		Words:     []string{"transfer", "down", hostpath.Text(remote)},
		StandsFor: fmt.Sprintf("cat %s; tar -cf - %[1]s", operands(touched)), Contained: true,
	}
}

// destination is where a server's file or tree goes.
func (d downloader) destination(server string, isFile bool) (*localfs.Place, error) {
	folder := d.Local
	switch {
	case d.Local == "":
		folder = localfs.DownloadFolder(server)
	case len(d.Servers) > 1:
		folder = filepath.Join(d.Local, localfs.ServerFolder(server))
	case !meansInto(d.Local):
		place, err := d.Space.Target(d.Local)
		if err != nil {
			return nil, err
		}
		if info, _ := place.Stat(); !isFile || info == nil || !info.IsDir() {
			return place, nil
		}
	}
	place, err := d.Space.Target(folder)
	if err == nil {
		place, _, err = place.Child(d.name)
	}
	return place, err
}

// receiving is a download from one server.
type receiving struct {
	downloader
	*listing
	visit  *engine.Visit
	remote string
	meter  meter
	done   summary
	began  bool          // something may have been written
	slots  chan struct{} // one for each channel that fetches
}

// hostFailure carries the answer of a session that did not run to its end.
type hostFailure struct{ answer result.Answer }

func (*hostFailure) Error() string { return "a channel of the download failed" }

func (d downloader) perform(ctx context.Context, visit *engine.Visit, remote string) result.Answer {
	r := &receiving{downloader: d, visit: visit, remote: remote, slots: make(chan struct{}, mostLanes+1)}
	r.done.Direction, r.done.Remote = "down", hostpath.Show(remote)
	stop := r.meter.show(visit)
	err := r.receive(ctx)
	stop()

	answer := visit.Answer(result.OK)
	failed, onHost := errors.AsType[*hostFailure](err)
	switch {
	case onHost:
		answer = failed.answer
	case err != nil && ctx.Err() != nil:
		answer = visit.Answer(result.TimedOut, result.Reason{Rule: "stopped", Message: "the download was stopped"})
	case err != nil:
		answer = failure(visit, err)
	case !r.complete:
		answer = failure(visit, errors.New("part of the tree could not be listed, and is missing from the copy; see stderr, and set sudo if it says so"))
	case len(r.done.Failed) > 0:
		answer.Status, answer.ExitCode = result.Failed, 1
	}
	if answer.Status == result.Lost {
		answer.Note("whole", "the host is unchanged, and each local file is the old one or the new one, whole")
	}
	if !r.began || err != nil && r.done.Files == 0 {
		return answer
	}
	return r.done.report(visit, answer, d.JSON)
}

// converse runs the script and has read take its output. If read fails, the script is stopped.
func converse(ctx context.Context, visit *engine.Visit, stderr io.Writer, read func(*bufio.Reader) error) error {
	answer, err := visit.Consume(ctx, stderr, func(output io.Reader) error {
		from := bufio.NewReaderSize(output, 2*longestRecord)
		if err := read(from); err != nil {
			return err
		}
		if _, end := from.Peek(1); end == nil {
			return errors.New("the host sent more than was asked for")
		}
		return nil
	})
	if err == nil && answer.Status != result.OK {
		return &hostFailure{answer}
	}
	return err
}

func (r *receiving) receive(ctx context.Context) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var large errgroup.Group
	fetch := func(files []*listed) error {
		err := r.fetchAll(ctx, files)
		if err != nil {
			abort(err)
		}
		return err
	}
	err := converse(ctx, r.visit, r.visit.Stderr, func(from *bufio.Reader) (err error) {
		if r.listing, err = readListing(from); err != nil {
			return err
		}
		if err := r.plan(ctx); err != nil {
			return err
		}
		files := r.pending(true)
		large.Go(func() error { return fetch(files) })
		if err := r.readSums(from); err != nil {
			return err
		}
		return r.unpack(from)
	})
	if err == nil {
		err = fetch(r.pending(false))
	}
	if err != nil {
		abort(err)
	}
	if large.Wait() != nil || err != nil {
		// The first fault is the one to tell. A caller's stop has none, and the session's answer describes it.
		if cause := context.Cause(ctx); err == nil || !errors.Is(cause, context.Canceled) {
			return cause
		}
		return err
	}
	return r.settleFolders()
}

// pending returns the large files, or the other entries, that are still to be written.
func (r *receiving) pending(large bool) (entries []*listed) {
	for _, e := range r.entries {
		if !e.settled && !e.mode.IsDir() && e.isLarge() == large {
			entries = append(entries, e)
		}
	}
	return entries
}

// unpack takes from the archives what the listing announced and the checksums confirm, and passes over the rest.
func (r *receiving) unpack(from *bufio.Reader) error {
	commits, failed := errgroup.WithContext(context.Background())
	commits.SetLimit(commitsAtOnce)
	var err error
	for err == nil && failed.Err() == nil && skipPadding(from) {
		archive := tar.NewReader(from)
		for failed.Err() == nil && err == nil {
			header, end := archive.Next()
			if errors.Is(end, io.EOF) {
				break
			}
			if end != nil {
				err = fmt.Errorf("the host's archive is broken: %w", end)
			} else if e := r.byPath[header.Name]; e != nil && !e.settled && !e.isLarge() {
				err = r.unpackEntry(e, header, archive, commits)
			}
		}
	}
	if failure := commits.Wait(); failure != nil {
		return failure
	}
	return err
}

// skipPadding passes the empty blocks after an archive, and reports whether another follows.
func skipPadding(from *bufio.Reader) bool {
	for {
		next, _ := from.Peek(512)
		if len(next) == 0 || len(bytes.Trim(next, "\x00")) > 0 {
			return len(next) > 0
		}
		_, _ = from.Discard(len(next)) // which is buffered
	}
}

func (r *receiving) unpackEntry(e *listed, header *tar.Header, content io.Reader, commits *errgroup.Group) error {
	if e.isLink() && header.Typeflag == tar.TypeSymlink {
		e.settled = true
		return r.link(e, header.Linkname)
	}
	if !e.mode.IsRegular() || header.Typeflag != tar.TypeReg || header.Size != e.size || !header.ModTime.Truncate(1e9).Equal(e.modified) {
		return nil
	}
	file, err := e.place.Begin(r.Overwrite)
	if err != nil {
		return err
	}
	sum := newChecksum(r.program)
	if _, err := pour(io.MultiWriter(file, sum, &r.meter), content); err != nil || sum.String() != e.sum {
		file.Discard()
		return err
	}
	e.settled = true
	commits.Go(func() error { return r.commit(e, file) })
	return nil
}

func (r *receiving) commit(e *listed, file *localfs.File) error {
	err := file.Commit(e.mode, e.modified)
	if err == nil {
		r.done.count(&e.entry, e.existed)
	}
	return err
}

func (r *receiving) link(e *listed, target string) error {
	if !staysInside(e.name, target) {
		r.done.remark(&r.done.LeftOut, e.name, whyOutward)
		return nil
	}
	folder, name, err := e.place.Parent()
	if err != nil {
		return err
	}
	defer folder.Close()
	// What it leads to may be here already, and be something that the host has no business naming.
	if _, err := r.Space.Target(filepath.Join(folder.Path(), target)); isRefusal(err) {
		r.done.remark(&r.done.LeftOut, e.name, "is a link to something that "+strings.TrimSpace(whyRefused(err)))
		return nil
	}
	if err := folder.Symlink(filepath.FromSlash(target), name, r.Overwrite); err != nil {
		return err
	}
	r.done.count(&e.entry, e.existed)
	return nil
}
