package link

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"testing"
)

func TestJoinedWritesArriveWholeAndInOrder(t *testing.T) {
	t.Parallel()
	near, far := net.Pipe()
	defer near.Close()
	joined := join(near)
	// The last part has no rest to wait for.
	sizes := []int{1, firstPart, 30_000, firstPart, firstPart, firstPart + 1, firstPart - 1, firstPart}
	var parts [][]byte
	for i, size := range sizes {
		parts = append(parts, make([]byte, size))
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(parts[i])
	}
	want := bytes.Join(parts, nil)
	go func() {
		for _, part := range parts {
			if n, err := joined.Write(part); n != len(part) || err != nil {
				t.Errorf("wrote %d of %d bytes: %v", n, len(part), err)
			}
			clear(part) // as the library reuses its buffer
		}
	}()
	got := make([]byte, len(want))
	if _, err := io.ReadFull(far, got); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the bytes differ: %v", err)
	}
}
