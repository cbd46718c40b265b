package dataset

import (
	"fmt"
	"slices"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/par"
)

const colors = 3

func readPicture[T grid.Float](s *Set[T], room []T) error {
	data, err := readAll(s.Path)
	if err != nil {
		return err
	}
	p, err := picture.Decode(data, room)
	if err != nil {
		return err
	}
	s.Items, s.Bits = []grid.Grid[T]{p.Grid}, p.Bits
	if p.Bits == 8 && p.NumChannels() == 1 {
		s.pixels = len(p.Data)
	}
	if p.Transparent {
		s.transparent = s.Files
	}
	return nil
}

// rooms returns memory for n more pictures like the first, in one piece because
// page faults take longer than decoding. Pictures that will be resized need it
// only for a moment, so each worker uses the same again.
func (r *reader[T]) rooms(first Set[T], n int) func(worker, i int) []T {
	const most = 1 << 25 // since the others may turn out unlike the first
	size, reused := first.pixels, len(r.Resize) > 0
	if reused {
		n = par.Workers(r.Threads, n)
	}
	var all []T
	if n > 0 && size <= most/n {
		all, _ = limit.Make[T](n * size)
	}
	return func(worker, i int) []T {
		if all == nil {
			return nil
		}
		if reused {
			i = worker
		}
		return all[i*size:][:size:size]
	}
}

// sameDepth refuses pictures whose values differ 257-fold for the same shade.
func sameDepth[T grid.Float](sets []Set[T]) error {
	shallow := slices.IndexFunc(sets, func(s Set[T]) bool { return s.Bits == 8 })
	deep := slices.IndexFunc(sets, func(s Set[T]) bool { return s.Bits == 16 })
	if shallow < 0 || deep < 0 {
		return nil
	}
	return fmt.Errorf("%s has 8 bits and %s has 16, so their values are not on one scale: save them at the same depth",
		sets[shallow].Where(0), sets[deep].Where(0))
}

// reconcile makes the pictures of several sets comparable.
func reconcile[T grid.Float](sets []Set[T]) error {
	if err := sameDepth(sets); err != nil {
		return err
	}
	isColor := func(item grid.Grid[T]) bool { return len(item.Shape) == 2 && item.Channels == colors }
	if !slices.ContainsFunc(sets, func(s Set[T]) bool { return slices.ContainsFunc(s.Items, isColor) }) {
		return nil
	}
	for k := range sets {
		var gray []string
		for i, item := range sets[k].Items {
			if sets[k].Bits > 0 && item.NumChannels() == 1 {
				sets[k].Items[i], gray = repeatChannel(item), append(gray, sets[k].Where(i))
			}
		}
		if gray != nil {
			sets[k].Notes = append(sets[k].Notes, andOthers(gray)+": grey is repeated in three channels to meet colour; use --gray to compare all in grey")
		}
	}
	return nil
}

func repeatChannel[T grid.Float](gray grid.Grid[T]) grid.Grid[T] {
	color := grid.New[T](gray.Shape, colors)
	for i := range color.Data {
		color.Data[i] = gray.Data[i/colors]
	}
	return color
}
