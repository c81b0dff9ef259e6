package engine

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"
	"time"

	"postern/engine/parcel"
	"postern/engine/registry"
)

// Parcels returns what a gateway's caller has in place of LocalFiles. It is for a handle from For.
func (e *Engine) Parcels() (*parcel.Box, error) {
	reg, _, err := e.Registry()
	if err != nil {
		return nil, err
	}
	return e.parcels.Box(e.parcelSettings(reg), parcel.Owner{
		Key: e.user.Key(), URL: e.gatewayURL(reg),
		Sees: func(server string) bool { return e.sees([]string{server}) },
		Pass: e.issuePass, Record: e.recordLinkUse,
	}), nil
}

// recordLinkUse puts it in the trail as a call of the tool "link".
func (e *Engine) recordLinkUse(use parcel.Use) error {
	return e.recordUnjudged(Call{Tool: "link", Caller: e.user.Caller(), Arguments: map[string]any{
		"method": use.Method, "id": use.ID, "name": use.Name, "server": use.Server,
	}}, nil)
}

func (e *Engine) parcelSettings(reg *registry.Registry) registry.Files {
	settings := reg.Gateway.Files
	settings.Dir = cmp.Or(settings.Dir, filepath.Join(e.options.StateDir, "files"))
	return settings
}

// SweepParcels removes expired and abandoned parcels, from now until Close. A gateway calls it once, after Prepare.
func (e *Engine) SweepParcels() {
	e.background.Go(func() {
		for {
			e.parcels.Sweep(e.parcelSettings(e.config.last().registry).Dir)
			select {
			case <-e.lifetime.Done():
				return
			case <-time.After(parcel.SweepEvery):
			}
		}
	})
}

// ServeLink answers a gateway caller's request for one of their links.
func (e *Engine) ServeLink(w http.ResponseWriter, r *http.Request) {
	box, err := e.Parcels()
	var seat *seat
	if err == nil {
		seat, err = e.takeSeat(&e.config.last().registry.Gateway, time.Now())
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer seat.release()
	// The seat is what learns of a lock.
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	defer bind(seat.ctx, cancel)()
	box.ServeHTTP(w, r.WithContext(ctx))
}
