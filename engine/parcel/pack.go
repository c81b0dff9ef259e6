package parcel

import (
	"archive/tar"
	"bufio"
	"io"
	"os"
	"slices"
	"time"
)

const bufferBytes = 256 << 10

// pack writes a tree as a tar. The archive gets its end only if intact then agrees.
func pack(to io.Writer, content *os.Root, name string, intact func() error) error {
	out := bufio.NewWriterSize(to, bufferBytes)
	p := packer{tar.NewWriter(out), content, make([]byte, bufferBytes)}
	if err := p.add(name); err != nil {
		return err
	}
	if err := intact(); err != nil {
		return err
	}
	if err := p.archive.Close(); err != nil {
		return err
	}
	return out.Flush()
}

// packer stands in for tar.Writer.AddFS, which takes only UTF-8 names and would name the gateway's account.
type packer struct {
	archive *tar.Writer
	content *os.Root
	buffer  []byte
}

func (p packer) add(name string) error {
	info, err := p.content.Lstat(name)
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Second), Format: tar.FormatGNU}
	if info.Mode()&os.ModeSymlink != 0 {
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = p.content.Readlink(name); err != nil {
			return err
		}
		return p.archive.WriteHeader(header)
	}
	file, err := p.content.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if info.IsDir() {
		header.Typeflag, header.Name = tar.TypeDir, name+"/"
		return p.addFolder(header, file)
	}
	header.Typeflag, header.Size = tar.TypeReg, info.Size()
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	_, err = io.CopyBuffer(p.archive, io.LimitReader(file, header.Size), p.buffer)
	return err
}

func (p packer) addFolder(header *tar.Header, folder *os.File) error {
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return err
	}
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range names {
		if err := p.add(header.Name + name); err != nil {
			return err
		}
	}
	return nil
}
