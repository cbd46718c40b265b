package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/dataset/internal/wav"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

const colors = 3

// readPicture may put the values in room.
func (r *reader[T]) readPicture(s *Set[T], data []byte, room []T) error {
	p, err := picture.Open(data)
	if err != nil {
		return err
	}
	var form picture.Form
	if r.Missing == nil { // marks must be found before any mean is taken
		form = picture.Form{Size: r.Resize, Gray: r.Gray}
	}
	item, err := picture.Read(p, form, room)
	if err != nil {
		return err
	}
	s.Items, s.decoding = []grid.Grid[T]{item}, p.DecodingBytes()
	switch {
	case item.FullScale > math.MaxUint16:
	case item.FullScale > math.MaxUint8:
		s.Bits = 16
	case item.FullScale > 0:
		s.Bits = 8
	}
	if p.Transparent {
		s.transparent = s.Files
	}
	for _, note := range p.Notes {
		s.notef("%s", note)
	}
	if p.NoData != "" && r.Missing == nil {
		s.notef("its values are taken as stored, though it says that %s stands for none; use --missing=%[1]s to leave those out", p.NoData)
	}
	return nil
}

func readSound[T grid.Float](s *Set[T], data []byte) error {
	item, rate, err := wav.Decode[T](data)
	s.Items, s.rate = []grid.Grid[T]{item}, rate
	return err
}

// sameScales refuses pictures in which one shade has two values, and sounds in
// which one step has two lengths.
func sameScales[T grid.Float](sets []Set[T]) error {
	var scale float64
	var sound int
	var place string
	for k, s := range sets {
		if sets[sound].rate == 0 {
			sound = k
		}
		if first := sets[sound]; s.rate != 0 && s.rate != first.rate {
			return fmt.Errorf("%s has a sample rate of %d Hz and %s of %d: resample them to one rate", first.Where(0), first.rate, s.Where(0), s.rate)
		}
		for i := 0; i < len(s.Items) && s.format == pictureFormat; i++ {
			switch white := s.Items[i].FullScale; {
			case scale == 0:
				scale, place = white, s.Where(i)
			case white != 0 && white != scale:
				return fmt.Errorf("%s has %s and %s has %s, so their values are not on one scale: save them at the same depth",
					place, describeScale(scale), s.Where(i), describeScale(white))
			}
		}
	}
	return nil
}

func describeScale(white float64) string {
	if white == math.MaxUint8 || white == math.MaxUint16 {
		return fmt.Sprintf("%.0f bits (a full scale of %.0f)", math.Log2(white+1), white)
	}
	return fmt.Sprintf("a full scale (maxval) of %.0f", white)
}

// meetColor repeats grey pictures in three channels, if others have colour.
func meetColor[T grid.Float](sets []Set[T]) error {
	hasColor := func(s Set[T]) bool {
		return slices.ContainsFunc(s.Items, func(item grid.Grid[T]) bool {
			return item.Channels == colors && (s.format == pictureFormat || len(item.Shape) == 2)
		})
	}
	if !slices.ContainsFunc(sets, hasColor) {
		return nil
	}
	for k, s := range sets {
		var gray []string
		var repeated []*grid.Grid[T]
		total := 0
		for i, item := range s.Items {
			if s.format == pictureFormat && item.NumChannels() == 1 {
				gray, repeated, total = append(gray, s.Where(i)), append(repeated, &s.Items[i]), total+colors*len(item.Data)
			}
		}
		if gray == nil {
			continue
		}
		room, err := limit.Make[T](total)
		if err != nil {
			return fmt.Errorf("%s: grey must be repeated to meet colour, which is %w: use --gray", s.Path, err)
		}
		for _, item := range repeated {
			n := colors * len(item.Data)
			for i := range n {
				room[i] = item.Data[i/colors]
			}
			item.Channels, item.Data, room = colors, room[:n:n], room[n:]
		}
		sets[k].Notes = append(sets[k].Notes, andOthers(gray)+": grey is repeated in three channels to meet colour; use --gray to compare all in grey")
	}
	return nil
}
