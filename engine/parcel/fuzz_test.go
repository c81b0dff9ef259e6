package parcel

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each line of the text is an entry: its type, then its name and what it links to. OUT is a folder outside the parcel.
func FuzzATarWritesOnlyInItsParcel(f *testing.F) {
	f.Add("5d\n0d/a\n1b d/a\n2l d")
	f.Add("2out OUT\n0out/x")
	f.Add("2d/up ../../..\n1x d/up/y\n0./d/../../z")
	f.Fuzz(func(t *testing.T, text string) {
		w, outside := newWorld(t), t.TempDir()
		var headers []tar.Header
		for line := range strings.FieldsFuncSeq(strings.ReplaceAll(text, "OUT", outside), func(r rune) bool { return r == '\n' }) {
			name, target, _ := strings.Cut(line[1:], " ")
			headers = append(headers, tar.Header{Typeflag: line[0], Name: name, Linkname: target, Mode: 0o4777})
		}
		status := w.do("deployer", httptest.NewRequest(http.MethodPut, w.invite().URL+"?tree", bytes.NewReader(archive(headers...)))).Code
		if planted, _ := os.ReadDir(outside); len(planted) > 0 || status >= 500 {
			t.Errorf("status %d, and %v outside", status, planted)
		}
		w.check(filepath.WalkDir(w.settings.Dir, func(path string, _ fs.DirEntry, err error) error {
			if info, _ := os.Lstat(path); err == nil && info.Mode()&(fs.ModeSetuid|fs.ModeDevice|fs.ModeNamedPipe) != 0 {
				t.Errorf("%s is %v", path, info.Mode())
			}
			return err
		}))
	})
}
