package cell

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/simdist/simdist/internal/base/testkit"
)

// agree fails unless Number gives the bits that strconv does, with either mark.
func agree(t *testing.T, s string) {
	t.Helper()
	want, err := strconv.ParseFloat(s, 64)
	if err != nil || strings.Trim(s, "+-.0123456789eE") != "" || strings.ContainsAny(s, "_xX") {
		return
	}
	for mark, text := range map[byte]string{0: s, '.': s, ',': strings.ReplaceAll(s, ".", ",")} {
		if got, form := Number(text, mark); form == 0 || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("Number(%q, %q) = %v of form %d, want %v", text, mark, got, form, want)
		}
	}
}

func TestNumberRoundsAsStrconv(t *testing.T) {
	rng := testkit.Rand(1)
	for range 20000 {
		v := rng.NormFloat64() * math.Pow10(rng.IntN(40)-20)
		agree(t, strconv.FormatFloat(v, "efg"[rng.IntN(3)], rng.IntN(23)-1, 64))
		// Half way between two neighbours, and just to either side.
		tie := strconv.FormatUint(1<<52+rng.Uint64N(1<<52), 10)
		for _, fraction := range []string{".5", ".499", ".501"} {
			agree(t, tie+fraction)
		}
	}
}

func TestForms(t *testing.T) {
	for s, want := range map[string]struct {
		v    float64
		form Forms
	}{
		"46": {46, Integer}, "4.5": {4.5, Point}, "-4,5": {-4.5, Comma}, "0.125": {0.125, Point}, "1234.125": {1234.125, Point},
		"1.125": {1.125, MaybePoint}, "-12,125": {-12.125, MaybeComma}, "1,125e+00": {1.125, Comma},
		"1,234.5": {1234.5, GroupedPoint}, "1,234,567": {1234567, GroupedPoint}, "12,34,567": {1234567, GroupedPoint},
		"1.234,5": {1234.5, GroupedComma}, "1.234.567": {1234567, GroupedComma}, "1\u00a0234,5": {1234.5, Comma}, "1'234": {1234, Integer},
		"": {}, "-": {}, ".": {}, "--1": {}, "-+1": {}, "1,2,3": {}, "1 2": {}, "01.03.2024": {}, "0x10": {}, "1_000": {}, "1e": {}, "1e999": {}, "inf": {}, "3d": {},
	} {
		if v, form := Number(s, 0); v != want.v || form != want.form {
			t.Errorf("Number(%q) = %v of form %d, want %v", s, v, form, want)
		}
	}
}

func TestDate(t *testing.T) {
	moment := time.Date(2024, 3, 14, 15, 4, 5, 250e6, time.FixedZone("CET", 3600))
	for _, layout := range []string{
		time.RFC3339Nano, time.DateTime, time.DateOnly, time.RFC1123Z, time.ANSIC, "02.01.2006 15:04", "1/2/2006 3:04:05 PM", "2-Jan-2006",
		"Monday, January 2, 2006", "2006/01/02", "2006-01", "Jan 2006", "20060102T150405Z", "2006-01-02 15:04:05,000",
	} {
		s := moment.Format(layout)
		want, err := time.Parse(layout, s)
		if got, ok := Date(s, AnyOrder); err != nil || !ok || math.Abs(got-float64(want.UnixMilli())/1e3) > 1e-3 {
			t.Errorf("Date(%q) = %v, %v; want %v (%v)", s, got, ok, want.Unix(), err)
		}
	}
}

func TestClassify(t *testing.T) {
	for want, cells := range map[Kind][]string{
		Missing:  {"NA", "n/a", "NaN", "#N/A", "?", "-Inf"},
		Dated:    {"12:30", "1/2/24", "1 March"},
		Quantity: {"$5", "12%", "(1.5)", "1.5-", "4.2kg", "3 m/s", "EUR 1,50", "<0.1", "#DIV/0!", "４６"},
		Word:     {"broken", "-", "run4", "7b", "#12", "1.png", "May", "1 2 3", "2024-03-01 46", "A 1"},
	} {
		for _, s := range cells {
			if got := Classify(s); got != want {
				t.Errorf("Classify(%q) = %d, want %d", s, got, want)
			}
		}
	}
}

func FuzzCell(f *testing.F) {
	for _, s := range []string{"-46.3", "1.234,5", "4.630000000000000000e+01", "0.000123456789012345678", "2024-03-01T10:00:00.5+01:00", "1 Mar 24 3:04 pm", "$5 kg"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		agree(t, s)
		if v, form := Number(s, 0); (form != 0) != (Classify(s) == Numeric) || math.IsNaN(v) || math.IsInf(v, 0) {
			t.Fatalf("Number(%q) = %v of form %d", s, v, form)
		}
		if label := Label(s, '.'); Label(label, '.') != label {
			t.Fatalf("the label of %q is %q, and then %q", s, label, Label(label, '.'))
		}
		Quote(s)
	})
}
