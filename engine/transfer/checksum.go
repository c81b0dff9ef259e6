package transfer

import (
	"bufio"
	"cmp"
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"math/bits"
	"strconv"
	"sync"
)

// The host's checksum programs. They guard against accidents; SSH guards against tampering. cksum is POSIX and by far
// the faster, but some builds of busybox lack it.
const (
	cksum  = "cksum"
	md5sum = "md5sum"
)

// checksum gives the first word that a program would print for what was written.
type checksum interface {
	io.Writer
	String() string
}

func checkProgram(program string) error {
	if program != cksum && program != md5sum {
		return fmt.Errorf("the host answered %.40q in place of a checksum program; check that its profile prints nothing after login", program)
	}
	return nil
}

func newChecksum(program string) checksum {
	if program == md5sum {
		return hexSum{md5.New()}
	}
	return newPosixSum()
}

type hexSum struct{ hash.Hash }

func (s hexSum) String() string { return hex.EncodeToString(s.Sum(nil)) }

// posixSum is cksum's CRC. That is the IEEE one with every bit order reversed, so mirroring the input lets the
// processor's instructions do the work.
type posixSum struct {
	crc      uint32
	length   uint64
	mirrored [4096]byte
}

func newPosixSum() *posixSum { return &posixSum{crc: ^uint32(0)} }

func (s *posixSum) Write(p []byte) (int, error) {
	s.length += uint64(len(p))
	for rest := p; len(rest) > 0; {
		n := copy(s.mirrored[:], rest)
		for i := 0; i < n; i += 8 {
			word := s.mirrored[i : i+8]
			binary.BigEndian.PutUint64(word, bits.Reverse64(binary.LittleEndian.Uint64(word)))
		}
		s.crc, rest = crc32.Update(s.crc, crc32.IEEETable, s.mirrored[:n]), rest[n:]
	}
	return len(p), nil
}

// join makes s the sum of its own data followed by next's. Each further byte multiplies a remainder by x^8.
func (s *posixSum) join(next *posixSum) {
	remainder := ^s.crc
	for n, power := next.length, bits.Reverse32(1<<8); n > 0; n, power = n>>1, multiply(power, power) {
		if n&1 == 1 {
			remainder = multiply(remainder, power)
		}
	}
	s.crc, s.length = remainder^next.crc, s.length+next.length
}

// multiply multiplies two polynomials modulo the CRC's. The lowest bit holds the highest power.
func multiply(a, b uint32) (product uint32) {
	for i := range 32 {
		product = product>>1 ^ product&1*crc32.IEEE ^ b>>i&1*a
	}
	return product
}

func (s *posixSum) String() string {
	var length []byte
	for n := s.length; n > 0; n >>= 8 {
		length = append(length, bits.Reverse8(byte(n)))
	}
	return strconv.FormatUint(uint64(bits.Reverse32(crc32.Update(s.crc, crc32.IEEETable, length))), 10)
}

var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 2*block) }}

// pour copies in whole blocks, which is how a disk takes data most cheaply.
func pour(to io.Writer, from io.Reader) (int64, error) {
	buffer := buffers.Get().(*bufio.Writer)
	defer buffers.Put(buffer)
	buffer.Reset(struct{ io.Writer }{to})
	defer buffer.Reset(nil)
	copied, err := buffer.ReadFrom(from)
	return copied, cmp.Or(err, buffer.Flush())
}
