package transfer

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"postern/engine/result"
)

// A file is cut into about piecesPerHelper pieces for each channel beyond the first: enough to keep them level, and few
// enough that starting dd for each costs little.
const (
	piecesPerHelper = 12
	smallestPiece   = 2 << 20
	largestPiece    = 32 << 20
)

// helperPatience is how long helpers wait for the lead to start. One of them may hold the channel that it needs.
const helperPatience = 2 * time.Second

// piece is part of the large file with an index in the source.
type piece struct {
	index          int
	offset, length int64
}

// crew shares out the pieces of an upload. The lead takes pieces too, and waits only for helpers that have taken
// one, so an upload needs no more than one channel.
type crew struct {
	*sending
	feeding context.Context // ends with the first fault, or with the lead
	abort   context.CancelCauseFunc
	working sync.WaitGroup         // the helpers that have taken a piece
	giveWay func() <-chan struct{} // closed helperPatience after its first call

	mu     sync.Mutex
	pieces []piece
}

// helperFailure carries a helper's answer to the lead.
type helperFailure struct {
	answer result.Answer
	stderr string
}

func (*helperFailure) Error() string { return "a channel of the upload failed" }

var errLeadEnded = errors.New("the upload has ended")

// stream sends an upload of any size. After a fault on this side the input simply ends, and the host tidies up.
func (s *sending) stream(ctx context.Context) result.Answer {
	s.meter.total.Store(s.source.bytes)
	channels := lanes(ctx, s.visit)
	c := &crew{sending: s, pieces: s.source.pieces(channels)}
	c.feeding, c.abort = context.WithCancelCause(ctx)
	c.giveWay = sync.OnceValue(func() <-chan struct{} {
		passed := make(chan struct{})
		time.AfterFunc(helperPatience, func() { close(passed) })
		return passed
	})
	helping, dismiss := context.WithCancel(ctx)
	var helpers sync.WaitGroup
	for range min(channels, len(c.pieces)/2) - 1 {
		helpers.Go(func() { c.help(helping) })
	}
	answer := c.feed(ctx, &s.replies, s.visit.Stderr, c.lead)
	c.abort(errLeadEnded)
	dismiss()
	helpers.Wait()

	cause := context.Cause(c.feeding)
	if failed, ok := errors.AsType[*helperFailure](cause); ok && answer.Status == result.Failed && answer.ExitCode == 1 {
		_, _ = io.WriteString(s.visit.Stderr, failed.stderr)
		return failed.answer
	} else if !ok && answer.Status == result.Failed && !errors.Is(cause, errLeadEnded) && ctx.Err() == nil {
		return failure(s.visit, cause)
	}
	return answer
}

func (s *source) pieces(channels int) (pieces []piece) {
	for i, e := range s.entries {
		length := min(max(e.size/int64(1+(channels-1)*piecesPerHelper)/block*block, smallestPiece), largestPiece)
		for offset := int64(0); e.isLarge() && offset < e.size; offset += length {
			pieces = append(pieces, piece{i, offset, min(length, e.size-offset)})
		}
	}
	return pieces
}

// feed runs the script on what write produces.
func (c *crew) feed(ctx context.Context, stdout, stderr io.Writer, write func(ended <-chan struct{}, to io.Writer) error) result.Answer {
	input, to := io.Pipe()
	ended := make(chan struct{})
	var writing sync.WaitGroup
	writing.Go(func() {
		defer to.Close()
		if err := write(ended, to); err != nil && !errors.Is(err, io.ErrClosedPipe) {
			c.abort(err)
		}
	})
	answer := c.visit.Run(ctx, input, stdout, stderr)
	close(ended)
	input.Close()
	writing.Wait()
	return answer
}

func (c *crew) lead(ended <-chan struct{}, to io.Writer) error {
	// The helpers and the second reading must not outlast the lead's session.
	go func() {
		<-ended
		c.abort(errLeadEnded)
	}()
	out := bufio.NewWriterSize(to, block/2)
	fmt.Fprintf(out, "lead %s\n", c.id)
	for _, e := range c.source.entries {
		if !c.Overwrite && e.mode.IsRegular() && !strings.Contains(e.name, "\n") {
			fmt.Fprintf(out, "absent %s\n", e.name)
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	seal := sync.OnceValues(func() (string, error) {
		if err := c.awaitStage(); err != nil {
			return "", err
		}
		line, _, _ := strings.Cut(c.replies.text(), "\n")
		program := strings.TrimPrefix(line, "ready ")
		if err := checkProgram(program); err != nil {
			return "", err
		}
		sum := newChecksum(program)
		err := c.source.readAll(io.MultiWriter(watchful{c.feeding}, sum))
		return c.source.seal(sum), err
	})
	go seal() //nolint:errcheck // the archive asks again

	if err := c.sendPieces(to, func() {}); err != nil {
		return err
	}
	c.working.Wait()
	if err := context.Cause(c.feeding); err != nil {
		return err
	}
	for i, e := range c.source.entries {
		if e.isLarge() {
			fmt.Fprintf(out, "large %d %d %o %s\n", i, e.size, e.permissions(), e.modified.UTC().Format("200601021504.05"))
		}
	}
	fmt.Fprintln(out, "archive")
	if err := c.source.writeArchive(out, &c.meter, seal); err != nil {
		return err
	}
	return out.Flush()
}

func (c *crew) help(ctx context.Context) {
	var stderr replies
	took := false
	answer := c.feed(ctx, io.Discard, &stderr, func(ended <-chan struct{}, to io.Writer) error {
		// This returns only once the script has started.
		if _, err := fmt.Fprintf(to, "help %s\n", c.id); err != nil {
			return err
		}
		select {
		case <-c.replies.ready:
		case <-c.giveWay():
			return nil
		case <-c.feeding.Done():
			return nil
		}
		return c.sendPieces(to, sync.OnceFunc(func() {
			took = true
			c.working.Add(1)
		}))
	})
	if !took {
		return
	}
	if answer.Status != result.OK {
		c.abort(&helperFailure{answer, stderr.text()})
	}
	c.working.Done()
}

func (c *crew) awaitStage() error {
	select {
	case <-c.replies.ready:
		return nil
	case <-c.feeding.Done():
		return context.Cause(c.feeding)
	}
}

// take calls onTake before anyone can find the pieces gone.
func (c *crew) take(onTake func()) (p piece, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pieces) == 0 {
		return piece{}, false
	}
	onTake()
	p, c.pieces = c.pieces[0], c.pieces[1:]
	return p, true
}

func (c *crew) sendPieces(to io.Writer, onTake func()) error {
	for p, ok := c.take(onTake); ok; p, ok = c.take(onTake) {
		blocks := (p.length + block - 1) / block
		if _, err := fmt.Fprintf(to, "piece %d %d %d\n", p.index, p.offset/block, blocks); err != nil {
			return err
		}
		if err := c.source.entries[p.index].read(io.MultiWriter(watchful{c.feeding}, to, &c.meter), p.offset, p.length); err != nil {
			return err
		}
		if padding := blocks*block - p.length; padding > 0 {
			if _, err := to.Write(make([]byte, padding)); err != nil {
				return err
			}
		}
	}
	return nil
}
