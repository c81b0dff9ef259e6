package parcel

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"postern/engine/identity"
	"postern/engine/redact"
	"postern/engine/registry"
)

type world struct {
	*testing.T
	store    *Store
	settings registry.Files
	hidden   string // a server that nobody sees
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{T: t, store: new(Store), settings: registry.Files{Dir: t.TempDir(), Seconds: 600, LinkBytes: 1 << 20, CallerBytes: 2 << 20}}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) box(subject string) *Box {
	return w.store.Box(w.settings, Owner{Key: (&identity.User{Subject: subject}).Key(), URL: "http://gateway.test", Sees: func(server string) bool { return server != w.hidden }})
}

func (w *world) invite() Link {
	w.Helper()
	link, err := w.box("deployer").Invite("app")
	w.check(err)
	return link
}

func (w *world) offer(name, content string) Link {
	w.Helper()
	draft, err := w.box("deployer").Begin()
	w.check(err)
	defer draft.Discard()
	w.check(receiveFile(strings.NewReader(content), draft.Space(), name, 0))
	link, err := draft.Offer("web-1")
	w.check(err)
	return link
}

func (w *world) do(subject string, r *http.Request) *httptest.ResponseRecorder {
	w.Helper()
	response := httptest.NewRecorder()
	w.box(subject).ServeHTTP(response, r)
	if strings.Contains(response.Body.String(), w.settings.Dir) {
		w.Errorf("%q shows a path", response.Body)
	}
	return response
}

func (w *world) want(status int, part, subject, method, url string, body io.Reader) *httptest.ResponseRecorder {
	w.Helper()
	response := w.do(subject, httptest.NewRequest(method, url, body))
	if response.Code != status || !strings.Contains(response.Body.String(), part) {
		w.Errorf("%s %s by %s: %d %.300q, want %d %q", method, url, subject, response.Code, response.Body, status, part)
	}
	return response
}

// folders lists what all callers have on the disk.
func (w *world) folders() []string {
	found, _ := filepath.Glob(filepath.Join(w.settings.Dir, ownerPrefix+"*", "*"))
	return found
}

// age makes all that is on the disk look unused for long.
func (w *world) age() {
	for _, folder := range w.folders() {
		w.check(os.Chtimes(folder, time.Time{}, time.Now().Add(-2*abandonedAfter)))
	}
}

// streamed hides a body's length.
func streamed(size int) io.Reader { return io.MultiReader(bytes.NewReader(make([]byte, size))) }

func archive(headers ...tar.Header) []byte {
	var out bytes.Buffer
	writer := tar.NewWriter(&out)
	for _, header := range headers {
		_ = writer.WriteHeader(&header)
		_, _ = writer.Write(bytes.Repeat([]byte("x"), int(min(header.Size, 1<<20))))
	}
	writer.Close()
	return out.Bytes()
}

func TestADownloadIsAnAttachmentForItsOwnerAlone(t *testing.T) {
	w := newWorld(t)
	link := w.offer("a\"\n.html", "<script>")
	header := w.want(200, "<script>", "deployer", "GET", link.URL, nil).Header()
	for name, want := range map[string]string{
		"Content-Type": "application/octet-stream", "Content-Disposition": "attachment; filename*=utf-8''a%22%0A.html",
		"X-Content-Type-Options": "nosniff", "Content-Security-Policy": "default-src 'none'; sandbox", "Cache-Control": "no-store",
	} {
		if header.Get(name) != want {
			t.Errorf("%s: %q", name, header.Get(name))
		}
	}
	resumed := httptest.NewRequest("GET", link.URL, nil)
	resumed.Header.Set("Range", "bytes=4-")
	if got := w.do("deployer", resumed).Body.String(); got != "ipt>" {
		t.Errorf("the rest is %q", got)
	}
	open := w.invite()
	for _, method := range []string{"GET", "PUT", "DELETE"} {
		for _, url := range []string{link.URL, open.URL} {
			w.want(404, errGone.text, "tester", method, url, nil)
		}
		for _, id := range []string{"", "..", "../" + filepath.Base(w.box("deployer").dir), strings.TrimPrefix(open.Reference, ReferencePrefix) + openSuffix} {
			w.want(404, errGone.text, "deployer", method, Path+id, nil)
		}
	}
	if _, err := w.box("deployer").Upload(link.Reference); err == nil {
		t.Error("a download passed for an upload")
	}
	w.hidden = "web-1"
	w.want(404, "", "deployer", "GET", link.URL, nil)
	w.hidden, w.store = "", new(Store) // a restart, or a replica on the same volume
	w.want(200, "<script>", "deployer", "GET", link.URL, nil)
	w.want(200, "deleted", "deployer", "DELETE", link.URL, nil)
	w.want(404, "", "deployer", "GET", link.URL, nil)
}

