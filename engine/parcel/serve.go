package parcel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// longestSilence ends a transfer whose other side has stopped, however long the whole may take.
const longestSilence = time.Minute

// ServeHTTP serves the links under Path to the box's owner, whom the caller of this method has authenticated. The end
// of the request's context stops a transfer.
func (b *Box) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")

	id := strings.TrimPrefix(r.URL.Path, Path)
	stream := &exchange{ResponseWriter: w, control: http.NewResponseController(w), ctx: r.Context(), body: r.Body}
	var err error
	switch r.Method {
	case http.MethodGet, http.MethodHead:
		err = b.serveDownload(stream, r, id)
	case http.MethodPut:
		err = b.serveUpload(stream, r, id)
	case http.MethodDelete:
		if err = errGone; b.delete(id) {
			_, err = fmt.Fprintln(w, "deleted")
		}
	default:
		header.Set("Allow", "GET, HEAD, PUT, DELETE")
		err = refusal{http.StatusMethodNotAllowed, "fetch a link with GET, send to one with PUT (curl -T), or DELETE it"}
	}
	if err != nil {
		status := http.StatusBadRequest
		if known, ok := errors.AsType[refusal](err); ok {
			status = known.status
		}
		stream.allowWrite()
		http.Error(w, err.Error(), status)
	}
}

func (b *Box) serveDownload(w *exchange, r *http.Request, id string) error {
	dir, l, live := b.find(id, "")
	if !live || l.Server == "" || !b.owner.Sees(l.Server) {
		return errGone
	}
	defer b.store.hold(dir)()
	if err := b.record(r, id, l); err != nil {
		return err
	}
	content, err := os.OpenRoot(filepath.Join(dir, contentFolder))
	if err != nil {
		return errGone
	}
	defer content.Close()
	top, err := content.Open(l.Name)
	if err != nil {
		return diskFault(err)
	}
	defer top.Close()
	info, err := top.Stat()
	if err != nil {
		return diskFault(err)
	}

	name := l.Name
	if info.IsDir() {
		name += ".tar"
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	if !info.IsDir() {
		http.ServeContent(w, r, "", info.ModTime(), top)
		return nil
	}
	// A tree that was deleted meanwhile may have been listed in part.
	intact := func() error { _, err := os.Stat(dir); return err }
	if r.Method == http.MethodGet && pack(w, content, l.Name, intact) != nil {
		panic(http.ErrAbortHandler) // the only way to tell the client that the body is not whole
	}
	return nil
}

// exchange is a request's body and response, which may each take any time while they keep moving.
type exchange struct {
	http.ResponseWriter
	control *http.ResponseController
	ctx     context.Context
	body    io.Reader
}

func (e *exchange) Read(p []byte) (int, error) {
	if e.ctx.Err() != nil {
		return 0, context.Cause(e.ctx)
	}
	_ = e.control.SetReadDeadline(time.Now().Add(longestSilence)) // which not every writer supports
	n, err := e.body.Read(p)
	if err != nil {
		_ = e.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

func (e *exchange) Write(p []byte) (int, error) {
	if e.ctx.Err() != nil {
		return 0, context.Cause(e.ctx)
	}
	e.allowWrite()
	return e.ResponseWriter.Write(p)
}

func (e *exchange) allowWrite() { _ = e.control.SetWriteDeadline(time.Now().Add(longestSilence)) }
