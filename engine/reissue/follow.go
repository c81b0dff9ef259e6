package reissue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"postern/engine/audit"
)

// beatsOfProof is how often a claim must beat, with its listener in place, to show that the listener outlived a new
// request's arrival. A re-issue can overtake the news of the broken connection, but not by a whole beat.
const beatsOfProof = 2

// pulse follows a claim's beats by this process's clock, since replicas' clocks may differ.
type pulse struct {
	first, last int64
	changed     time.Time
}

func newPulse(claim audit.Claim) *pulse { return &pulse{claim.Beats, claim.Beats, time.Now()} }

// silence is the time since the claim last beat.
func (p *pulse) silence(claim audit.Claim) time.Duration {
	if claim.Beats != p.last {
		p.last, p.changed = claim.Beats, time.Now()
	}
	return time.Since(p.changed)
}

// original returns the claim of the request that a new one repeats, or nil. It waits until each equal call that was
// under way has ended, has lost its listener or has shown that it has one.
func (g *Guard) original(ctx context.Context, own audit.Claim) (*audit.Claim, error) {
	var pulses map[string]*pulse
	for pause := g.timing.Beat / 16; ; pause = min(2*pause, g.timing.Beat) {
		claims, err := g.store.Claims(own.ID, own.Call, time.Now())
		if err != nil || len(claims) == 0 {
			return nil, err
		}
		if i := slices.IndexFunc(claims, func(c audit.Claim) bool { return c.ID == own.ID }); i >= 0 {
			_, err := g.store.PassClaim(own.ID, claims[i].Listener, own.Listener)
			return &claims[i], err
		}
		if pulses == nil {
			pulses = map[string]*pulse{}
			for _, claim := range claims {
				pulses[claim.ID] = newPulse(claim)
			}
		}
		undecided := false
		for _, claim := range claims {
			switch p := pulses[claim.ID]; {
			case p == nil: // it began after this request
			case claim.Listener == "" || p.silence(claim) > g.timing.Dead:
				if taken, err := g.store.PassClaim(claim.ID, claim.Listener, own.Listener); taken || err != nil {
					return &claim, err
				}
				delete(pulses, claim.ID) // another request is its re-issue
			case claim.Beats < p.first+beatsOfProof:
				undecided = true
			}
		}
		if !undecided {
			return nil, nil
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// follow waits for a claim's result. It returns none if the claim turns out to have run nothing, or to have been heard.
func (g *Guard) follow(ctx context.Context, claim audit.Claim, listener string) ([]byte, error) {
	for p := newPulse(claim); claim.Result == nil; {
		if p.silence(claim) > g.timing.Dead {
			g.note(g.store.DropClaim(claim.ID))
			return nil, ErrLost
		}
		var claims []audit.Claim
		err := sleep(ctx, g.timing.Beat/2)
		if err == nil {
			claims, err = g.store.Claims(claim.ID, claim.ID, time.Now())
		}
		if err != nil {
			g.leave(claim.ID, listener)
			return nil, fmt.Errorf("this request repeats one that may have run, whose result could not be had: %w", err)
		}
		if len(claims) == 0 {
			return nil, nil
		}
		claim = claims[0]
	}
	if ctx.Err() != nil {
		g.leave(claim.ID, listener)
	} else {
		g.retire(claim.ID, func() []byte { return claim.Result })
	}
	return claim.Result, nil
}