func TestALinkTakesOneWholeUpload(t *testing.T) {
	w := newWorld(t)
	link := w.invite()
	w.want(400, "ended early", "deployer", "PUT", link.URL, io.MultiReader(streamed(9), iotest.ErrReader(io.ErrUnexpectedEOF)))
	for _, query := range []string{"?tar", "?mode=4755", "?mode=rw", "?tree=no", "?tree&mode=644"} {
		w.want(400, "?tree", "deployer", "PUT", link.URL+query, streamed(1))
	}
	locked, lock := context.WithCancelCause(t.Context())
	lock(errors.New("locked"))
	if got := w.do("deployer", httptest.NewRequestWithContext(locked, "PUT", link.URL, streamed(1))); got.Code != 400 {
		t.Errorf("after the session's end: %v", got)
	}
	if _, err := w.box("deployer").Upload(link.Reference); err == nil || !strings.Contains(err.Error(), "nothing has arrived") || len(w.folders()) != 1 {
		t.Fatalf("after failures: %v, with %q", err, w.folders())
	}

	var taken atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if w.do("deployer", httptest.NewRequest("PUT", link.URL, strings.NewReader("abc"))).Code == 201 {
				taken.Add(1)
			}
		})
	}
	group.Wait()
	w.want(409, "has been used", "deployer", "PUT", link.URL, strings.NewReader("other"))
	w.want(404, "", "deployer", "GET", link.URL, nil)
	upload, err := w.box("deployer").Upload(link.Reference)
	if err != nil || taken.Load() != 1 || upload.SHA256 != "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" {
		t.Errorf("taken %d times: %+v, %v", taken.Load(), upload, err)
	}
	if _, err := w.box("tester").Upload(link.Reference); err == nil {
		t.Error("another caller has the upload")
	}
}

func TestLimits(t *testing.T) {
	w := newWorld(t)
	first, second, third := w.invite(), w.invite(), w.invite()
	unread := httptest.NewRequest("PUT", first.URL, iotest.ErrReader(errors.New("the body was read")))
	unread.ContentLength = 1<<20 + 1
	if got := w.do("deployer", unread); got.Code != 413 {
		t.Errorf("got %v", got)
	}
	w.want(413, "linkBytes", "deployer", "PUT", first.URL, streamed(1<<20+1))
	w.want(413, "linkBytes", "deployer", "PUT", first.URL+"?tree", bytes.NewReader(archive(tar.Header{Name: "huge", Size: 1 << 32})[:512]))
	var empties []tar.Header
	for i := range 300 {
		empties = append(empties, tar.Header{Name: fmt.Sprint(i, "/"), Typeflag: tar.TypeDir})
	}
	w.want(413, "linkBytes", "deployer", "PUT", first.URL+"?tree", bytes.NewReader(archive(empties...)))

	w.want(201, "", "deployer", "PUT", first.URL, streamed(1<<20))
	w.want(201, "", "deployer", "PUT", second.URL, streamed(600<<10))
	w.store = new(Store)
	w.want(413, "callerBytes", "deployer", "PUT", third.URL, streamed(600<<10))
	testers, err := w.box("tester").Invite("b")
	w.check(err)
	w.want(201, "", "tester", "PUT", testers.URL, streamed(1<<20))
	w.want(200, "", "deployer", "DELETE", first.URL, nil)
	w.want(201, "", "deployer", "PUT", third.URL, streamed(600<<10))

	box := w.box("cy")
	for range mostLinks {
		_, err := box.newQuota()
		w.check(err)
	}
	if _, err := box.Invite("more"); err == nil {
		t.Error("links have no limit")
	}
}

