package dataset

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/simdist/simdist/internal/base/limit"
)

// A meter adds up the bytes that a call has read, for Options.Progress.
type meter struct {
	report      func(done, total int64)
	mu          sync.Mutex
	done, total int64
}

// A file is one that is being read: open if it is regular, and else in memory.
type file struct {
	ctx  context.Context
	size int64
	disk *os.File
	data []byte

	meter   *meter // nil if nothing is reported
	counted int64  // under the meter's lock
}

// openFile opens a regular file, or reads all of a pipe.
func openFile(ctx context.Context, path string, m *meter) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &file{ctx: ctx, size: info.Size(), meter: m}
	if info.Mode().IsRegular() {
		f.disk, err = os.Open(path)
		return f, err
	}
	f.data, err = readPipe(ctx, path, info.Mode())
	f.size, f.meter = int64(len(f.data)), nil
	return f, err
}

// close counts the whole file as read.
func (f *file) close() {
	if f.disk != nil {
		f.disk.Close() //nolint:errcheck,gosec // only read
	}
	f.advance(f.size)
}

// advance reports that so many more bytes have been dealt with.
func (f *file) advance(bytes int64) {
	m := f.meter
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if bytes = min(bytes, f.size-f.counted, m.total-m.done); bytes > 0 {
		f.counted, m.done = f.counted+bytes, m.done+bytes
		m.report(m.done, m.total)
	}
}

// ReadAt serves formats that are decoded as they are read.
func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	if f.disk != nil {
		n, err = f.disk.ReadAt(p, offset)
	} else if n = copy(p, f.data[min(offset, f.size):]); n < len(p) {
		err = io.EOF
	}
	f.advance(int64(n))
	return n, err
}

// bytes returns the whole file, and refuses one of a format that is not read.
func (f *file) bytes(path string) (data []byte, err error) {
	if data = f.data; f.disk == nil {
		return data, refuseForeign(path, data)
	}
	if f.size > limit.File {
		return nil, cmp.Or(refuseForeign(path, nil), fmt.Errorf("a file of %d bytes is above the limit of %d: save it as .npy", f.size, limit.File))
	}
	if data, err = limit.Make[byte](int(f.size)); err != nil {
		return nil, cmp.Or(refuseForeign(path, nil), err)
	}
	const piece = 1 << 26 // between two looks at the context
	for rest := data; len(rest) > 0 && err == nil; rest = rest[min(piece, len(rest)):] {
		_, err = io.ReadFull(f.disk, rest[:min(piece, len(rest))])
		err = cmp.Or(err, f.ctx.Err())
	}
	return data, cmp.Or(err, refuseForeign(path, data))
}

// readPipe reads up to a limit, which a device might never reach. Both opening a
// pipe and reading it may wait for ever, so cancellation ends either.
func readPipe(ctx context.Context, path string, mode fs.FileMode) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		f, err := os.Open(path)
		if err == nil {
			stop := context.AfterFunc(ctx, func() { _ = f.Close() })
			data, err = io.ReadAll(io.LimitReader(f, limit.Stream+1))
			stop()
			_ = f.Close() // only read
		}
		done <- err
	}()
	select {
	case err := <-done:
		if len(data) > limit.Stream {
			return nil, fmt.Errorf("a pipe may hold at most %d bytes: save it to a file", limit.Stream)
		}
		return data, cmp.Or(ctx.Err(), err)
	case <-ctx.Done():
	}
	// An open that waits for a writer returns once there is one.
	if mode&fs.ModeNamedPipe != 0 {
		if writer, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
			go func() {
				<-done             //nolint:errcheck // the call has been cancelled
				_ = writer.Close() // nothing was written
			}()
		}
	}
	return nil, ctx.Err()
}
