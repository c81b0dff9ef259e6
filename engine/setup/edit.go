package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"postern/engine/draft"
)

// Edit adds to one file. It never changes or removes what is there.
type Edit struct {
	Path string
	// merge returns the text with the additions. An empty text is a new file.
	merge func(text []byte) ([]byte, error)
}

// appendEdit adds lines to a file that does not have them yet.
func appendEdit(path, lines string) Edit {
	return Edit{Path: path, merge: func(text []byte) ([]byte, error) {
		if bytes.Contains(text, []byte(lines)) {
			return text, nil
		}
		return appendParagraph(text, []byte(lines)), nil
	}}
}

func appendParagraph(text, paragraph []byte) []byte {
	gap := ""
	if len(text) > 0 {
		gap = "\n"
		if text[len(text)-1] != '\n' {
			gap = "\n\n"
		}
	}
	return bytes.Join([][]byte{text, paragraph}, []byte(gap))
}

// newFileEdit writes a file only if the user has none, since they may have edited theirs.
func newFileEdit(path, content string) Edit {
	return Edit{Path: path, merge: func(text []byte) ([]byte, error) {
		if len(text) > 0 {
			return text, nil
		}
		return []byte(content), nil
	}}
}

// Print shows what each file needs, reading and writing none of them.
func (p *Plan) Print(w io.Writer) error {
	for _, edit := range p.Edits {
		text, err := edit.merge(nil)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "Add to %s:\n%s\n", edit.Path, text)
	}
	p.printNotes(w)
	return nil
}

func (p *Plan) printNotes(w io.Writer) {
	for _, note := range p.Notes {
		fmt.Fprintln(w, note)
	}
}

// Apply merges every edit, and says what it did. If one file cannot be merged, none is written.
func (p *Plan) Apply(w io.Writer) error {
	var changes []change
	for _, edit := range p.Edits {
		change, err := edit.prepare()
		if err != nil {
			return fmt.Errorf("cannot add to %s: %w. No client's file was changed; mend it, or use --print and add the lines yourself", edit.Path, err)
		}
		changes = append(changes, change)
	}
	for i, change := range changes {
		if bytes.Equal(change.before, change.after) {
			fmt.Fprintln(w, "Kept", p.Edits[i].Path, "as it is.")
			continue
		}
		if err := change.write(); err != nil {
			return fmt.Errorf("cannot add to %s: %w; mend that and run this again", p.Edits[i].Path, err)
		}
		fmt.Fprintln(w, "Wrote", p.Edits[i].Path)
	}
	p.printNotes(w)
	return nil
}

type change struct {
	path          string      // with links followed, so that a link into a dotfiles folder stays one
	info          fs.FileInfo // nil for a new file
	before, after []byte
}

func (e Edit) prepare() (change, error) {
	c := change{path: realPath(e.Path)}
	info, err := os.Lstat(c.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return c, err
	case !info.Mode().IsRegular():
		return c, errors.New("it is not a regular file")
	default:
		c.info = info
		if c.before, err = os.ReadFile(c.path); err != nil {
			return c, err
		}
	}
	if c.after, err = keepingEncoding(c.before, e.merge); err != nil {
		return c, err
	}
	if c.info != nil && c.info.Mode()&0o200 == 0 && !bytes.Equal(c.before, c.after) {
		return c, errors.New("it is read-only")
	}
	return c, nil
}

// keepingEncoding merges into a file that may have a byte-order mark or CRLF, and keeps both.
func keepingEncoding(file []byte, merge func([]byte) ([]byte, error)) ([]byte, error) {
	if bytes.IndexByte(file, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	text := bytes.TrimPrefix(file, []byte("\ufeff"))
	mark := file[:len(file)-len(text)]
	lf, crlf := []byte("\n"), []byte("\r\n")
	windows := bytes.Contains(text, crlf) && bytes.Count(text, crlf) == bytes.Count(text, lf)
	if windows {
		text = bytes.ReplaceAll(text, crlf, lf)
	}
	text, err := merge(bytes.Clone(text))
	if windows {
		text = bytes.ReplaceAll(text, lf, crlf)
	}
	return append(bytes.Clone(mark), text...), err
}

// write replaces the file in one step, so that a client never reads half of it.
func (c change) write() error {
	if c.info == nil {
		return draft.Create(c.path, c.after, 0o600)
	}
	temp, err := os.CreateTemp(filepath.Dir(c.path), "."+filepath.Base(c.path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(c.after)
	if err = errors.Join(err, temp.Chmod(c.info.Mode().Perm()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	// A running client rewrites its own files.
	if now, err := os.ReadFile(c.path); err != nil || !bytes.Equal(now, c.before) {
		return errors.Join(err, errors.New("another program changed it just now"))
	}
	return os.Rename(temp.Name(), c.path)
}
