package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"postern/engine/localfs"
	"postern/engine/result"
)

// flushEvery has the disk write a large file while the rest of it arrives.
const flushEvery = 25 * time.Millisecond

// fileFault is why one file could not be copied. The others go on.
type fileFault string

func (f fileFault) Error() string { return string(f) }

const errChanged = fileFault("changed while it was being copied; try again, or download a copy of it")

// fetchAll gets files one by one: the large ones, and any that the archives did not deliver intact.
func (r *receiving) fetchAll(ctx context.Context, files []*listed) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(mostLanes)
	for _, e := range files {
		group.Go(func() error {
			err := r.fetch(ctx, e)
			if fault, ok := errors.AsType[fileFault](err); ok {
				r.done.remark(&r.done.Failed, e.name, string(fault))
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (r *receiving) fetch(ctx context.Context, e *listed) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if e.isLink() {
		return fileFault("is a link that the host's tar did not send")
	}
	file, err := e.place.Begin(r.Overwrite)
	if err != nil {
		return err
	}
	defer file.Discard()
	file.Reserve(e.size)
	defer keepFlushing(file)()

	var theirs string
	var now *listed
	group, fetching := errgroup.WithContext(ctx)
	stripe := max(largeFile, (e.size/int64(lanes(ctx, r.visit))/block+1)*block)
	var stripes []*posixSum
	for offset := int64(0); offset < e.size; offset += stripe {
		sum := newPosixSum()
		stripes = append(stripes, sum)
		group.Go(func() error { return r.fetchRange(fetching, e, file, sum, offset, min(stripe, e.size-offset)) })
	}
	group.Go(func() (err error) {
		theirs, now, err = r.askSum(fetching, e, "sum")
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}

	// A log only grows, so its start is still worth having.
	grew := now.size > e.size
	if grew {
		if theirs, _, err = r.askSum(ctx, e, "prefix"); err != nil {
			return err
		}
	}
	ours, err := r.sumOf(ctx, io.NewSectionReader(file, 0, e.size), stripes)
	if err != nil {
		return err
	}
	if ours.String() != theirs || !grew && now.version != e.version {
		return errChanged
	}
	if grew {
		r.done.remark(&r.done.Grew, e.name, fmt.Sprintf("is still being written; the copy is its first %d bytes", e.size))
	}
	return r.commit(e, file)
}

// sumOf reads a file back only if the host's kind of checksum cannot be put together from those of its stripes.
func (r *receiving) sumOf(ctx context.Context, file io.Reader, stripes []*posixSum) (checksum, error) {
	if r.program != cksum {
		sum := newChecksum(r.program)
		_, err := pour(io.MultiWriter(watchful{ctx}, sum), file)
		return sum, err
	}
	sum := newPosixSum()
	for _, stripe := range stripes {
		sum.join(stripe)
	}
	return sum, nil
}

func keepFlushing(file *localfs.File) (stop func()) {
	ticker, done := time.NewTicker(flushEvery), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				file.Flush()
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

func (r *receiving) fetchRange(ctx context.Context, e *listed, file *localfs.File, sum checksum, offset, length int64) error {
	blocks := (length + block - 1) / block
	return r.ask(ctx, e, fmt.Sprintf("range %d %d", offset/block, blocks), func(from *bufio.Reader) error {
		if _, err := e.readAgain(from); err != nil {
			return err
		}
		copied, err := pour(io.MultiWriter(io.NewOffsetWriter(file, offset), sum, &r.meter), io.LimitReader(from, length))
		if err != nil {
			return err
		}
		if copied < length {
			return io.ErrUnexpectedEOF
		}
		_, _ = from.Discard(int(blocks*block - length)) // what the file has grown by, if anything
		return nil
	})
}

// askSum returns the checksum of a file or of its listed length, and what the file was like after that was taken.
func (r *receiving) askSum(ctx context.Context, e *listed, action string) (sum string, now *listed, err error) {
	err = r.ask(ctx, e, fmt.Sprintf("%s %d", action, e.size), func(from *bufio.Reader) error {
		line, err := readUpTo(from, "\n")
		if err == nil {
			sum, _, _ = strings.Cut(line, " ")
			now, err = e.readAgain(from)
		}
		return err
	})
	return sum, now, err
}

// readAgain reads the record of the file that the host has opened, which must be the one that it listed.
func (e *listed) readAgain(from *bufio.Reader) (*listed, error) {
	record, err := readUpTo(from, "//\n")
	if err != nil {
		return nil, err
	}
	now, _, err := parseRecord(record)
	if err == nil && (now.identity != e.identity || now.size < e.size) {
		err = errChanged
	}
	return now, err
}

// ask makes one request about a file, on a channel of its own.
func (r *receiving) ask(ctx context.Context, e *listed, request string, read func(*bufio.Reader) error) error {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	var stderr replies
	err := converse(ctx, r.visit.WithStdin(request+"\n"+e.name), &stderr, read)
	failed, onHost := errors.AsType[*hostFailure](err)
	switch {
	case onHost && failed.answer.Status == result.Failed && len(failed.answer.Reasons) == 0:
		return fileFault("could not be read: " + strings.Join(strings.Fields(stderr.text()), " "))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errChanged
	}
	return err
}
