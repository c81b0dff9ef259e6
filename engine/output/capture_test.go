package output

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestCaptureKeepsBothEndsHoweverTheStreamIsSplit(t *testing.T) {
	const edge, fileLimit = 16, 100
	random := rand.New(rand.NewPCG(1, 2))
	store := NewStore(t.TempDir())
	for range 1000 {
		stream := make([]byte, random.IntN(1+random.IntN(200)))
		for i := range stream {
			stream[i] = byte(random.IntN(64))
		}
		capture := store.NewCapture(edge, fileLimit)
		for rest := stream; len(rest) > 0; {
			n, _ := capture.Write(rest[:random.IntN(min(len(rest), 1+random.IntN(60))+1)])
			rest = rest[n:]
		}
		var since bytes.Buffer
		from := random.IntN(len(stream) + 1)
		if end := capture.CopySince(int64(from), &since); end != int64(len(stream)) ||
			len(stream) <= fileLimit+edge && !bytes.Equal(since.Bytes(), stream[from:]) ||
			!bytes.HasSuffix(since.Bytes(), last(stream[from:], edge)) {
			t.Fatalf("stream %v from %d: got %v, ending at %d", stream, from, since.Bytes(), end)
		}
		text, literal := capture.Finish(), store.Literal(stream)
		if text.Size != literal.Size || text.Lines != literal.Lines || text.Digest != literal.Digest {
			t.Fatalf("got %+v, want the totals of %+v", text, literal)
		}
		if text.Whole() != bytes.Equal(text.Head, stream) || len(stream) <= 2*edge && !text.Whole() ||
			!bytes.HasPrefix(stream, text.Head) || !bytes.HasSuffix(stream, text.Tail) || !text.Whole() && len(text.Tail) < edge {
			t.Fatalf("stream %v: head %v, tail %v", stream, text.Head, text.Tail)
		}

		want := stream
		if text.Unstored > 0 {
			want = fmt.Appendf(nil, "%s\n[... %d bytes were not kept ...]\n%s",
				stream[:fileLimit], text.Unstored, stream[fileLimit+text.Unstored:])
		}
		id, err := text.Keep()
		if stored, _ := os.ReadFile(store.Path(id)); err != nil || !bytes.Equal(stored, want) {
			t.Fatalf("stored %q, %v; want %q", stored, err, want)
		}
	}
}

func TestAnUnwritableStoreLosesOnlyTheMiddle(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	capture := NewStore(notAFolder).NewCapture(2, 100)
	if _, err := capture.Write([]byte("abcdefgh")); err != nil {
		t.Fatal(err)
	}
	text := capture.Finish()
	if _, err := text.Keep(); err == nil || string(text.Head) != "ab" || string(text.Tail) != "gh" {
		t.Errorf("got %+v, %v; want both ends and an error", text, err)
	}
}

func TestPruneDropsExpiredAndOldestOutputs(t *testing.T) {
	for _, c := range []struct {
		callBytes int64
		kept      int
	}{{callBytes: 100, kept: 3}, {callBytes: 2, kept: 2}} {
		store := NewStore(t.TempDir())
		var paths []string
		for _, age := range []time.Duration{0, time.Minute, time.Hour, retention + time.Hour} {
			id, err := store.Literal([]byte("8 bytes.")).Keep()
			if err != nil {
				t.Fatal(err)
			}
			path := store.Path(id)
			if err := os.Chtimes(path, time.Time{}, time.Now().Add(-age)); err != nil {
				t.Fatal(err)
			}
			paths = append(paths, path)
		}
		store.Prune(c.callBytes)
		for i, path := range paths {
			if _, err := os.Stat(path); (err == nil) != (i < c.kept) {
				t.Errorf("callBytes %d: output %d: %v; want the newest %d kept", c.callBytes, i, err, c.kept)
			}
		}
	}
}
