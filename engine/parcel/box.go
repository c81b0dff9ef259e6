package parcel

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"postern/engine/localfs"
	"postern/engine/registry"
)

// Owner is whose box it is.
type Owner struct {
	Key string // identity.User's
	// Sees reports whether a server is still the owner's, since a role may be taken away after a download.
	Sees func(server string) bool
	// URL is the gateway's, as the owner reaches it.
	URL string
	// Pass, if set, gives the secret that stands in for the owner's token at a new link, or "" if they need none.
	Pass func(id string) (string, error)
	// Record, if set, is told before a link is used. After an error it is not.
	Record func(Use) error
}

// Use is a request for a live link.
type Use struct {
	Method, ID, Name string
	Server           string // that a download came from
}

// Box is one caller's parcels, and reaches no others. Make one for each call or request.
type Box struct {
	store    *Store
	owner    Owner
	settings registry.Files
	dir      string
	ledger   *ledger
}

// Box returns an owner's box in settings.Dir.
func (s *Store) Box(settings registry.Files, owner Owner) *Box {
	dir := filepath.Join(settings.Dir, ownerPrefix+owner.Key)
	return &Box{store: s, owner: owner, settings: settings, dir: dir, ledger: s.survey(dir)}
}

// refusal is an error with its HTTP status.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// errGone is also the answer about another caller's link, and one that never was.
var errGone = refusal{http.StatusNotFound, "there is no such link for this caller, or it has expired; repeat the tool call for a new one"}

// diskFault words an error of the gateway's disk without the path.
func diskFault(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	} else if failure, ok := errors.AsType[*os.LinkError](err); ok {
		err = failure.Err
	}
	return refusal{http.StatusInternalServerError, fmt.Sprintf("the gateway's disk failed (%v); the operator can check gateway.files.dir", err)}
}

// isID reports whether text could have come from newID, and so is safe in a path.
func isID(text string) bool {
	return len(text) >= 26 && len(text) <= 64 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz234567") == ""
}

func newID() string { return strings.ToLower(rand.Text()) }

// find returns the folder of a live parcel, or with openSuffix that of an unused upload link.
func (b *Box) find(id, suffix string) (dir string, l label, live bool) {
	if !isID(id) {
		return "", label{}, false
	}
	dir = filepath.Join(b.dir, id+suffix)
	l, live = readLabel(dir)
	return dir, l, live
}

// Upload is what a caller has sent.
type Upload struct {
	Name   string // in Space
	Space  *localfs.Space
	SHA256 string
	// Hold keeps the files past their expiry, until release is called.
	Hold func() (release func())
}

// Upload finds what was sent to the link that has the given reference.
func (b *Box) Upload(reference string) (Upload, error) {
	id := strings.TrimPrefix(reference, ReferencePrefix)
	if _, l, unused := b.find(id, openSuffix); unused {
		return Upload{}, fmt.Errorf("nothing has arrived at %s yet; run its curl line to the end, then repeat this call", b.link(id, l).URL)
	}
	dir, l, live := b.find(id, "")
	if !live || l.Server != "" {
		return Upload{}, errors.New("there is no such upload, or it has expired; give your own path in local for a new link")
	}
	return Upload{
		Name: l.Name, SHA256: l.SHA256, Space: localfs.Private{Dir: filepath.Join(dir, contentFolder)}.Space(),
		Hold: func() func() { return b.store.hold(dir) },
	}, nil
}

// Invite makes a link to which one file or tree can be sent, to be known by a plain name.
func (b *Box) Invite(name string) (Link, error) {
	if _, err := localfs.Nowhere().Source(name); err != nil || len(name) > longestName {
		return Link{}, errors.New("local must end in the name of your file or folder, such as build/app.tar.gz")
	}
	draft, err := b.Begin()
	if err != nil {
		return Link{}, err
	}
	defer draft.Discard()
	id := newID()
	l, err := draft.publish(id+openSuffix, label{Name: name})
	if err != nil {
		return Link{}, err
	}
	return b.newLink(id, l)
}

func (b *Box) record(r *http.Request, id string, l label) error {
	if b.owner.Record == nil {
		return nil
	}
	if err := b.owner.Record(Use{r.Method, id, l.Name, l.Server}); err != nil {
		return refusal{http.StatusServiceUnavailable, "nothing was transferred, because that could not be recorded: " + err.Error()}
	}
	return nil
}

// delete reports whether there was such a link.
func (b *Box) delete(id string) bool {
	return isID(id) && (remove(filepath.Join(b.dir, id+openSuffix)) || remove(filepath.Join(b.dir, id)))
}

func (b *Box) expiry() time.Time {
	return time.Now().Add(time.Duration(b.settings.Seconds) * time.Second).UTC().Truncate(time.Second)
}
