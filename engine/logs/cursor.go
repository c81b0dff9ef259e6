package logs

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
)

// place is where a line stands in its log. It is nothing but numbers, so whatever a caller puts in a cursor can only
// ever be a position in the log that was judged. Empty, it is before the first line.
type place []uint64

// How many numbers each form of place has. record.go says what they are.
const (
	outputPlace    = 2
	containerPlace = 3
	filePlace      = 7
	journalPlace   = 8
)

// cursor is a line, and the direction in which to go on from it.
type cursor struct {
	kind Kind
	back bool
	at   place
}

const longestCursor = 200

var errCursor = errors.New("the cursor is damaged, or is from another log; copy it whole and keep the same target, or leave it out")

// text ends in a checksum that covers the target too, which catches a slip. It is no secret.
func (c cursor) text(target string) string {
	data := []byte{byte(slices.Index(kinds, c.kind)) << 1}
	if c.back {
		data[0] |= 1
	}
	for _, number := range c.at {
		data = binary.AppendUvarint(data, number)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, checksum(data, target)))
}

func checksum(data []byte, target string) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(data), crc32.IEEETable, []byte(target))
}

func parseCursor(text, target string) (cursor, error) {
	data, err := base64.RawURLEncoding.DecodeString(text[:min(len(text), longestCursor)])
	end := len(data) - crc32.Size
	if err != nil || end < 1 || binary.BigEndian.Uint32(data[end:]) != checksum(data[:end], target) || int(data[0]>>1) >= len(kinds) {
		return cursor{}, errCursor
	}
	c := cursor{kind: kinds[data[0]>>1], back: data[0]&1 != 0}
	for data = data[1:end]; len(data) > 0; {
		number, size := binary.Uvarint(data)
		if size <= 0 {
			return cursor{}, errCursor
		}
		c.at, data = append(c.at, number), data[size:]
	}
	if !c.fitsKind() {
		return cursor{}, errCursor
	}
	return c, nil
}

// largestExact is the largest whole number that awk holds exactly.
const largestExact = 1<<53 - 1

func (c cursor) fitsKind() bool {
	switch len(c.at) {
	case 0:
		return c.kind != Output && !c.back
	case outputPlace:
		return c.kind == Output && !c.back && c.at[0] <= largestExact
	case containerPlace:
		return (c.kind == Container || c.kind == Compose) && c.at[1] < 1<<48 && c.at[2] < 1e9
	case filePlace:
		return (c.kind == File || c.kind == System) && c.at[0] < 1<<63 && slices.Max(c.at[1:]) <= largestExact &&
			c.at[2] <= headBytes && c.at[6] <= anchorBytes
	}
	return len(c.at) == journalPlace && (c.kind == Unit || c.kind == System)
}
