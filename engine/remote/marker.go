package remote

import (
	"bytes"
	"crypto/rand"
	"io"
	"strings"
	"sync"
)

// A marker is the host's word among a command's output:
//
//	\036 NAME [SECRET] " " word " " details \037 \n
//
// A request must hold NAME to print "begin" and "start", so the command might
// learn it. Once a command has started only markers with SECRET count, and that
// never leaves the supervising process.
type markers struct {
	name, secret string
	end          string
}

const (
	markerStart = "\036"
	markerEnd   = "\037\n"
	// maxMarker bounds the wait for a marker's end. The longest holds a PATH.
	maxMarker   = 256 << 10
	largestRead = 256 << 10
)

func newMarkers() markers {
	return markers{name: rand.Text()[:12], secret: rand.Text(), end: markerEnd}
}

// public and private are printf formats that take a marker's text.
func (m markers) public() string  { return m.format(m.name) }
func (m markers) private() string { return m.format(m.name + m.secret) }

func (m markers) format(key string) string {
	return `\036` + key + strings.ReplaceAll(" %s"+`\037`+m.end[1:], "\n", `\n`)
}

// scanner splits a stream into text and markers.
type scanner struct {
	markers
	sealed bool // only private markers count
	text   func([]byte)
	marker func(word, details string) (last bool)
}

var scanBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// scan reads until the stream ends or a marker is the last.
func (s *scanner) scan(stream io.Reader) {
	pooled := scanBuffers.Get().(*[32 << 10]byte)
	defer scanBuffers.Put(pooled)
	buffer, held := pooled[:], 0
	for {
		n, err := stream.Read(buffer[held:])
		full := held+n == len(buffer)
		rest, last := s.split(buffer[:held+n])
		if last {
			return
		}
		if held = copy(buffer, rest); err != nil {
			s.emit(buffer[:held])
			return
		}
		// Each read of a backlog costs a packet to the host, so a fast stream is read in larger parts.
		if full && (len(buffer) < largestRead || held == len(buffer)) {
			buffer = append(buffer, make([]byte, len(buffer))...)
		}
	}
}

// split consumes data, except for an end that may be part of a marker.
func (s *scanner) split(data []byte) (rest []byte, last bool) {
	for {
		key := markerStart + s.name
		if s.sealed {
			key += s.secret
		}
		at := indexOrPrefix(data, key)
		s.emit(data[:at])
		data = data[at:]
		body, after, complete := bytes.Cut(data, []byte(s.end))
		if !complete && len(data) > maxMarker {
			s.emit(data)
			return nil, false
		}
		if !complete {
			return data, false
		}
		_, message, _ := strings.Cut(string(body), " ")
		word, details, _ := strings.Cut(message, " ")
		if s.marker(word, details) {
			return nil, true
		}
		data = after
	}
}

func (s *scanner) emit(text []byte) {
	if len(text) > 0 {
		s.text(text)
	}
}

// indexOrPrefix finds key in data, or else the start of it at data's end, or
// else returns len(data).
func indexOrPrefix(data []byte, key string) int {
	if at := bytes.Index(data, []byte(key)); at >= 0 {
		return at
	}
	tail := max(0, len(data)-len(key))
	if at := bytes.LastIndexByte(data[tail:], key[0]); at >= 0 && strings.HasPrefix(key, string(data[tail+at:])) {
		return tail + at
	}
	return len(data)
}
