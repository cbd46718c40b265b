package dataset

import (
	"fmt"
	"slices"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/grid"
)

const colors = 3

func readPicture[T grid.Float](s *Set[T]) error {
	data, err := readAll(s.Path)
	if err != nil {
		return err
	}
	p, err := picture.Decode[T](data)
	if err != nil {
		return err
	}
	s.Items, s.Bits = []grid.Grid[T]{p.Grid}, p.Bits
	if p.Transparent {
		s.transparent = s.Files
	}
	return nil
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
