package shell

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// MaxScriptBytes is the size of the largest script that is analysed.
const MaxScriptBytes = 1 << 20

const (
	// The parser has no depth limit and takes several stack frames for each level of nesting. maxParserFrames
	// allows some hundreds of levels.
	maxParserFrames = 4000
	parserChunk     = 1024

	// A statement takes hundreds of bytes in the tree, which is built before any other limit applies.
	maxSeparators = 150_000
)

var (
	errTooLarge = fmt.Errorf("the command is over %d MiB; send the data as stdin or upload it as a file", MaxScriptBytes>>20)
	errTooDense = errors.New("the command has over 150,000 lines or separators; send the data as stdin, or split it into several calls")
	errTooDeep  = errors.New("the command is nested too deeply to be judged; flatten it or split it into several calls")
)

var (
	bashParsers = sync.Pool{New: func() any { return newParser(syntax.LangBash) }}
	shParsers   = sync.Pool{New: func() any { return newParser(syntax.LangPOSIX) }}
)

func newParser(lang syntax.LangVariant) *syntax.Parser {
	return syntax.NewParser(syntax.Variant(lang))
}

func parse(text, dialect string) (*syntax.File, error) {
	if len(text) > MaxScriptBytes {
		return nil, errTooLarge
	}
	if len(text) > maxSeparators && separators(text) > maxSeparators {
		return nil, errTooDense
	}
	if at := strings.IndexByte(text, 0); at >= 0 {
		return nil, syntaxErrorAt(text, at, "it holds a NUL byte, which no shell can read")
	}
	pool := &bashParsers
	if dialect == DialectSh {
		pool = &shParsers
	}
	parser := pool.Get().(*syntax.Parser)
	defer pool.Put(parser)
	source := &shallowReader{text: strings.ReplaceAll(text, "\r", carriageReturn)}
	file, err := parser.Parse(source, "")
	var parseErr syntax.ParseError
	var langErr syntax.LangError
	switch {
	case source.tooDeep:
		return nil, errTooDeep
	case errors.As(err, &parseErr):
		return nil, syntaxErrorAt(text, int(parseErr.Pos.Offset()), parseErr.Text)
	case errors.As(err, &langErr):
		return nil, syntaxErrorAt(text, int(langErr.Pos.Offset()), fmt.Sprintf("%s cannot be used in %s", langErr.Feature, dialect))
	case err != nil:
		return nil, err
	}
	return file, nil
}

// separators counts what could start a statement, quoted or not.
func separators(text string) (count int) {
	for _, separator := range []string{"\n", ";", "|", "&", "`", "$(", "<(", ">("} {
		count += strings.Count(text, separator)
	}
	return count
}

func syntaxErrorAt(text string, offset int, message string) *SyntaxError {
	offset = min(offset, len(text))
	before := text[:offset]
	return &SyntaxError{
		Line:    1 + strings.Count(before, "\n"),
		Column:  offset - strings.LastIndexByte(before, '\n'),
		Offset:  offset,
		Message: message,
	}
}

// shallowReader feeds the parser a chunk at a time and stops it once its stack is too deep. Measuring the stack
// is exact, whereas counting brackets beforehand would need a second parser to tell code from quoted text.
type shallowReader struct {
	text    string
	offset  int
	tooDeep bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	if r.offset >= parserChunk {
		var frame [1]uintptr
		r.tooDeep = r.tooDeep || runtime.Callers(maxParserFrames, frame[:]) > 0
	}
	if r.tooDeep {
		return 0, errTooDeep
	}
	if r.offset == len(r.text) {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), parserChunk)], r.text[r.offset:])
	r.offset += n
	return n, nil
}
