package gallery

import (
	"archive/zip"
	"bytes"
	"errors"
	"flag"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/npy"
	"github.com/simdist/simdist/kdiff"
)

// sample holds waves(0, 9, true) under MMD and ridge. It is never written again.
const sample = "testdata/format1.gallery"

var writeSample = flag.String("sample", "", "write a sample of the current format to this file")

func encoded(t testing.TB, g *Gallery[float64]) []byte {
	var data bytes.Buffer
	check(t, g.Write(t.Context(), &data))
	return data.Bytes()
}

func open(t testing.TB, data []byte) (*Gallery[float64], error) {
	path := filepath.Join(t.TempDir(), "some.file")
	check(t, os.WriteFile(path, data, 0o666))
	return Open[float64](t.Context(), path, Options{})
}

func decoded(data []byte) (contents[float64], error) {
	archive, err := npy.OpenArchive(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return contents[float64]{}, err
	}
	return read[float64](archive, int64(len(data)))
}

// edited returns the sample with one member changed, and right checksums.
func edited(name string, edit func([]byte) []byte) []byte {
	old := must(zip.OpenReader(sample))
	defer old.Close() //nolint:errcheck // only read
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, f := range old.File {
		content := must(fs.ReadFile(old, f.Name))
		if f.Name == name {
			content = edit(content)
		}
		must(must(archive.CreateHeader(&zip.FileHeader{Name: f.Name})).Write(content))
	}
	return must(&data, archive.Close()).Bytes()
}

func replacing(old, with string) func([]byte) []byte {
	return func(content []byte) []byte { return bytes.Replace(content, []byte(old), []byte(with), 1) }
}

func TestTheSampleOfFormat1OpensWhole(t *testing.T) {
	entries := waves(0, 9, true)
	if *writeSample != "" {
		check(t, filled(t, mmd, Options{Classifier: "ridge"}, entries...).Save(t.Context(), *writeSample))
	}
	for _, data := range [][]byte{must(os.ReadFile(sample)), edited(manifestName, replacing(`"sums":1`, `"sums":9`))} {
		g := must(open(t, data))
		if !reflect.DeepEqual(g.Entries(), entries) || g.current.Load().learned.ridge == nil {
			t.Fatalf("it holds %v, or no classifier", g.Entries())
		}
		query := grid.Series([]float64{0, 1, 0.3, 2, 1, 0.7, 0.1, 1.1})
		d := must(kdiff.NewMMD[float64](kdiff.Options{Window: []int{4}, Bandwidth: 1.5}))
		sameMatches(t, must(g.Nearest(t.Context(), query, 9)), ranked(d, entries, query))
		sameScores(t, g, entries)
	}
}

func TestOpeningUsesTheSavedSums(t *testing.T) {
	c := must(decoded(must(os.ReadFile(sample))))
	for _, sums := range c.sums {
		for i := range sums {
			sums[i] *= 2
		}
	}
	var data bytes.Buffer
	check(t, c.write(&data))
	query := c.entries[0].Item
	query.Data = slices.Clone(query.Data)
	query.Data[0] += 1e-3
	if m := must(must(open(t, data.Bytes())).Nearest(t.Context(), query, 1)); m[0].Distance < 0.1 {
		t.Errorf("with false sums a near copy is at %v, so they were computed again", m[0].Distance)
	}
}

func TestAFileGivesBackWhatWasSaved(t *testing.T) {
	picture := entry{grid.Grid[float64]{Shape: []int{2, 1}, Channels: 3, Data: []float64{1, 2, 3, 4, 5, 1e-310}, FullScale: 255}, "é\"\n", ""}
	for _, entries := range [][]entry{nil, {picture, picture}, waves(0, 3, false)} {
		data := encoded(t, filled(t, euclidean, Options{Neighbors: 3}, entries...))
		g := must(open(t, data))
		if !reflect.DeepEqual(g.Entries(), entries) || g.Options().Neighbors != 3 || !bytes.Equal(encoded(t, g), data) {
			t.Errorf("%v came back as %v, with %+v", entries, g.Entries(), g.Options())
		}
	}
	if _, err := Open[float32](t.Context(), sample, Options{}); !errors.Is(err, ErrPrecision) {
		t.Errorf("opening float64 as float32 gave %v", err)
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	whole := must(os.ReadFile(sample))
	shapes := func(length int64) func([]byte) []byte {
		return func([]byte) []byte {
			var data bytes.Buffer
			lengths := []int64{length, 1, 25, 1, 26, 1, 27, 1, 28, 1, 24, 1, 25, 1, 26, 1, 27, 1}
			return must(&data, npy.WriteIntegers(&data, []int{9, 2}, lengths)).Bytes()
		}
	}
	for _, c := range []struct {
		data []byte
		want string
	}{
		{whole[:len(whole)/2], "cut short"},
		{nil, "cut short"},
		{bytes.Replace(whole, []byte("wave 3"), []byte("wave 4"), 1), "checksum"},
		{edited(manifestName, replacing(`"format":1`, `"format":2,"names":7`)), "format 2"},
		{edited(manifestName, replacing(`"wave 3",`, "")), "not of the same items"},
		{edited(manifestName, replacing(`"labels":["a"`, `"labels":["z"`)), "ridge classifier"},
		{edited(modelName, replacing("mmd", "mnd")), modelName},
		{edited("shapes.npy", shapes(math.MaxInt64)), "values is shorter"},
		{edited("shapes.npy", shapes(23)), "values is longer"},
		{edited("values.npy", replacing("(232,), }      ", "(999999232,), }")), "values"},
	} {
		if _, err := open(t, c.data); err == nil || !strings.Contains(err.Error(), "some.file") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestNoChangedByteIsMisread(t *testing.T) {
	data := must(os.ReadFile(sample))
	want := must(decoded(data))
	for i := 0; i < len(data); i += 3 {
		data[i] ^= 1 << (i % 8)
		if got, err := decoded(data); err == nil && !reflect.DeepEqual(got, want) {
			t.Errorf("a change of byte %d was not noticed", i)
		}
		data[i] ^= 1 << (i % 8)
	}
}

// FuzzOpen changes one member at a time, since the checksums stop most other changes.
func FuzzOpen(f *testing.F) {
	archive := must(zip.OpenReader(sample))
	defer archive.Close() //nolint:errcheck // only read
	for _, member := range archive.File {
		f.Add(member.Name, must(fs.ReadFile(archive, member.Name)))
	}
	f.Add("", must(os.ReadFile(sample)))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if content := data; name != "" {
			data = edited(name, func([]byte) []byte { return content })
		}
		g, err := open(t, data)
		if err != nil || g.Len() == 0 {
			return
		}
		query := wave(0, 24).Item
		if found, err := g.Nearest(t.Context(), query, g.Len()); err == nil && len(found) != g.Len() {
			t.Errorf("%d of %d items were found", len(found), g.Len())
		}
		_, _ = g.Classify(t.Context(), query) // It may refuse, but not panic.
		check(t, g.Write(t.Context(), io.Discard))
	})
}
