// Package app is what the programs share between their flags and their results:
// the metric and input flags, reading and fitting a run, errors in the user's
// terms, notes and progress, outputs that spare the inputs, and signals.
//
// A program makes one [Session], gives the flags of a [Request] to its parser,
// asks that for its [Request.Model], and reads and fits a [Run].
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/internal/base/atomicfile"
)

// A Session is one call of a program: its console, and the files that it reads
// and writes.
type Session struct {
	*Console

	inputs  []string   // what no output may overwrite
	outputs []string   // those reserved so far
	writing sync.Mutex // held while an output is half written
}

// NewSession returns a session whose notes and progress go to stderr.
func NewSession(stderr io.Writer) *Session { return &Session{Console: NewConsole(stderr)} }

// Protect refuses a call whose outputs, reserved before or after, would overwrite
// one of these files or a file in one of these folders.
func (s *Session) Protect(inputs ...string) error {
	first := len(s.inputs)
	for _, input := range inputs {
		s.inputs = append(s.inputs, dataset.File(input))
	}
	for _, output := range s.outputs {
		if err := atomicfile.Check(output, s.inputs[first:]...); err != nil {
			return err
		}
	}
	return nil
}

// Reserve refuses, before any work is done, an output that is an input, is named
// twice or cannot be written. An empty path is no output.
func (s *Session) Reserve(outputs ...string) error {
	for _, path := range outputs {
		if path == "" {
			continue
		}
		if slices.ContainsFunc(s.outputs, func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
			return Usagef("%s is named for two outputs: give each its own file", path)
		}
		if err := atomicfile.Check(path, s.inputs...); err != nil {
			return err
		}
		if folder := atomicfile.Holder(path, s.inputs...); folder != "" {
			s.Warn("%s will lie in the input folder %s, where a later run may read it as items", path, folder)
		}
		s.outputs = append(s.outputs, path)
	}
	return nil
}

// Write makes a file that appears whole or not at all, and is no input.
func (s *Session) Write(ctx context.Context, path string, content func(io.Writer) error) error {
	if err := atomicfile.Check(path, s.inputs...); err != nil { // A profile is written even after a refusal.
		return err
	}
	s.Progress("writing " + path)
	write := func() error { return atomicfile.Write(ctx, path, content) }
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return write() // A pipe may block for ever, and has no draft to remove.
	}
	return s.Finish(write)
}

// Finish runs a step that has a draft to remove if it is interrupted, so that
// [Session.UntilInterrupted] waits for it.
func (s *Session) Finish(step func() error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return step()
}

// Version returns the version of the program's module.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type usageError struct{ error }

// Usage marks err, unless it is nil, as that of a call that is wrong whatever
// the data.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Usagef is [Usage] of a formatted error.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// IsUsage reports whether err was marked by [Usage].
func IsUsage(err error) bool { return errors.As(err, new(usageError)) }