func TestSweepTakesTheExpiredAndTheAbandoned(t *testing.T) {
	w := newWorld(t)
	foreign := filepath.Join(w.settings.Dir, "backups", "old")
	w.check(os.MkdirAll(foreign, 0o700))
	w.check(os.Chtimes(foreign, time.Time{}, time.Unix(1, 0)))
	kept := w.offer("kept", "1")
	w.settings.Seconds = -1
	w.want(404, "expired", "deployer", "GET", w.offer("old", "2").URL, nil)
	w.want(404, "expired", "deployer", "PUT", w.invite().URL, nil)
	_, err := w.box("deployer").Begin() // and this process dies
	w.check(err)
	w.store = new(Store)
	live, err := w.box("deployer").Begin()
	w.check(err)
	w.age()
	w.store.Sweep(w.settings.Dir)
	new(Store).Sweep(w.settings.Dir)
	if _, err := os.Stat(live.dir); err != nil || len(w.folders()) != 2 {
		t.Errorf("left %q", w.folders())
	}
	w.want(200, "1", "deployer", "GET", kept.URL, nil)
	_, err = os.Stat(foreign)
	w.check(err)
}

func TestATarStaysInItsParcel(t *testing.T) {
	w := newWorld(t)
	outside := t.TempDir()
	w.check(os.WriteFile(filepath.Join(outside, "secret"), nil, 0o600))
	file, out := tar.Header{Name: "a", Size: 512}, tar.Header{Name: "out", Typeflag: tar.TypeSymlink, Linkname: outside}
	link := w.invite()
	for _, c := range []struct {
		want string
		body []byte
	}{
		{"leads outside", archive(tar.Header{Name: "../x"})},
		{"leads outside", archive(tar.Header{Name: outside + "/x"})},
		{"leads outside", archive(tar.Header{Name: "x", Typeflag: tar.TypeLink, Linkname: outside + "/secret"})},
		{"a folder is needed", archive(out, tar.Header{Name: "out/x"})},
		{"a folder is needed", archive(out, tar.Header{Name: "x", Typeflag: tar.TypeLink, Linkname: "out/secret"})},
		{"a folder is needed", archive(tar.Header{Name: ".", Typeflag: tar.TypeSymlink, Linkname: outside})},
		{"a device or a pipe", archive(tar.Header{Name: "p", Typeflag: tar.TypeFifo})},
		{"twice", archive(file, file)},
		{"steps", archive(tar.Header{Name: strings.Repeat("d/", 100) + "x"})},
		{"not a whole", nil},
		{"not a whole", archive()},
		{"not a whole", archive(file, out)[:1024]},
		{"not a whole", bytes.Repeat([]byte("\x1f\x8b"), 600)},
		{"ended early", archive(file)[:700]},
		{"more follows", append(archive(file), archive(out)...)},
	} {
		w.want(400, c.want, "deployer", "PUT", link.URL+"?tree", bytes.NewReader(c.body))
	}
	if left, _ := os.ReadDir(outside); len(left) != 1 || len(w.folders()) != 1 {
		t.Errorf("left %v and %q", left, w.folders())
	}

	w.want(201, link.Reference, "deployer", "PUT", link.URL+"?tree", bytes.NewReader(archive(
		tar.Header{Name: "./tls/server.key", Size: 3, Mode: 0o4640}, tar.Header{Name: ".git/HEAD", Typeflag: tar.TypeLink, Linkname: "./tls/server.key", Mode: 0o600})))
	upload, err := w.box("deployer").Upload(link.Reference)
	w.check(err)
	for name, want := range map[string]fs.FileMode{"app": fs.ModeDir | 0o755, "app/tls": fs.ModeDir | 0o755, "app/tls/server.key": 0o640, "app/.git/HEAD": 0o600} {
		place, err := upload.Space.Source(name)
		w.check(err)
		if info, err := place.Stat(); err != nil || info.Mode() != want || !info.IsDir() && info.Size() != 3 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestNoLineLooksLikeASecret(t *testing.T) {
	w := newWorld(t)
	for _, name := range []string{"app", "token", "api_key", "secrets/password", "auth.key", "a secret"} {
		for _, tree := range []bool{false, true} {
			link := w.box("deployer").link("qi2kx6p3jgjmeka4evnnagia32", label{})
			link.Tree = tree
			for _, line := range []string{link.Fetch(name), link.SendFile(name), link.SendTree(name), link.Reference} {
				if masked := redact.String(line); masked != line {
					t.Errorf("%s is shown as %s", line, masked)
				}
			}
		}
	}
}
