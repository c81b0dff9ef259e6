package parcel

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"postern/engine/localfs"
)

var errUsed = refusal{http.StatusConflict, "this link has been used, and what it took cannot change; " +
	"to send something else, call transfer with your own path in local for a new link"}

func (b *Box) serveUpload(w *exchange, r *http.Request, id string) error {
	open, l, unused := b.find(id, openSuffix)
	if !unused {
		if _, sent, live := b.find(id, ""); live && sent.Server == "" {
			return errUsed
		}
		return errGone
	}
	defer b.store.hold(open)()
	tree, mode, err := readQuery(r)
	if err != nil {
		return err
	}
	if err := b.record(r, id, l); err != nil {
		return err
	}
	draft, err := b.Begin()
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := draft.quota.Fits(max(0, r.ContentLength) + localfs.EntryBytes); err != nil {
		return err
	}

	sum := sha256.New()
	body := bufio.NewReaderSize(io.TeeReader(w, sum), bufferBytes)
	space := localfs.Private{Dir: draft.content(), Quota: draft.quota}.Space()
	if tree {
		err = unpack(body, space, l.Name)
	} else {
		err = receiveFile(body, space, l.Name, mode)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the upload ended early")
	}
	if err != nil {
		return fmt.Errorf("%w; nothing was kept, and the link can be used again", err)
	}
	// Only one upload can take the link, so a reference means the same bytes for as long as it means anything.
	if !remove(open) {
		return errUsed
	}
	if l, err = draft.publish(id, label{Name: l.Name, SHA256: hex.EncodeToString(sum.Sum(nil))}); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(http.StatusCreated)
	fmt.Fprintf(w, "The gateway has it (SHA-256 %s), and no server does yet. Before %s, repeat the transfer call with local: %q\n",
		l.SHA256, l.Expires.Format(time.RFC3339), b.link(id, l).Reference)
	return nil
}

// readQuery refuses what it does not know, as a misspelt ?tree would put an archive where a folder was meant.
func readQuery(r *http.Request) (tree bool, mode fs.FileMode, err error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	switch {
	case err != nil, len(query) > 1, r.Header.Get("Content-Range") != "", r.Header.Get("Content-Encoding") != "":
	case len(query) == 0:
		return false, 0o600, nil
	case query.Has("tree") && query.Get("tree") == "":
		return true, 0, nil
	default:
		if bits, err := strconv.ParseUint(query.Get("mode"), 8, 9); err == nil {
			return false, fs.FileMode(bits), nil
		}
	}
	return false, 0, errors.New("send the whole of a file as it is, with ?mode= and its mode such as 644, or a tar of a folder with ?tree")
}

func receiveFile(body io.Reader, space *localfs.Space, name string, mode fs.FileMode) error {
	place, err := space.Target(name)
	if err != nil {
		return err
	}
	file, err := place.Create(false)
	if err != nil {
		return err
	}
	defer file.Discard()
	if _, err := io.Copy(file, body); err != nil {
		return err
	}
	return file.Commit(mode, time.Time{})
}
