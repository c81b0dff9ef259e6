package transfer

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

func TestChecksumsMatchTheRealPrograms(t *testing.T) {
	t.Parallel()
	for _, program := range []string{cksum, md5sum} {
		for _, size := range []int{0, 1, 7, 256, 4097, 70001} {
			data := make([]byte, size)
			_, _ = rand.NewChaCha8([32]byte{}).Read(data)
			cmd := exec.Command(program)
			cmd.Stdin = bytes.NewReader(data)
			want, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			sum := newChecksum(program)
			_, _ = sum.Write(data[:size/3])
			if first, ok := sum.(*posixSum); ok {
				rest := newPosixSum()
				_, _ = rest.Write(data[size/3 : size/2])
				first.join(rest)
			} else {
				_, _ = sum.Write(data[size/3 : size/2])
			}
			_, _ = sum.Write(data[size/2:])
			if sum.String() != strings.Fields(string(want))[0] {
				t.Errorf("%s of %d bytes: got %s, want %s", program, size, sum, want)
			}
		}
	}
}
