package edit

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
)

// mostHeader bounds each of the two parts that come before the content. It leaves room for a path of PATH_MAX.
const mostHeader = 16 << 10

var errGrew = fmt.Errorf("the file grew to over %d MiB while it was being read; use transfer or exec", largestFile>>20)

func incomplete(cause error) error {
	return fmt.Errorf("the host's answer was incomplete (%w); this tool needs the GNU or busybox file tools, so use exec here", cause)
}

// fetched is what host/fetch.sh prints.
type fetched struct {
	path              string // absolute, with all links resolved
	current, previous version
}

func readFetched(output io.Reader) (f fetched, err error) {
	from := bufio.NewReaderSize(output, mostHeader)
	path, pathErr := from.ReadSlice(0)
	f.path = strings.TrimSuffix(string(path), "\x00")
	header, headerErr := from.ReadSlice('\n')
	if err := cmp.Or(pathErr, headerErr); err != nil {
		return f, incomplete(err)
	}
	var previousSize, size uint32
	_, err = fmt.Sscan(string(header), &f.current.mode, &f.previous.mode, &previousSize, &size)
	if err != nil || max(previousSize, size) > largestFile {
		return f, incomplete(fmt.Errorf("it has %.40q for modes and sizes", header))
	}
	f.previous.content = make([]byte, previousSize)
	if _, err := io.ReadFull(from, f.previous.content); err != nil {
		return f, incomplete(err)
	}
	// The size is only a hint, which spares copying a large file again and again as it arrives.
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err = content.ReadFrom(io.LimitReader(from, largestFile+1)); content.Len() > largestFile {
		err = errGrew
	}
	f.current.content = content.Bytes()
	return f, err
}
