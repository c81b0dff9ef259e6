package database

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/localfs"
	"postern/engine/output"
	"postern/engine/result"
)

// Destination is where a dump goes.
type Destination struct {
	Local     string // a file, a folder, or empty for the server's download folder
	Overwrite bool
}

// dumpFields are the tool's own part of a JSON result.
type dumpFields struct {
	Local    string `json:"local"`
	Bytes    int64  `json:"bytes"`
	SQLBytes int64  `json:"sql_bytes"`
}

// Dump makes the request that streams a compressed dump to a local file.
func (t Target) Dump(space *localfs.Space, to Destination) (engine.Request, error) {
	place, err := t.place(space, to.Local)
	if err != nil {
		return engine.Request{}, err
	}
	return t.request(action{
		name: "dump", standsFor: dialectOf(t.Database).dumpWords, script: hostScript("dump"),
		perform: func(ctx context.Context, visit *engine.Visit) result.Answer { return t.dump(ctx, visit, place, to) },
	})
}

// place gives a dump in a folder a name with the time in it.
func (t Target) place(space *localfs.Space, local string) (*localfs.Place, error) {
	if local == "" {
		local = localfs.DownloadFolder(t.Server)
	} else if !strings.HasSuffix(filepath.ToSlash(local), "/") {
		place, err := space.Target(local)
		if err != nil {
			return nil, err
		}
		if info, _ := place.Stat(); info == nil || !info.IsDir() {
			return place, nil
		}
	}
	return space.Target(filepath.Join(local, t.Name+time.Now().UTC().Format("-20060102-150405.000")+".sql.gz"))
}

func (t Target) dump(ctx context.Context, visit *engine.Visit, place *localfs.Place, to Destination) result.Answer {
	file, err := place.Create(to.Overwrite)
	if err != nil {
		return failure(visit, "local", err)
	}
	defer file.Discard()
	fed, err := t.feed(ctx, visit, dialectOf(t.Database).sqlText("dump"))
	if err != nil {
		return failure(visit, "password", err)
	}

	// The bytes go from the link to the file, past everything that shapes output for a reader.
	stored := &meter{to: file, tell: func(size int64) { visit.Progress(fmt.Sprintf("%.1f MB of the dump received", float64(size)/1e6)) }}
	sql := &output.Tail{Limit: 1024}
	answer, err := fed.Consume(ctx, visit.Stderr, func(stream io.Reader) error { return unpack(stream, stored, sql) })
	ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)

	const nothingKept = "no dump was kept, and any earlier one is as it was"
	switch {
	case answer.Status != result.OK && err == nil:
		answer.Note("dump", nothingKept)
		return answer
	case ended || err == nil && !endsWith(sql.String(), dialectOf(t.Database).dumpEnd):
		err = errors.New("the dump lacks its closing line, so it is not whole")
	case err == nil:
		// A failure from here on may come after the file has its name.
		if err := file.Commit(0o600, time.Time{}); err != nil {
			return failure(visit, "local", err)
		}
	}
	if err != nil {
		return failure(visit, "dump", fmt.Errorf("%w; %s", err, nothingKept))
	}
	// Both forms, since the job tool may be asked for either.
	answer.Fields = result.Encode(dumpFields{Local: file.Path(), Bytes: stored.size, SQLBytes: sql.Size()})
	fmt.Fprintf(visit.Stdout, "dumped %s to %s (gzip, %d bytes; %d bytes of SQL)\n", t.Name, file.Path(), stored.size, sql.Size())
	return answer
}

// unpack takes what host/dump.sh sends, and writes it both compressed and plain. Decompressing checks gzip's checksum.
func unpack(stream io.Reader, compressed, plain io.Writer) error {
	const buffer = 256 << 10
	in, out := bufio.NewReaderSize(stream, buffer), bufio.NewWriterSize(compressed, buffer)
	form, err := in.ReadByte()
	switch {
	case err != nil:
	case form == 'z':
		var unzip *gzip.Reader
		if unzip, err = gzip.NewReader(io.TeeReader(in, out)); err == nil {
			_, err = io.Copy(plain, unzip)
		}
	case form == 'p':
		zip := gzip.NewWriter(out)
		_, err = io.Copy(io.MultiWriter(zip, plain), in)
		err = errors.Join(err, zip.Close())
	default:
		err = errors.New("the host sent something other than a dump")
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// meter counts what is written through it.
type meter struct {
	to   io.Writer
	tell func(size int64)
	size int64
}

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.to.Write(p)
	m.size += int64(n)
	m.tell(m.size)
	return n, err
}

// endsWith reports whether a line starts with closing, and only comments and psql's \unrestrict follow it.
func endsWith(dump, closing string) (closed bool) {
	for line := range strings.Lines(dump) {
		trails := line == "\n" || strings.HasPrefix(line, "--") || strings.HasPrefix(line, `\unrestrict`)
		closed = strings.HasPrefix(line, closing) || closed && trails
	}
	return closed
}
