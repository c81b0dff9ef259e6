package transfer

import (
	"archive/tar"
	"errors"
	"io"
	"strconv"
	"strings"
	"time"
)

// writeArchive writes the archive that host/up.sh describes. Large files go by their index in the entries. The
// contents of the others are also written to seen.
func (s *source) writeArchive(to, seen io.Writer, seal func() (string, error)) error {
	archive := tar.NewWriter(to)
	var list strings.Builder
	for i, e := range s.entries {
		if e.mode.IsRegular() {
			list.WriteString("x" + e.name + "\x00")
		}
		var err error
		if e.isLarge() {
			err = packText(archive, strconv.Itoa(i)+".name", "x"+e.name+".")
		} else if err = archive.WriteHeader(e.header()); err == nil && e.mode.IsRegular() {
			err = e.read(io.MultiWriter(archive, seen), 0, e.size)
		}
		if err != nil {
			return err
		}
	}
	if s.top().mode.IsDir() {
		var length meter
		if err := errors.Join(s.writeFolders(&length), begin(archive, "folders", length.done.Load()), s.writeFolders(archive)); err != nil {
			return err
		}
	}
	line, err := seal()
	if err != nil {
		return err
	}
	if err := errors.Join(packText(archive, "list", list.String()), packText(archive, "seal", line)); err != nil {
		return err
	}
	return archive.Close()
}

// writeFolders writes an archive of the folders alone. Unpacking it gives back the times that filling them undid.
func (s *source) writeFolders(to io.Writer) error {
	archive := tar.NewWriter(to)
	for _, e := range s.entries {
		if e.mode.IsDir() {
			if err := archive.WriteHeader(e.header()); err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

func begin(archive *tar.Writer, name string, size int64) error {
	return archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: time.Unix(1, 0)})
}

func packText(archive *tar.Writer, name, text string) error {
	err := begin(archive, name, int64(len(text)))
	if err == nil {
		_, err = io.WriteString(archive, text)
	}
	return err
}

func (e *entry) header() *tar.Header {
	header := &tar.Header{
		Name: "x" + e.name, Typeflag: tar.TypeReg, Size: e.size, Mode: e.permissions(), Linkname: e.target,
		ModTime: e.modified.Truncate(time.Second), Format: tar.FormatGNU, // whose names are plain bytes
	}
	switch {
	case e.mode.IsDir():
		header.Typeflag = tar.TypeDir
	case e.isLink():
		header.Typeflag = tar.TypeSymlink
	}
	return header
}

// permissions never include setuid and its kin, which under sudo would be root's. The owner keeps what the host
// needs to verify and move the entry.
func (e *entry) permissions() int64 {
	if e.mode.IsDir() {
		return int64(e.mode.Perm() | 0o700)
	}
	return int64(e.mode.Perm() | 0o400)
}
