package parcel

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"postern/engine/localfs"
)

// Draft is a parcel that is being written, and has no link yet. Defer Discard.
type Draft struct {
	box     *Box
	dir     string
	quota   *quota
	release func()
}

// Begin starts a parcel.
func (b *Box) Begin() (*Draft, error) {
	quota, err := b.newQuota()
	if err != nil {
		return nil, err
	}
	d := &Draft{box: b, dir: newPart(b.dir), quota: quota}
	d.release = b.store.hold(d.dir)
	if err := os.MkdirAll(d.content(), 0o700); err != nil {
		d.Discard()
		return nil, diskFault(err)
	}
	return d, nil
}

func (d *Draft) content() string { return filepath.Join(d.dir, contentFolder) }

// Space is where a download puts its one file or tree.
func (d *Draft) Space() *localfs.Space {
	return localfs.Private{Dir: d.content(), Quota: d.quota, Screened: true}.Space()
}

// Offer gives a link to what was downloaded from a server.
func (d *Draft) Offer(server string) (Link, error) {
	entries, err := os.ReadDir(d.content())
	if err != nil {
		return Link{}, diskFault(err)
	}
	if len(entries) != 1 {
		return Link{}, errors.New("nothing was copied")
	}
	top, err := entries[0].Info()
	if err != nil {
		return Link{}, diskFault(err)
	}
	id := newID()
	l, err := d.publish(id, label{Name: top.Name(), Server: server})
	if err != nil {
		return Link{}, err
	}
	link, err := d.box.newLink(id, l)
	link.Tree, link.Private = top.IsDir(), top.Mode()&0o004 == 0
	return link, err
}

// publish completes the label, and gives the draft its name. The files must be durable by now.
func (d *Draft) publish(name string, l label) (label, error) {
	ledger := d.box.ledger
	ledger.mu.Lock()
	defer ledger.mu.Unlock()
	l.Cost, l.Expires = d.quota.taken.bytes, d.box.expiry()
	data, err := json.Marshal(l)
	if err == nil {
		// A label that a power cut spoils makes the link expire, which is safe.
		err = os.WriteFile(filepath.Join(d.dir, labelFile), data, 0o600)
	}
	if err == nil {
		err = os.Rename(d.dir, filepath.Join(d.box.dir, name))
	}
	if err != nil {
		return l, diskFault(err)
	}
	ledger.stored.add(d.quota.taken)
	d.quota.giveBack()
	return l, nil
}

// Discard drops the draft, unless it was published.
func (d *Draft) Discard() {
	_ = os.RemoveAll(d.dir) // or else a sweep does
	d.release()
	d.box.ledger.mu.Lock()
	defer d.box.ledger.mu.Unlock()
	d.quota.giveBack()
}
