// Package atomicfile makes outputs appear whole or not at all: each is written
// under a hidden name beside its final one, and renamed when it is complete.
package atomicfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write creates or replaces the file at path with what fill writes to a
// buffered writer. After any failure, or if ctx is cancelled, the path is as it was.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	target := followLinks(path)
	old, err := os.Stat(target)
	if err == nil && !old.Mode().IsRegular() {
		// A rename would put a file in the place of a device or a pipe.
		return failure(path, stream(ctx, target, fill))
	}
	return failure(path, publish(target, func(draft string) error {
		f, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err != nil {
			return err
		}
		if old != nil {
			_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
		}
		if err = fillBuffered(ctx, f, fill); err == nil {
			err = f.Sync()
		}
		return closeAfter(f, err)
	}))
}

// WriteDir creates the folder at path with what fill puts into the folder that
// it is given. The path must be new or an empty folder, whose permissions stay.
func WriteDir(path string, fill func(dir string) error) error {
	target := followLinks(filepath.Clean(path))
	info, err := os.Stat(target)
	exists := err == nil
	if exists {
		if entries, _ := os.ReadDir(target); !info.IsDir() || len(entries) > 0 {
			return fmt.Errorf("cannot write %s: it exists already; name a new or empty folder", path)
		}
	}
	return failure(path, publish(target, func(draft string) error {
		if err := os.Mkdir(draft, 0o777); err != nil {
			return err
		}
		if exists {
			_ = os.Chmod(draft, info.Mode()) // some file systems have no modes
		}
		if err := fill(draft); err != nil || !exists {
			return err
		}
		return os.Remove(target)
	}))
}

// Check returns an error if output cannot be created, or would overwrite one
// of the inputs, under any name, or a file in an input folder.
func Check(output string, inputs ...string) error {
	target, err := filepath.Abs(followLinks(output))
	if err != nil {
		return failure(output, err)
	}
	if info, err := os.Stat(filepath.Dir(target)); err != nil || !info.IsDir() {
		return fmt.Errorf("cannot write %s: there is no folder %s", output, filepath.Dir(filepath.Clean(output)))
	}
	existing, err := os.Stat(target)
	if err != nil {
		return nil //nolint:nilerr // a new file overwrites nothing
	}
	for _, input := range inputs {
		info, err := os.Stat(input)
		switch {
		case err != nil: // reading it will say why
		case os.SameFile(info, existing):
			return fmt.Errorf("the output %s would overwrite the input %s: name another file", output, input)
		case info.IsDir() && inside(target, info):
			return fmt.Errorf("the output %s would overwrite a file in the input folder %s: name another file", output, input)
		}
	}
	return nil
}

// Holder returns the input folder that output lies under, or "".
func Holder(output string, inputs ...string) string {
	target, _ := filepath.Abs(followLinks(output)) // Check reports a failure.
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && info.IsDir() && inside(target, info) {
			return input
		}
	}
	return ""
}

// inside reports whether the absolute path lies under the folder.
func inside(path string, folder fs.FileInfo) bool {
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, folder) {
			return true
		}
	}
	return false
}

func stream(ctx context.Context, path string, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return closeAfter(f, fillBuffered(ctx, f, fill))
}

// fillBuffered runs fill through a buffer that stops taking bytes once ctx is done.
func fillBuffered(ctx context.Context, w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(cancellable{ctx, w}, 1<<18)
	if err := fill(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	return ctx.Err()
}

type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.w.Write(p)
}

// closeAfter closes f, and returns err or else the error of closing.
func closeAfter(f *os.File, err error) error {
	if closing := f.Close(); err == nil {
		return closing
	}
	return err
}

// followLinks returns the file that path points to, so that a link survives.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// failure words err for the final path, since the user never named the draft.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[writeError](err); ok { // of a file in a folder
		err = inner.cause
	}
	switch e := err.(type) { //nolint:errorlint // a wrapped error has context worth keeping
	case *fs.PathError, *os.LinkError:
		err = errors.Unwrap(e)
	}
	return writeError{path, err}
}

type writeError struct {
	path  string
	cause error
}

func (e writeError) Error() string { return "cannot write " + e.path + ": " + e.cause.Error() }

func (e writeError) Unwrap() error { return e.cause }
