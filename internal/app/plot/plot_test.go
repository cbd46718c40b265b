package plot

import (
	"bytes"
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
)

var keep = flag.String("keep", "", "a folder to write the test figures to, for looking at")

func render(t *testing.T, format Format, f Figure) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := Write(&file, format, f); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func picture(t *testing.T, f Figure) image.Image {
	t.Helper()
	decoded, err := png.Decode(bytes.NewReader(render(t, PNG, f)))
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

// texts parses an SVG file, and returns its text and the names of its elements.
func texts(t *testing.T, file []byte) (lines, elements []string) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(file)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return lines, elements
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.CharData:
			lines = append(lines, string(token))
		case xml.StartElement:
			elements = append(elements, token.Name.Local)
		}
	}
}

func TestEveryFigureIsSmallWellFormedSVG(t *testing.T) {
	if testing.Short() {
		t.Skip("draws many figures")
	}
	for name, figure := range figures() {
		t.Run(name, func(t *testing.T) {
			file := render(t, SVG, figure)
			if _, elements := texts(t, file); !slices.Contains(elements, "text") || len(file) > 3<<20 {
				t.Errorf("%d bytes, elements %v", len(file), slices.Compact(elements))
			}
			for _, bad := range []string{`"NaN`, ",NaN", "+Inf,", "-Inf,", "image/jpg"} {
				if bytes.Contains(file, []byte(bad)) {
					t.Errorf("the file holds %q", bad)
				}
			}
			if *keep == "" {
				return
			}
			for _, format := range []Format{PNG, SVG} {
				path := filepath.Join(*keep, strings.ReplaceAll(name, " ", "-")+string(format))
				if err := os.WriteFile(path, render(t, format, figure), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `<b a="1">&$x^$`
	items := Items{Names: []string{markup, "a\x00b\nc\xff", "東京", strings.Repeat("long", 1000)}}
	file := render(t, SVG, Matrix{Title: markup, Values: mat.NewDense(4, 4, nil), Rows: items, Columns: items})
	lines, elements := texts(t, file)
	for _, want := range []string{markup, "a b c\uFFFD", "東京"} {
		if !slices.Contains(lines, want) {
			t.Errorf("no text %q", want)
		}
	}
	if slices.Contains(elements, "b") || bytes.Count(file, []byte("long")) > 20 {
		t.Error("markup became an element, or a long name was not cut")
	}
}

func TestPNGShowsLettersThatTheFontLacks(t *testing.T) {
	drawn := map[string]string{}
	for _, name := range []string{" ", "東", "京"} {
		file := string(render(t, PNG, Matrix{Title: name, Values: mat.NewDense(1, 1, nil)}))
		if other, ok := drawn[file]; ok {
			t.Errorf("%q looks like %q", name, other)
		}
		drawn[file] = name
	}
}

func TestNamesLoseOnlyWhatTheyShare(t *testing.T) {
	for names, want := range map[string]string{
		"a.npz[0] a.npz[12]": "0 12",
		"runs/a runs/b/c":    "a b/c",
		"s1/1 s2/1":          "s1/1 s2/1",
		"a[1].csv a[2].csv":  "a[1].csv a[2].csv",
	} {
		if got := strings.Join(shorten(strings.Fields(names)), " "); got != want {
			t.Errorf("%s became %s, want %s", names, got, want)
		}
	}
}

func TestLabelsOfAnEdgeDoNotTouch(t *testing.T) {
	marks := []mark{{cells(0, 1), "10"}, {cells(1, 1), "11"}, {cells(2, 1), "12"}}
	// Two digits are 8.9 points wide and 8 high.
	for _, c := range []struct {
		cell   float64
		kept   int
		turned bool
	}{{20, 3, false}, {9, 3, true}, {4.5, 2, true}} {
		if got := newTier(marks, c.cell, false); len(got.marks) != c.kept || got.turned != c.turned {
			t.Errorf("at %v points an item: %+v", c.cell, got)
		}
	}
}

func TestOverlappingMatchesHaveLanesOfTheirOwn(t *testing.T) {
	marks := []Mark{marked(Like(1), 10, 50), marked(Like(2), 40, 60), marked(Like(3), 45, 70), marked(Odd(1), 80, 90)}
	if got := lanesOf(marks, cells(0, 100)); !slices.Equal(got, []int{0, 1, 2, 0}) {
		t.Errorf("lanes %v", got)
	}
}

func TestSeriesShareAScaleUnlessItFlattensOne(t *testing.T) {
	own := []float64{0, 1}
	if near, far := commonScale(own, []float64{1, 2}), commonScale(own, []float64{0, 100}); near != (interval{0, 2}) || far != (interval{0, 1}) {
		t.Errorf("the scales are %v and %v", near, far)
	}
}

// brightness returns the mean of a picture's channels at a place in a panel,
// given as shares of its width and height.
func brightness(picture image.Image, b box, x, y float64) float64 {
	c := rgbOf(picture.At(int((b.left+x*b.width)*dpi/72), int((b.top+y*b.height)*dpi/72)))
	return (c[0] + c[1] + c[2]) / 3
}

func TestMatrixIsOrderedByGroup(t *testing.T) {
	// Rows 1 and 3 are group 9, which comes before 10; column 0 is far from them.
	m := Matrix{
		Values: mat.NewDense(4, 2, []float64{0, 0, 1, 0, 0, 0, 1, 0}),
		Rows:   Items{Groups: []string{"10", "9", "10", "9"}},
	}
	p, _ := m.layout()
	drawn := picture(t, m)
	for row := range 4 {
		for column := range 2 {
			light := brightness(drawn, p.panels[0].box, (float64(column)+0.5)/2, (float64(row)+0.5)/4) > 0.5
			if light != (row < 2 && column == 0) {
				t.Errorf("row %d, column %d: light is %v", row, column, light)
			}
		}
	}
}

func TestScoresLieAtTheCentresOfWindows(t *testing.T) {
	v := Side{Item: constant(0, 5, 4), Window: []int{3, 3}, Scores: grid.Grid[float64]{Shape: []int{3, 2}, Data: []float64{1, 2, 3, 4, 5, 6}}}
	f := v.centredScores()
	if f.at(1, 1) != 1 || f.at(3, 2) != 6 || finite(f.at(0, 1)) || finite(f.at(3, 3)) {
		t.Errorf("scores of 3x3 windows are placed as %v", f.values)
	}
	v.Item, v.Stride = constant(0, 9, 6), []int{3, 3}
	if f = v.centredScores(); f.at(1, 1) != 1 || f.at(2, 2) != 1 || f.at(4, 1) != 3 || f.at(7, 4) != 6 {
		t.Errorf("at a stride of 3 they are placed as %v", f.values)
	}
}

func TestSpectrumHasZeroInTheMiddle(t *testing.T) {
	impulse := constant(0, 5, 4)
	impulse.Data[0] = 1
	s := Spectra{Metrics: []Spectrum{{Weights: impulse, Filter: impulse}}}
	p, _ := s.layout()
	drawn, b := picture(t, s), p.panels[0].box
	if middle, corner := brightness(drawn, b, 2.5/4, 2.5/5), brightness(drawn, b, 0.1, 0.1); middle < 0.8 || corner > 0.3 {
		t.Errorf("brightness %v in the middle and %v in the corner", middle, corner)
	}
}

func TestThinningKeepsSpikesAndGaps(t *testing.T) {
	values := make([]float64, 100*finest)
	values[777], values[778] = 9, -4
	for i := range 1000 {
		values[50000+i] = math.NaN()
	}
	strokes := curve{values, 0, 1}.strokes()
	if len(strokes) != 2 || len(strokes[0])+len(strokes[1]) > 2*finest {
		t.Fatalf("%d strokes, the first of %d points", len(strokes), len(strokes[0]))
	}
	if !slices.Contains(strokes[0], point{777, 9}) || !slices.Contains(strokes[0], point{778, -4}) {
		t.Error("a spike was lost")
	}
}

func TestTicks(t *testing.T) {
	for want, s := range map[string]interval{
		"0 0.2 0.4 0.6 0.8 1":            {0, 1},
		"−500 0 500 1000":                {-600, 1400},
		"1000000000 1000000001":          {1e9 - 0.9, 1e9 + 1.9},
		"0 1e−08 2e−08 3e−08":            {0, 3.5e-8},
		"0 1e+06 2e+06 3e+06 4e+06":      {0, 4.5e6},
		"−0.15 −0.1 −0.05 0 0.05":        {-0.16, 0.06},
		"−2e+300 0 2e+300 4e+300 6e+300": {-3e300, 6.5e300},
	} {
		var labels []string
		for _, tick := range (roundTicks{most: 5}).Ticks(s.low, s.high) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("ticks on %v are %s, want %s", s, got, want)
		}
	}
}

func TestBadFigures(t *testing.T) {
	series := Side{Item: constant(0, 5)}
	for want, figure := range map[string]Figure{
		"no values":      Matrix{},
		"1 names":        Matrix{Values: mat.NewDense(2, 2, nil), Rows: Items{Names: []string{"a"}}},
		"no axes":        Explanation{Sides: []Side{series, {}}},
		"1 items":        Explanation{Sides: []Side{series}, Path: [][2]int{{}}},
		"0 excerpts":     Ranking{Scores: []float64{1}, CloseUps: []CloseUp{{}}},
		"number of axes": Explanation{Sides: []Side{series, {Item: constant(0, 2, 2)}}},
		"do not fit":     Explanation{Sides: []Side{series, series}, Difference: constant(0, 6)},
		"the mark":       Explanation{Sides: []Side{{Item: series.Item, Marks: []Mark{{}}}}},
		"no spectrum":    Spectra{},
		"do not go with": Spectra{Metrics: []Spectrum{{Weights: constant(0, 2), Filter: constant(0, 3)}}},
	} {
		if err := Write(io.Discard, SVG, figure); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	if format, err := FormatOf("A.PNG"); format != PNG || err != nil {
		t.Errorf("A.PNG is %q, %v", format, err)
	}
	if _, err := FormatOf("a.pdf"); err == nil {
		t.Error("a.pdf was accepted")
	}
}

func TestFilterIsCutToItsSupport(t *testing.T) {
	// A Gaussian of width 1 has 1.1% at an offset of 3, and 0.03% at 4.
	f := field{9, 60, bell(1, 9, 60).Data}
	rows, columns := f.support()
	if cut := f.centred(rows, columns); rows != 9 || columns != 13 || cut.at(4, 6) != 1 || cut.at(3, 6) != math.Exp(-0.5) {
		t.Errorf("the filter is cut to %dx%d: %v", rows, columns, cut.values)
	}
}

func TestAMissingValueDoesNotLookLikeZero(t *testing.T) {
	for _, shape := range [][]int{{40}, {1, 40}} {
		item := constant(0, shape...)
		scores := synthetic(shape, 1, func(at []float64, _ int) float64 { return []float64{0, math.NaN(), 0, 1}[int(at[len(at)-1])/10] })
		e := Explanation{Sides: []Side{{Item: item, Scores: scores}}}
		p, _ := e.layout()
		drawn, b := picture(t, e), p.panels[1].box
		if zero, missing := brightness(drawn, b, 0.125, 0.4), brightness(drawn, b, 0.375, 0.4); math.Abs(zero-missing) < 0.05 {
			t.Errorf("%v: 0 has the brightness %v, and a missing value %v", shape, zero, missing)
		}
		if lines, _ := texts(t, render(t, SVG, e)); !slices.Contains(lines, "no value") {
			t.Errorf("%v: the colour is not explained", shape)
		}
	}
}

func TestRoundTimesStandAtTheirSteps(t *testing.T) {
	const start, hour, day = 1422316800, 3600, 86400 // 2015-01-27
	for want, c := range map[string]struct {
		step  float64
		dated bool
	}{
		"0:Jan 27 00:00 24:Jan 27 06:00 48:Jan 27 12:00 72:Jan 27 18:00 96:Jan 28 00:00": {hour / 4, true},
		"5:2015-02 33:2015-03 64:2015-04 94:2015-05":                                     {day, true},
		"0:1422316800 20:1422316810 40:1422316820 60:1422316830 80:1422316840":           {0.5, false},
	} {
		times := Times{Name: "when", Dated: c.dated}
		for i := range 100 {
			times.Values = append(times.Values, start+c.step*float64(i))
		}
		p := newPage("").panel(box{}, cells(0, 100), interval{0, 1})
		times.label(p)
		var got []string
		for _, tick := range p.X.Tick.Marker.Ticks(0, 99) {
			got = append(got, fmt.Sprint(tick.Value, ":", tick.Label))
		}
		if strings.Join(got, " ") != want || p.X.Label.Text != "when" {
			t.Errorf("the axis %q has %v, want %s", p.X.Label.Text, got, want)
		}
	}
}

func TestBadgesGoOnPastZ(t *testing.T) {
	if got := fmt.Sprint(Odd(1), Odd(26), Odd(27), Like(0), Like(12)); got != "A Z AA 0 12" {
		t.Error(got)
	}
}
