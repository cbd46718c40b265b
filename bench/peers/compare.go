package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
)

// A setting is what both sides of a contest may use.
type setting struct {
	set     isa.Set
	threads int
}

func widest() isa.Set { return isa.Available()[len(isa.Available())-1] }

// settings returns each vector instruction set on one thread, widest first, and
// then the widest on two.
func settings() []setting {
	all := []setting{{widest(), 1}}
	for _, set := range isa.Available()[1:] {
		if set != widest() {
			all = append(all, setting{set, 1})
		}
	}
	return append(all, setting{widest(), 2})
}

// An array is an input, with values that float32 holds exactly.
type array = grid.Grid[float64]

// A setUp makes a Go job.
type setUp func(ctx context.Context, inputs []array, threads int) (job, error)

// A work is something that simdist and a peer both do.
type work struct {
	group, name string
	inputs      func() []array
	ours        map[string]setUp // by precision
	peer        peer
	target      float64 // the ratio to reach at equal precision
	serial      bool    // simdist does it on one thread only
	fourier     bool    // it is one of many sizes, which are shown together
	// operations counts the multiply-adds, minima and the like that our
	// algorithm needs; bytes, the traffic of a work that memory bounds.
	operations func(result) float64
	bytes      float64
	// agree replaces the comparison of values.
	agree func(ours, peer []float64) error
}

// A peer is a function of peers.py, or Go code.
type peer struct {
	function   string
	args       arguments
	native     map[string]setUp
	onlyDouble bool
}

const single, double = "float32", "float64"

var (
	precisions = []string{double, single}
	tolerances = map[string]float64{double: 1e-7, single: 1e-3} // the peers are not all exact
	sizes      = map[string]float64{double: 8, single: 4}
)

// A key names one work in one precision and setting.
type key struct {
	Group, Work, Precision, Set string
	Threads                     int
}

func newKey(w work, precision string, s setting) key {
	return key{w.group, w.name, precision, s.set.String(), s.threads}
}

// A result is what a contest found.
type result struct {
	key
	Peer                        string // with its version, or what is missing
	Target                      float64
	Seconds, PeerSeconds, Ratio float64
	SpeedUp                     float64 // over our own single thread
	Arithmetic, Bandwidth       float64 // shares of the peak
}

// A bench holds what the contests of one setting share.
type bench struct {
	setting
	peaks
	python func(function string) (*python, error)
}

// compare runs a work in each precision, all in the same rounds.
func (b bench) compare(ctx context.Context, w work) ([]result, error) {
	defer isa.Force(b.set)()
	var jobs []job
	var results []result
	type places struct{ ours, peer, alone int }
	var at []places
	add := func(j job) int { jobs = append(jobs, j); return len(jobs) - 1 }
	for _, precision := range precisions {
		if w.ours[precision] == nil {
			continue
		}
		r := result{key: newKey(w, precision, b.setting)}
		ours, err := w.ours[precision](ctx, w.inputs(), b.threads)
		if err != nil {
			return nil, err
		}
		p := places{ours: add(ours), peer: -1, alone: -1}
		if precision == single && w.peer.onlyDouble {
			p.peer, r.Peer = at[0].peer, results[0].Peer
		} else if peer, err := b.peerJob(ctx, w, precision); errors.Is(err, errMissing) {
			r.Peer = err.Error()
		} else if err != nil {
			return nil, err
		} else {
			p.peer, r.Peer, r.Target = add(peer), peer.name, w.target
		}
		if p.peer >= 0 {
			if err := w.check(ours, jobs[p.peer], precision); err != nil {
				return nil, fmt.Errorf("%s: %w", precision, err)
			}
		}
		if b.threads > 1 {
			alone, err := w.ours[precision](ctx, w.inputs(), 1)
			if err != nil {
				return nil, err
			}
			p.alone = add(alone)
		}
		results, at = append(results, r), append(at, p)
	}
	times, err := contest(jobs...)
	if err != nil {
		return nil, err
	}
	for i, p := range at {
		r := &results[i]
		r.Seconds = median(times[p.ours])
		if p.peer >= 0 {
			r.PeerSeconds, r.Ratio = median(times[p.peer]), medianRatio(times[p.peer], times[p.ours])
		}
		if p.alone >= 0 {
			r.SpeedUp = medianRatio(times[p.alone], times[p.ours])
		}
		b.share(w, r)
	}
	return results, nil
}

func (b bench) peerJob(ctx context.Context, w work, precision string) (job, error) {
	if w.peer.native != nil {
		return w.peer.native[precision](ctx, w.inputs(), b.threads)
	}
	p, err := b.python(w.peer.function)
	if err != nil {
		return job{}, err
	}
	return p.setUp(w, precision, b.threads)
}

func (w work) check(ours, peer job, precision string) error {
	if w.agree != nil {
		return w.agree(ours.result, peer.result)
	}
	return same(ours.result, peer.result, tolerances[precision])
}
