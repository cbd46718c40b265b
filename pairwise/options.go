package pairwise

import (
	"runtime"
	"sync"
)

// An Option changes how a call does its work, and never its result.
type Option func(*settings)

// WithThreads limits the work to n goroutines. The default, and the meaning of
// 0 or less, is GOMAXPROCS.
func WithThreads(n int) Option {
	return func(s *settings) { s.threads = n }
}

// WithProgress has report called as the work advances, never concurrently. The
// unit is pairs for matrices and searches, and items for [NewIndex]; [KMedoids]
// cannot know its total, and reports nothing. The first call tells how much was
// done beforehand, and the last has done equal to total.
func WithProgress(report func(done, total int64)) Option {
	return func(s *settings) { s.report = report }
}

// WithSharedItems saves [NewIndex] its copy of the gallery. The caller must
// then leave the items unchanged for as long as the index is in use.
func WithSharedItems() Option {
	return func(s *settings) { s.shared = true }
}

type settings struct {
	threads int
	report  func(done, total int64)
	shared  bool
}

// with returns s changed by options, with a positive number of threads.
func (s settings) with(options []Option) settings {
	for _, option := range options {
		option(&s)
	}
	if s.threads <= 0 {
		s.threads = runtime.GOMAXPROCS(0)
	}
	return s
}

// A meter adds up the work of many goroutines for one progress function.
type meter struct {
	mu          sync.Mutex
	report      func(done, total int64)
	done, total int64
}

func (m *meter) start(done, total int64) {
	m.total = total
	m.add(done)
}

func (m *meter) add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += n
	m.report(m.done, m.total)
}
