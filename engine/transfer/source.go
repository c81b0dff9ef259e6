package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"postern/engine/localfs"
)

// source is a local file or tree, as it was when the call began. Its servers share it.
type source struct {
	entries []*entry // a folder comes before what is in it
	leftOut []omission
	bytes   int64
}

type omission struct{ name, why string }

func (s *source) top() *entry { return s.entries[0] }

func readSource(place *localfs.Place) (*source, error) {
	info, err := place.Stat()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the local path %q does not exist; name a file or folder on the machine where postern runs", place.Path())
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the local path %q is not a regular file; name a file or a folder", place.Path())
	}
	s := &source{}
	return s, s.add("", place, info, place.Open)
}

func (s *source) add(name string, place *localfs.Place, info fs.FileInfo, open func() (*os.File, error)) error {
	if len(s.entries)+len(s.leftOut) >= mostEntries {
		return fmt.Errorf("the local folder holds over %d entries; upload an archive of it, or its folders one by one", mostEntries)
	}
	e := &entry{name: name, mode: info.Mode(), modified: info.ModTime(), place: place}
	switch {
	case info.IsDir():
		s.entries = append(s.entries, e)
		return s.addChildren(e)
	case e.isLink():
		target, err := place.Readlink()
		if err != nil {
			return err
		}
		if e.target = filepath.ToSlash(target); !staysInside(name, e.target) {
			s.leftOut = append(s.leftOut, omission{name, whyOutward})
			return nil
		}
	case info.Mode().IsRegular():
		file, err := open() // which tells now of a key or an unreadable file
		if err != nil {
			return err
		}
		file.Close()
		e.size = info.Size()
		s.bytes += e.size
	default:
		s.leftOut = append(s.leftOut, omission{name, whySpecial})
		return nil
	}
	s.entries = append(s.entries, e)
	return nil
}

func (s *source) addChildren(parent *entry) error {
	folder, err := parent.place.Folder()
	if err != nil {
		return err
	}
	defer folder.Close()
	names, err := folder.Names()
	if err != nil {
		return err
	}
	for _, step := range names {
		place, info, err := parent.place.Child(step)
		if err == nil && info != nil {
			err = s.add(parent.name+"/"+step, place, info, func() (*os.File, error) { return folder.Open(step) })
		}
		if why := whyRefused(err); why != "" {
			s.leftOut = append(s.leftOut, omission{parent.name + "/" + step, why})
		} else if err != nil {
			return err
		}
	}
	return nil
}

// read copies part of a file, and fails if the file is no longer as it was listed.
func (e *entry) read(to io.Writer, offset, length int64) error {
	file, err := e.place.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	copied, err := pour(to, io.NewSectionReader(file, offset, length))
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err != nil || copied != length || info.Size() != e.size || !info.ModTime().Equal(e.modified) {
		return fmt.Errorf("the local file %q changed during the upload, so nothing was replaced; try again once it is complete", e.place.Path())
	}
	return nil
}

// seal is the line by which the host verifies the files, given the checksums of them all in order.
func (s *source) seal(sums ...checksum) string {
	line := strconv.Itoa(len(s.entries))
	for _, sum := range sums {
		line += " " + sum.String()
	}
	return line + "\n"
}

// readAll copies every file, in order.
func (s *source) readAll(to io.Writer) error {
	for _, e := range s.entries {
		if e.mode.IsRegular() {
			if err := e.read(to, 0, e.size); err != nil {
				return err
			}
		}
	}
	return nil
}

// watchful ends a copy when its context does.
type watchful struct{ context.Context }

func (w watchful) Write(p []byte) (int, error) { return len(p), context.Cause(w) }
