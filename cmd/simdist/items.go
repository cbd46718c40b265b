package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/atomicfile"
)

func isFolder(path string) bool { return extension(path) == "" }

// parseItemsPath takes a path that writeItems can write.
func parseItemsPath(path string) (string, error) {
	if e := extension(path); e != ".npy" && e != ".npz" && !dataset.IsPicture(path) && !isFolder(path) {
		return "", errors.New("the name must end in .npy, .npz, a picture's extension such as .png, or / for a folder of pictures")
	}
	return app.ParsePath(path)
}

// writeItems writes a set, or its only item, in the form that the path names.
func writeItems[T grid.Float](ctx context.Context, a *program, path string, set dataset.Set[T], asSet bool) error {
	first := set.Items[0]
	if isFolder(path) || dataset.IsPicture(path) {
		return writePictures(ctx, a, path, set)
	}
	if i := slices.IndexFunc(set.Items, func(item grid.Grid[T]) bool { return !item.SameShape(first) }); i >= 0 {
		return fmt.Errorf("%s is %s and %s is %s, but an array holds items of one shape: use --resize",
			set.Where(0), first.Describe(), set.Where(i), set.Items[i].Describe())
	}
	err := a.session.Write(ctx, path, func(w io.Writer) error {
		switch {
		case extension(path) == ".npz":
			return dataset.WriteNPZ(w, set.Items, set.Labels)
		case asSet:
			return dataset.WriteNPYSet(w, set.Items)
		}
		return dataset.WriteNPY(w, first)
	})
	if err != nil {
		return err
	}
	if first.Channels > 1 {
		a.session.Note("the last axis of %s holds the %d channels: read it back with --channels last", path, first.Channels)
	}
	if set.Labels != nil && extension(path) == ".npy" {
		a.session.Note("an .npy cannot hold the labels: write an .npz to keep them")
	}
	return nil
}

func writePictures[T grid.Float](ctx context.Context, a *program, path string, set dataset.Set[T]) error {
	for i, item := range set.Items {
		if channels := item.NumChannels(); len(item.Shape) != 2 || channels != 1 && channels != 3 {
			return fmt.Errorf("%s gives %s, but a picture has two axes and 1 or 3 channels: write an .npy or .npz", set.Where(i), item.Describe())
		}
	}
	if !isFolder(path) && len(set.Items) > 1 {
		return fmt.Errorf("%s has %d items, and %s can hold one: name a folder, as in -o %s/, or an .npz",
			set.Path, len(set.Items), path, strings.TrimSuffix(path, filepath.Ext(path)))
	}
	bits := max(set.Bits, 8)
	fitLevels(a.session.Console, set, bits)
	if !isFolder(path) {
		return a.session.Write(ctx, path, func(w io.Writer) error { return dataset.WritePicture(w, extension(path), set.Items[0], bits) })
	}
	step := a.session.Counter("writing", len(set.Items))
	fill := func(dir string) error {
		for i, name := range pictureNames(set) {
			file := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
				return err
			}
			err := atomicfile.Write(ctx, file, func(w io.Writer) error { return dataset.WritePicture(w, ".png", set.Items[i], bits) })
			if err != nil {
				return err
			}
			step()
		}
		return nil
	}
	return a.session.Finish(func() error { return atomicfile.WriteDir(path, fill) })
}

// fitLevels leaves values alone that came from pictures and still fit them.
// Others are all stretched alike, in place, so that their distances keep their
// proportions.
func fitLevels[T grid.Float](c *app.Console, set dataset.Set[T], bits int) {
	white, low, high := float64(int(1)<<bits-1), math.Inf(1), math.Inf(-1)
	for _, item := range set.Items {
		low, high = min(low, float64(slices.Min(item.Data))), max(high, float64(slices.Max(item.Data)))
	}
	// Other input has no scale of its own, but values in [0, 1] would come out black.
	if fits := low >= -0.5 && high <= white+0.5; low == high || fits && (set.Bits > 0 || high-low > white/8) {
		c.Note("a picture rounds the values to whole numbers: an .npy or .npz keeps them")
		return
	}
	for _, item := range set.Items {
		for i, v := range item.Data {
			item.Data[i] = T((float64(v)/2 - low/2) / (high/2 - low/2) * white)
		}
	}
	c.Note("the values run from %.4g to %.4g, and are stretched to a picture's 0 to %.0f: an .npy or .npz keeps them", low, high, white)
}

// pictureNames returns a distinct path for each item, which reads back as the
// same set: the file's own name or else the item's number, under its label.
func pictureNames[T grid.Float](set dataset.Set[T]) []string {
	names, taken := make([]string, len(set.Items)), make(map[string]bool)
	for i := range names {
		stem := strconv.Itoa(i)
		if len(set.Files) == len(set.Items) {
			stem = strings.TrimSuffix(filepath.Base(set.Files[i]), filepath.Ext(set.Files[i]))
		}
		if set.Labels != nil {
			stem = filepath.Join(folderName(set.Labels[i]), stem)
		}
		for taken[strings.ToLower(stem)] {
			stem += "_" + strconv.Itoa(i)
		}
		names[i], taken[strings.ToLower(stem)] = stem+".png", true
	}
	return names
}

// folderName escapes whatever in a label could leave the output, hide the
// folder, or be refused by a file system.
func folderName(label string) string {
	var name strings.Builder
	for i, r := range label {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) || i == 0 && r == '.' {
			fmt.Fprintf(&name, "%%%02X", r)
		} else {
			name.WriteRune(r)
		}
	}
	return name.String()
}
