package main

import (
	"strings"
	"testing"
)

func TestAGalleryAnswersAsItsSetDoes(t *testing.T) {
	fixtures(t)
	for _, flags := range []string{"--sigma 2 --resize 4x3 --scale", "--metric tdml --float32", "--metric mkmmd"} {
		succeed(t, "gallery stripes -o g.gallery "+flags)
		for _, rest := range []string{"unseen -k 3", "unseen/down/0.png", "-k 2", "unseen --within 1e9"} {
			got, want := decode[nearestResult](t, "nearest g.gallery "+rest), decode[nearestResult](t, "nearest stripes "+rest+" "+flags)
			equal(t, flags+" "+rest, got.Names, want.Names)
			near(t, "the first distance", got.Distances[0][0], want.Distances[0][0], 1e-6)
		}
		for _, rest := range []string{"", "-k 3", "--classifier ridge"} {
			got, want := decode[classifyResult](t, "classify g.gallery unseen "+rest), decode[classifyResult](t, "classify stripes unseen "+rest+" "+flags)
			equal(t, flags+" "+rest, []any{got.Classifier, got.Predictions, got.Precision}, []any{want.Classifier, want.Predictions, want.Precision})
			near(t, "the first score", got.Scores[0][0], want.Scores[0][0], 1e-6)
		}
	}
}

func TestAGalleryGrows(t *testing.T) {
	fixtures(t)
	succeed(t, "gallery train.csv --metric ed -o g.gallery")
	r := decode[galleryResult](t, "gallery test.csv --add g.gallery")
	equal(t, "the items", []int{r.Items, r.Added}, []int{8, 3})
	equal(t, "the nearest", decode[nearestResult](t, "nearest g.gallery bare.csv").Names, [][]string{{"test.csv[0]"}, {"test.csv[1]"}})
	save(t, "one.csv", "6\n11\n")
	equal(t, "the nearest to one series", decode[nearestResult](t, "nearest g.gallery one.csv").Indices, [][]int{{4}})
}

func TestGalleryRefusals(t *testing.T) {
	fixtures(t)
	succeed(t, "gallery train.csv --metric dtw -o g.gallery")
	succeed(t, "gallery bare.csv -o bare.gallery")
	before := load(t, "g.gallery")
	save(t, "cut.gallery", before[:len(before)/2])
	for _, c := range []struct {
		line     string
		status   int
		patterns string
	}{
		{"gallery train.csv", 2, "--output --add"},
		{"gallery train.csv --add g.gallery --sigma 2", 2, `g\.gallery --sigma`},
		{"gallery train.csv --add g.gallery -k 2", 2, "-k --add"},
		{"nearest g.gallery test.csv --metric ed", 2, "--metric"},
		{"classify g.gallery test.csv --classifier ridge", 2, "ridge dtw"},
		{"gallery bare.csv --add g.gallery", 1, `bare\.csv labels`},
		{"gallery stripes --add g.gallery", 1, `0\.png`},
		{"gallery train.csv --add none.gallery", 1, `none\.gallery`},
		{"classify bare.gallery test.csv", 1, `bare\.gallery label`},
		{"nearest cut.gallery test.csv", 1, `cut\.gallery damaged`},
		{"matrix g.gallery -o d.npy", 1, `g\.gallery nearest`},
	} {
		got := try(t, c.line)
		equal(t, "the status of "+c.line, got.status, c.status)
		_, message, _ := strings.Cut(got.stderr, "simdist: ")
		mention(t, message, strings.Fields(c.patterns)...)
	}
	equal(t, "the gallery", load(t, "g.gallery"), before)
}

func TestAGalleryTakesATableOfChannelsAsOneQuery(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "set/low/a.csv", "x,y\n0,0\n0,0\n0,0\n")
	save(t, "set/high/b.csv", "x,y\n9,9\n9,9\n9,9\n")
	save(t, "query.csv", "x,y\n3,0\n0,4\n0,0\n")
	succeed(t, "gallery set --metric ed -o g.gallery")
	equal(t, "the distances", decode[nearestResult](t, "nearest g.gallery query.csv").Distances, [][]float64{{5}})
	equal(t, "the classes", decode[classifyResult](t, "classify g.gallery query.csv").Predictions, []string{"low"})
	succeed(t, "gallery set --metric ed --gray --resize 12 -o gray.gallery") // four each of 1.5, 2 and 0
	equal(t, "the distances in grey", decode[nearestResult](t, "nearest gray.gallery query.csv").Distances, [][]float64{{5}})
}

func TestAGalleryIsKnownByItsNameOrItsStart(t *testing.T) {
	recordings(t, map[string]string{"folder.gallery/1.csv": "1\n2\n", "folder.gallery/2.csv": "3\n4\n"})
	succeed(t, "gallery set -o saved.bin")
	save(t, "cut.bin", load(t, "saved.bin")[:60])
	mention(t, succeed(t, "nearest saved.bin").stderr, "a gallery of 3 items")
	mention(t, try(t, "nearest cut.bin").stderr, "damaged")
	mention(t, succeed(t, "nearest folder.gallery").stderr, "2 series")
}
