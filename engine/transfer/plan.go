package transfer

import (
	"context"
	"fmt"
	"io/fs"
	"path"

	"golang.org/x/sync/errgroup"

	"postern/engine/hostpath"
	"postern/engine/result"
)

// plan gives each listed entry its local place or leaves it out, and makes the folders. Whatever would stop the
// download is found before anything is written.
func (r *receiving) plan(ctx context.Context) error {
	top := r.entries[0]
	var err error
	if top.place, err = r.destination(r.visit.Server().Name, top.mode.IsRegular()); err != nil {
		return err
	}
	r.done.Local = hostpath.Show(top.place.Path())
	r.screen(ctx)
	var total int64
	for _, e := range r.entries {
		if err := r.locate(e); err != nil {
			return err
		}
		if !e.settled {
			total += e.size
		}
	}
	if err := top.place.Fits(total); err != nil {
		return err
	}
	r.meter.total.Store(total)
	r.began = true
	for _, e := range r.entries {
		if e.mode.IsDir() && !e.settled && !e.existed {
			if err := e.place.Mkdir(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// screen leaves out the files of a tree that the policy would not let through by themselves.
func (r *receiving) screen(ctx context.Context) {
	var files []*listed
	var paths []string
	for _, e := range r.entries[1:] {
		if e.mode.IsRegular() {
			files, paths = append(files, e), append(paths, inside(r.remote, e.name[1:]))
		}
	}
	screen(ctx, r.visit, r.build, r.remote, paths, func(i int, answer result.Answer) bool {
		why := "is not allowed by the policy"
		if len(answer.Reasons) > 0 {
			why += " (" + answer.Reasons[0].Rule + "); ask for it by itself to see why"
		}
		r.leaveOut(files[i], why)
		return ctx.Err() == nil
	})
}

func (r *receiving) leaveOut(e *listed, why string) {
	e.settled = true
	r.done.remark(&r.done.LeftOut, e.name, why)
}

func (r *receiving) locate(e *listed) error {
	var there fs.FileInfo
	if e.name == "" {
		there, _ = e.place.Stat()
	} else {
		folder, step := path.Split(e.name)
		parent := r.byPath["."+folder[:len(folder)-1]]
		if e.settled = e.settled || parent.settled; e.settled {
			return nil
		}
		if e.mode&fs.ModeIrregular != 0 {
			r.leaveOut(e, whySpecial)
			return nil
		}
		var err error
		if e.place, there, err = parent.place.Child(step); isRefusal(err) {
			r.leaveOut(e, whyRefused(err))
			return nil
		} else if err != nil {
			return err
		}
	}
	e.existed = there != nil
	switch {
	case there == nil, there.IsDir() && e.mode.IsDir():
		return nil
	case there.IsDir() || e.mode.IsDir():
		return fmt.Errorf("the local path %q is of another kind than the host's, so nothing was written; move it, or give another path in local", e.place.Path())
	case !r.Overwrite:
		return fmt.Errorf("the local file %q exists, so nothing was written; set overwrite to replace it, or give another path in local", e.place.Path())
	}
	return nil
}

// settleFolders makes the new names durable, and gives new folders their modes and times.
func (r *receiving) settleFolders() error {
	var group errgroup.Group
	group.SetLimit(commitsAtOnce)
	if top := r.entries[0]; !top.mode.IsDir() || !top.existed {
		group.Go(func() error {
			folder, _, err := top.place.Parent()
			if err != nil {
				return err
			}
			defer folder.Close()
			return folder.Sync()
		})
	}
	for _, e := range r.entries {
		if !e.mode.IsDir() || e.settled {
			continue
		}
		group.Go(func() error {
			folder, err := e.place.Folder()
			if err != nil {
				return err
			}
			defer folder.Close()
			if !e.existed {
				if err := folder.Settle(e.mode, e.modified); err != nil {
					return err
				}
			}
			r.done.count(&e.entry, false)
			return folder.Sync()
		})
	}
	return group.Wait()
}
