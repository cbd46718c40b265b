package dataset

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
)

// bytesPerItem is about what a grid's header, a name and a label take.
const bytesPerItem = 128

// withCure adds to a refusal for want of memory the flags that would lessen the need.
func (r *reader[T]) withCure(err error, f format) error {
	if !errors.Is(err, limit.ErrMemory) {
		return err
	}
	var cures []string
	switch {
	case r.Resize != nil:
		cures = append(cures, "a smaller --resize")
	case f == pictureFormat || errors.Is(err, errFolder):
		cures = append(cures, "--resize")
	}
	if f == pictureFormat && !r.Gray {
		cures = append(cures, "--gray")
	}
	if num.SizeOf[T]() == 8 && (f != tableFormat || errors.Is(err, errFolder)) {
		cures = append(cures, "--float32")
	}
	if cures == nil {
		return fmt.Errorf("%w: split the file", err)
	}
	return fmt.Errorf("%w: use %s, or read less at a time", err, strings.Join(cures, " or "))
}

// bytes returns the memory that the items of one file hold on to.
func (s *Set[T]) bytes() float64 {
	return float64(len(s.Items[0].Data))*float64(num.SizeOf[T]()) + s.kept + bytesPerItem
}

// planFolder refuses files that cannot all be held, given the first of them.
// Only where it is a near thing does it look at each.
func (r *reader[T]) planFolder(ctx context.Context, f *folder, first *Set[T], rest []entry) error {
	const margin = 4 // for a first file that is smaller than most
	workers := float64(par.Workers(r.Threads, len(rest)))
	need := first.bytes() * float64(len(rest))
	if limit.Fits(margin*need+workers*first.decoding) == nil {
		return nil
	}
	if r.Resize == nil {
		need = 0
		perByte := first.bytes() / float64(max(fileSize(first.Path), 1))
		for _, e := range rest {
			if err := ctx.Err(); err != nil {
				return err
			}
			if first.format == pictureFormat {
				need += pictureValues(ctx, f.path(e.name), first.Items[0].NumChannels()) * float64(num.SizeOf[T]())
			} else {
				need += perByte * float64(fileSize(f.path(e.name)))
			}
		}
	}
	if err := limit.Fits(need + workers*first.decoding); err != nil {
		return fmt.Errorf("%s: %w of %d files is %w", f.root, errFolder, len(f.entries), err)
	}
	return nil
}

var errFolder = errors.New("a folder")

// pictureValues returns how many values a header promises, or 0 if it is bad.
func pictureValues(ctx context.Context, path string, channels int) float64 {
	f, err := openFile(ctx, path, nil)
	if err != nil {
		return 0
	}
	defer f.close()
	data, _ := f.bytes(path) // reading it will give the error
	p, err := picture.Open(data)
	if err != nil {
		return 0
	}
	return float64(p.Pages * p.Height * p.Width * channels)
}

// reserve counts the memory that an item of a folder has taken, and from time to
// time asks whether as much again is left. It catches what a plan cannot foresee.
func (r *reader[T]) reserve(bytes float64) error {
	after := r.taken.Add(int64(bytes))
	if (after-int64(bytes))/limit.WorthAsking == after/limit.WorthAsking {
		return nil
	}
	return limit.Fits(2 * limit.WorthAsking)
}

// rooms returns memory for n more pictures like the first, in one piece because
// page faults take longer than decoding.
func rooms[T grid.Float](first *Set[T], n int) func(i int) []T {
	const most = 1 << 25 // since the others may turn out unlike the first
	size := len(first.Items[0].Data)
	var all []T
	if first.format == pictureFormat && n > 0 && size <= most/n {
		all, _ = limit.Make[T](n * size) // without it, each takes its own
	}
	return func(i int) []T {
		if all == nil {
			return nil
		}
		return all[i*size:][:size:size]
	}
}
