package link

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"postern/engine/sshconfig"
)

// fileCache parses a file once for as long as it stays the same.
type fileCache[T any] struct {
	mu    sync.Mutex
	files map[string]cachedFile[T]
}

type cachedFile[T any] struct {
	info   fs.FileInfo
	parsed T
}

func (c *fileCache[T]) load(path string, maxBytes int64, parse func([]byte) T) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var none T
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return none, err
	case sshconfig.Unchanged(c.files[path].info, info):
		return c.files[path].parsed, nil
	case !info.Mode().IsRegular() || info.Size() > maxBytes:
		return none, fmt.Errorf("%s is not a regular file of at most %d MiB", path, maxBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return none, err
	}
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return none, fmt.Errorf("%s is UTF-16; save it as UTF-8", path)
	}
	if c.files == nil {
		c.files = map[string]cachedFile[T]{}
	}
	c.files[path] = cachedFile[T]{info, parse(bytes.TrimPrefix(data, []byte("\ufeff")))}
	return c.files[path].parsed, nil
}
