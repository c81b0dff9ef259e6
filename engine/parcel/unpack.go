package parcel

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"postern/engine/localfs"
)

const (
	// commitsAtOnce lets the disk flush many small files in one go.
	commitsAtOnce = 64
	// These bound the work for each entry, and what is remembered of them all.
	deepest, longestPath, mostEntries = 64, 2048, 200_000
	// endBytes is the two empty blocks that close a tar, and mostPadding what may follow them.
	endBytes, mostPadding = 1024, 1 << 20
)

var errNotTar = errors.New("this is not a whole, uncompressed tar; see whether tar failed, and leave out its -z")

// unpacker writes a tar's entries below top.
type unpacker struct {
	space   *localfs.Space
	top     string
	folders map[string]*tar.Header // nil for one that the archive only implies
	commits errgroup.Group
	buffer  []byte
}

// zeroCounter knows how many zeros end what has been read through it.
type zeroCounter struct {
	io.Reader
	zeros int
}

func (c *zeroCounter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	start := n
	for start > 0 && p[start-1] == 0 {
		start--
	}
	if start > 0 {
		c.zeros = 0
	}
	c.zeros += n - start
	return n, err
}

func unpack(body io.Reader, space *localfs.Space, top string) error {
	u := &unpacker{space: space, top: top, folders: map[string]*tar.Header{top: nil}, buffer: make([]byte, bufferBytes)}
	u.commits.SetLimit(commitsAtOnce)
	err := u.readAll(body)
	if failure := u.commits.Wait(); err == nil {
		err = failure
	}
	if err != nil {
		return err
	}
	return u.settleFolders()
}

func (u *unpacker) readAll(body io.Reader) error {
	counted := &zeroCounter{Reader: body}
	archive := tar.NewReader(counted)
	for entries := 0; ; entries++ {
		counted.zeros = 0
		header, err := archive.Next()
		switch {
		// The library takes an archive that stops between two entries for whole.
		case errors.Is(err, io.EOF) && (counted.zeros < endBytes || entries == 0), errors.Is(err, tar.ErrHeader), errors.Is(err, io.ErrUnexpectedEOF):
			return errNotTar
		case errors.Is(err, io.EOF):
			return readPadding(counted)
		case err != nil:
			return err
		case entries >= mostEntries || len(u.folders) > mostEntries:
			return fmt.Errorf("the tar holds over %d entries; send it as a file, or its folders one by one", mostEntries)
		}
		if err := u.add(header, archive); err != nil {
			return err
		}
	}
}

// readPadding reads to the end, so that the digest covers all that was sent and no second archive is lost.
func readPadding(from *zeroCounter) error {
	from.zeros = 0
	read, err := io.Copy(io.Discard, io.LimitReader(from, mostPadding))
	if err == nil && (read == mostPadding || int64(from.zeros) < read) {
		return errors.New("more follows the end of the tar; send one archive")
	}
	return err
}

// name is an entry's path in the space.
func (u *unpacker) name(entry string) (string, error) {
	if len(entry) > longestPath || strings.Count(entry, "/") > deepest {
		return "", fmt.Errorf("the tar has a path of over %d bytes or %d steps; send it as a file", longestPath, deepest)
	}
	if !filepath.IsLocal(entry) {
		return "", fmt.Errorf("the tar's entry %q leads outside the folder; pack it with tar -cf - -C FOLDER and a dot", entry)
	}
	return path.Join(u.top, entry), nil
}

func (u *unpacker) add(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader { // git archive's note of the commit
		return nil
	}
	name, err := u.name(header.Name)
	if err != nil {
		return err
	}
	place, err := u.space.Target(name)
	if err != nil {
		return err
	}
	for folder := name; folder != u.top; {
		folder = path.Dir(folder)
		if _, known := u.folders[folder]; known {
			break
		}
		u.folders[folder] = nil
	}
	switch header.Typeflag {
	case tar.TypeDir:
		u.folders[name] = header
		return place.Mkdir()
	case tar.TypeReg, tar.TypeGNUSparse:
		return u.addFile(place, header, content)
	case tar.TypeLink:
		return u.addCopy(place, header)
	case tar.TypeSymlink:
		// Nothing on the gateway follows it, and transfer leaves out one that leads out of the tree.
		folder, step, err := place.Parent()
		if err != nil {
			return err
		}
		defer folder.Close()
		return folder.Symlink(header.Linkname, step, false)
	}
	return fmt.Errorf("the tar's entry %q is a device or a pipe; leave it out with --exclude", header.Name)
}

func (u *unpacker) addFile(place *localfs.Place, header *tar.Header, content io.Reader) error {
	if err := place.Fits(header.Size); err != nil {
		return err
	}
	file, err := place.Begin(false)
	if err != nil {
		return twice(header, err)
	}
	if _, err := io.CopyBuffer(file, content, u.buffer); err != nil {
		file.Discard()
		return err
	}
	u.commits.Go(func() error { return twice(header, file.Commit(fs.FileMode(header.Mode), header.ModTime)) })
	return nil
}

func twice(header *tar.Header, err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the tar holds %q twice; pack it afresh", header.Name)
	}
	return err
}

// addCopy makes a hard link a file of its own.
func (u *unpacker) addCopy(place *localfs.Place, header *tar.Header) error {
	name, err := u.name(header.Linkname)
	if err != nil {
		return err
	}
	if err := u.commits.Wait(); err != nil {
		return err
	}
	original, err := u.space.Source(name)
	if err != nil {
		return err
	}
	file, err := original.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	return u.addFile(place, header, struct{ io.Reader }{file})
}

// settleFolders makes the names durable, and gives the folders their modes and times.
func (u *unpacker) settleFolders() error {
	for name, header := range u.folders {
		if header == nil {
			header = &tar.Header{Mode: 0o755, ModTime: time.Now()}
		}
		u.commits.Go(func() error {
			place, err := u.space.Target(name)
			if err != nil {
				return err
			}
			folder, err := place.Folder()
			if err != nil {
				return err
			}
			defer folder.Close()
			return errors.Join(folder.Settle(fs.FileMode(header.Mode), header.ModTime), folder.Sync())
		})
	}
	return u.commits.Wait()
}
