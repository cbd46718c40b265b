package dataset_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/simdist/simdist/dataset"
)

// media returns the files that testdata/write_media.py made and that match a pattern.
func media(t *testing.T, pattern string, want int) []string {
	t.Helper()
	return glob(t, filepath.Join("..", "media", pattern), want)
}

func TestPicturesAsTheyAreWritten(t *testing.T) {
	for _, c := range []struct {
		pattern string
		files   int
		shape   string
		want    []float64
	}{
		{"grey*", 17, "5x7", ramp(35, 37, 256, same)},
		{"colour*", 3, "5x7 with 3 channels", ramp(105, 37, 256, same)},
		{"signed*", 7, "5x7", ramp(35, 37, 256, func(v float64) float64 { return v - 128 })},
		{"bits*", 3, "5x7", ramp(35, 37, 256, func(v float64) float64 { return 255 * math.Floor(v/128) })},
		{"stack.tif", 1, "2x5x7", ramp(70, 4099, 65536, same)},
		{"sound*", 4, "6 with 2 channels", ramp(12, 37, 256, func(v float64) float64 { return v/128 - 1 })},
	} {
		for _, path := range media(t, c.pattern, c.files) {
			expect(t, path, c.shape, c.want)
		}
	}
}

// libjpeg interpolates subsampled colour, and image/jpeg repeats it.
func TestJPEGIsWithinAFewLevelsOfLibjpeg(t *testing.T) {
	for _, reference := range media(t, "lossy*.png", 4) {
		path := reference[:len(reference)-len(".png")]
		got, want := readItem(t, path), readItem(t, reference)
		if !got.SameShape(want) || !slices.EqualFunc(got.Data, want.Data, func(a, b float64) bool { return math.Abs(a-b) <= 8 }) {
			t.Errorf("%s, of %s, is not what libjpeg gives, of %s", path, got.Describe(), want.Describe())
		}
	}
}

func TestATurnedPictureIsResizedUpright(t *testing.T) {
	o := options{Resize: []int{1, 7}}
	want := read(t, o, dataset.AsItem, media(t, "grey.pam", 1)[0])[0].Items[0]
	for _, path := range media(t, "grey_turned*", 7) {
		got := read(t, o, dataset.AsItem, path)[0].Items[0]
		if !got.SameShape(want) || !slices.EqualFunc(got.Data, want.Data, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
			t.Errorf("%s: %v, want %v", path, got.Data, want.Data)
		}
	}
}

func TestUnlikeScalesAreRefusedTogether(t *testing.T) {
	dir := t.TempDir()
	_, err := try(t, options{}, dataset.AsItem, save(t, dir, "a.pgm", "P2 1 1 15 7"), save(t, dir, "b.pgm", "P2 1 1 255 7"))
	refused(t, err, "a.pgm", "b.pgm", "15")
	_, err = try(t, options{}, dataset.AsItem, media(t, "sound_f4.wav", 1)[0], media(t, "faster.wav", 1)[0])
	refused(t, err, "8000 Hz", "16000")
}

func TestAPredictorUnderPackBitsIsRefused(t *testing.T) {
	data, err := os.ReadFile(media(t, "grey_packbits.tif", 1)[0])
	if err != nil {
		t.Fatal(err)
	}
	const planarTag, predictorTag, entry = 284, 317, 12
	order := binary.LittleEndian
	at := int(order.Uint32(data[4:])) + 2
	for order.Uint16(data[at:]) != planarTag {
		at += entry
	}
	order.PutUint16(data[at:], predictorTag)
	order.PutUint16(data[at+8:], 2)
	_, err = try(t, options{}, dataset.AsItem, save(t, t.TempDir(), "stale.tif", data))
	refused(t, err, "stale.tif", "predictor")
}

func TestAStackUnderOneDirectoryIsRefused(t *testing.T) {
	for _, description := range []string{`{"shape": [3, 2, 2], "truncated": true}`, "ImageJ=1.54f\nimages=3\n"} {
		const entries, pixels, text = 5, 8 + 2 + 5*12 + 4, 8 + 2 + 5*12 + 4 + 3*2*2
		file := []byte{'I', 'I', 42, 0, 8, 0, 0, 0, entries, 0}
		// Each entry is a tag with its type in the high half, a count and a value.
		for _, word := range []int{256 | 4<<16, 1, 2, 257 | 4<<16, 1, 2, 258 | 4<<16, 1, 8, 270 | 2<<16, len(description), text, 273 | 4<<16, 1, pixels, 0} {
			file = binary.LittleEndian.AppendUint32(file, uint32(word))
		}
		_, err := try(t, options{}, dataset.AsItem, save(t, t.TempDir(), "cells.tif", slices.Concat(file, make([]byte, text-pixels), []byte(description))))
		refused(t, err, "cells.tif", "stack")
	}
}

func TestArraysByName(t *testing.T) {
	path := media(t, "several.npz", 1)[0]
	sets := read(t, options{}, dataset.AsSet, path+":x_train", path+":x_test")
	if got := show(sets[0]) + "; " + show(sets[1]); got != "a: 0 1 2 | b: 3 4 5; 7 8" {
		t.Errorf("got %s", got)
	}
	_, err := try(t, options{}, dataset.AsSet, path)
	refused(t, err, "x_train", "several.npz:")
}

func TestNPYHeadersOfOtherWriters(t *testing.T) {
	for _, header := range []string{
		`{"shape":(2,),"descr":"|u1","fortran_order":False}`,
		"{ 'fortran_order' : False , 'shape' : ( 2L , ) , 'descr' : '<u1' , }",
	} {
		file := slices.Concat([]byte("\x93NUMPY\x01\x00"), []byte{byte(len(header) + 1), 0}, []byte(header+"\n\x05\x07"))
		expect(t, save(t, t.TempDir(), "a.npy", file), "2", []float64{5, 7})
	}
}

func TestForeignFormatsAreRefusedByName(t *testing.T) {
	for name, c := range map[string]struct{ content, format string }{
		"a.arff": {"1,2\n", "ARFF"}, "a.txt": {"% UCR\n@relation x\n@data\n1,2\n", "ARFF"}, "a.tsf": {"@relation x\n", "TSF"},
		"a.xlsx": {"PK\x03\x04", "xlsx"}, "a.csv": {"\x1f\x8b\x08", "gzip"}, "a.dat": {"\x89HDF\r\n", "HDF5"},
		"a.parquet": {"PAR1", "Parquet"}, "a.nc": {"CDF\x01", "netCDF"}, "a.mat": {"MATLAB 5.0", "MAT"}, "a.heic": {"", "HEIC"},
	} {
		_, err := try(t, options{}, dataset.AsSet, save(t, t.TempDir(), name, c.content))
		refused(t, err, name, c.format)
	}
}

func TestSkipBad(t *testing.T) {
	folder := tree(t, map[string]string{"a/1.pgm": "P2 1 1 255 7", "a/2.pgm": "P2 1", "b/3.pgm": "P2 1 1 255 9"})
	_, err := try(t, options{}, dataset.AsSet, folder)
	refused(t, err, "2.pgm", "--skip-bad")
	s := read(t, options{SkipBad: true}, dataset.AsSet, folder)[0]
	if show(s) != "a: 7 | b: 9" || len(s.Skipped) != 1 || len(s.Opened) != 3 {
		t.Errorf("got %s, with %v skipped of %q", show(s), s.Skipped, s.Opened)
	}
	mentions(t, notes(s), "2.pgm")
}
