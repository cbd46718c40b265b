package pairwise

import "github.com/simdist/simdist/internal/engine"

// An Option changes how a call does its work, and never its result.
type Option func(*settings)

// WithThreads limits the work to n goroutines. The default, and the meaning of
// 0 or less, is GOMAXPROCS.
func WithThreads(n int) Option {
	return func(s *settings) { s.Threads = n }
}

// WithProgress has report called as the work advances, never concurrently. The
// unit is pairs, but items for [NewIndex] and clusterings for [BestKMedoids];
// [KMedoids] cannot know its total, and reports nothing. The first call tells how
// much was done beforehand, and the last has done equal to total.
func WithProgress(report func(done, total int64)) Option {
	return func(s *settings) { s.Progress = report }
}

// WithSharedItems saves [NewIndex] its copy of the gallery. The caller must
// then leave the items unchanged for as long as the index is in use.
func WithSharedItems() Option {
	return func(s *settings) { s.shared = true }
}

type settings struct {
	engine.Options
	shared bool
}

// with returns s changed by options, of which a nil one changes nothing.
func (s settings) with(options []Option) settings {
	for _, option := range options {
		if option != nil {
			option(&s)
		}
	}
	return s
}
