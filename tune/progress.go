package tune

import (
	"sync"

	"gonum.org/v1/gonum/floats"
)

// ticks is the total that callers see. How much work lies ahead is not known
// in pairs, since a search may stop early, so each stage gets a share of it.
const ticks = 10_000

// A progress is the stretch of the ticks that belongs to one stage.
type progress struct {
	reporter    *reporter
	start, size float64
}

type reporter struct {
	sync.Mutex
	report func(done, total int64)
	done   int64
}

// newProgress reports that the work has begun, and returns all of it.
func newProgress(report func(done, total int64)) progress {
	if report != nil {
		report(0, ticks)
	}
	return progress{&reporter{report: report}, 0, ticks}
}

// divide shares the stretch among stages, in proportion to their weights.
func (p progress) divide(weights ...float64) []progress {
	parts := make([]progress, len(weights))
	start, unit := p.start, p.size/floats.Sum(weights)
	for i, weight := range weights {
		parts[i] = progress{p.reporter, start, weight * unit}
		start += weight * unit
	}
	return parts
}

// part returns the i-th of n equal stages.
func (p progress) part(i, n int) progress {
	size := p.size / float64(n)
	return progress{p.reporter, p.start + float64(i)*size, size}
}

// update says how far the stage is. Any goroutine may call it.
func (p progress) update(done, total int64) {
	m := p.reporter
	if m.report == nil || total == 0 {
		return
	}
	m.Lock()
	defer m.Unlock()
	if now := int64(p.start + p.size*(float64(done)/float64(total))); now > m.done {
		m.done = now
		m.report(now, ticks)
	}
}

func (p progress) finish() { p.update(1, 1) }
