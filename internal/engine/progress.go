package engine

import "sync"

// Options say how a call does its work. They never change its result.
type Options struct {
	// Threads limits the goroutines; 0 or less means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is called as the work advances, never concurrently.
	Progress func(done, total int64)
}

// A Meter adds up the work of many goroutines for one progress function.
type Meter struct {
	// The lock is held during a report.
	sync.Mutex
	report      func(done, total int64)
	done, total int64
}

// Start returns the meter of a call, and reports what was done beforehand.
func (o Options) Start(done, total int64) *Meter {
	m := &Meter{report: o.Progress, total: total}
	m.Add(done)
	return m
}

// Add reports n more units of work.
func (m *Meter) Add(n int64) {
	if m.report == nil {
		return
	}
	m.Lock()
	defer m.Unlock()
	m.done += n
	m.report(m.done, m.total)
}

// Finish reports the rest, if there is any. The goroutines must have ended.
func (m *Meter) Finish() {
	if m.done < m.total {
		m.Add(m.total - m.done)
	}
}
