package catalog

import (
	"math"
	"slices"
	"strings"
)

var list = strings.Fields

// Metrics has a row for each metric, in the order of help.
var Metrics = []Metric{{
	Name: "ed", Summary: "Euclidean",
	Parameters: list("weights wrap"),
	Cost:       1, Linear: true, Kernel: true,
}, {
	Name: "imed", Summary: "Euclidean that forgives small shifts and noise",
	Parameters: list("sigma weights wrap"), Tuned: list("sigma"),
	Cost: 1, Linear: true, Kernel: true,
}, {
	Name: "ged", Summary: "the same, with exponential in place of Gaussian weights",
	Parameters: list("decay weights wrap"), Tuned: list("decay"),
	Cost: 1, Linear: true, Kernel: true,
}, {
	Name: "tdml", Summary: "a filter learned from labelled items",
	Parameters: list("rule shrink"),
	Cost:       5, Learned: true, Linear: true, Kernel: true,
}, {
	Name: "xnz", Summary: "a projection learned from labelled items",
	Cost: 5, Learned: true, Linear: true, Kernel: true,
}, {
	Name: "kdiff", Summary: "how nearly the items share a part, wherever it lies",
	Parameters: list("window bandwidth witness alpha znorm taper stride reach unsigned"), Tuned: list("znorm window bandwidth alpha"),
	Cost: 100, AnySize: true,
}, {
	Name: "mmd", Summary: "how far apart all their windows lie",
	Parameters: list("window bandwidth znorm taper stride reach unsigned"), Tuned: list("znorm window bandwidth"),
	Cost: 100, AnySize: true, Kernel: true,
}, {
	Name: "mkmmd", Summary: "mmd summed over many scales, with nothing to set",
	Parameters: list("terms stride unsigned"), Tuned: list("terms"),
	Cost: 400, AnySize: true, Kernel: true, Classifier: Ridge, MinItems: 3, Format: 2,
}, {
	Name: "mpdist", Summary: "how near their nearest windows are",
	Parameters: list("window alpha znorm taper"), Tuned: list("znorm window alpha"),
	Cost: 30, AnySize: true,
}, {
	Name: "dtw", Summary: "dynamic time warping",
	Parameters: list("band"), Tuned: list("band"),
	Cost: 30, AnySize: true,
}}

// Term is what each term of mkmmd is searched as.
var Term = Metric{Name: "mmd", Tuned: list("znorm window reach bandwidth")}

// Parameters has a row for each parameter, in the order of help.
var Parameters = []Parameter{{
	Name: "sigma", Kind: Numbers, Placeholder: "S[,S...]",
	Help:    "the width of the Gaussian, or one for each axis (default 1)",
	Default: func(string, Values) any { return []float64{1} },
	Grid:    everyAxis(0.5, 0.75, 1, 1.5, 2, 3, 4),
}, {
	Name: "decay", Kind: Numbers, Placeholder: "R[,R...]",
	Help:    "the weight of a neighbour, between 0 and 1 (default 0.6)",
	Default: func(string, Values) any { return []float64{0.6} },
	Grid:    everyAxis(0.2, 0.4, 0.6, 0.8, 0.9),
}, {
	Name: "weights", Kind: File, Placeholder: "FILE", Format: 2,
	Help: "a weight for each position; where it is 0, values may be missing",
}, {
	Name: "wrap", Kind: Axes, Placeholder: "AXIS[,AXIS...]", Format: 2,
	Help: "the periodic axes, counted from 0",
}, {
	Name: "rule", Kind: Word, Placeholder: "fisher|ratio",
	Help:    "how the frequencies are weighed (default fisher)",
	Default: func(string, Values) any { return "fisher" },
}, {
	Name: "shrink", Kind: Number, Placeholder: "L",
	Help: "the shrinkage of the fisher rule (default 0.3)",
	Default: func(_ string, v Values) any {
		if v.Get("rule") == "fisher" {
			return 0.3
		}
		return nil
	},
}, {
	Name: "window", Kind: Lengths, Placeholder: "SHAPE", Measured: true,
	Help: "as in 16 or 4x6 (default a tenth of each axis)",
	Grid: windows,
}, {
	Name: "bandwidth", Kind: Number, Placeholder: "H", Range: "positive", Measured: true,
	Help: "the width of the kernel (default half the windows' spacing)",
	Grid: fixed(0.5, 1.0, 2.0, 4.0, 8.0, 16.0), // times the spacing
}, {
	Name: "witness", Kind: Word, Placeholder: "absolute|relative", Format: 2,
	Help: "the difference of the densities, or the logarithm of their ratio (default relative, unless the bandwidth is given or tuned)",
	// Package tune sets the relative witness along with the default bandwidth.
	Default: func(_ string, v Values) any {
		if v.Has("bandwidth") {
			return "absolute"
		}
		return nil
	},
}, {
	Name: "alpha", Kind: Number, Placeholder: "A", Range: "between 0 and 1, both excluded",
	Help: "the share that must match (default 0.5 with the relative witness, 0.2 with the absolute one, 0.05 for mpdist)",
	Default: func(metric string, v Values) any {
		switch {
		case metric == "mpdist":
			return 0.05
		case v.Get("witness") == "relative":
			return 0.5
		}
		return 0.2
	},
	Grid: fixed(0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.9),
}, {
	Name: "znorm", Kind: Switch, Placeholder: "bool",
	Help:    "give each window mean 0 and deviation 1",
	Default: func(_ string, v Values) any { return v.Get("unsigned") == true },
	Grid:    fixed(false, true),
}, {
	Name: "taper", Kind: Numbers, Placeholder: "T[,T...]",
	Help: "weigh each window by a Gaussian of this width",
}, {
	Name: "stride", Kind: Lengths, Placeholder: "S[,S...]", Format: 2,
	Help: "keep only the windows that start at a multiple of this, which is faster",
}, {
	Name: "reach", Kind: Lengths, Placeholder: "R[,R...]", Format: 2,
	Help: "compare only windows whose places differ by less than this (default any)",
	Grid: reaches,
}, {
	Name: "unsigned", Kind: Switch, Placeholder: "bool", Format: 2,
	Help: "take a window and its negative for the same; implies znorm",
}, {
	Name: "terms", Kind: Fitted, Measured: true, Format: 2,
}, {
	Name: "band", Kind: Count, Placeholder: "N",
	Help: "the Sakoe-Chiba radius (default none)",
	Grid: bands,
}}

func fixed(values ...any) func(Sizes) []any { return func(Sizes) []any { return values } }

func everyAxis(values ...float64) func(Sizes) []any {
	return func(Sizes) (grid []any) {
		for _, v := range values {
			grid = append(grid, []float64{v})
		}
		return grid
	}
}

// windows returns the sides 3, 5, 10, 20, 40, … on every axis. An axis stops
// growing at half its length in the shortest item, which leaves room for new
// items that are shorter still.
func windows(s Sizes) []any {
	window := make([]int, len(s.Least))
	for axis, length := range s.Least {
		window[axis] = min(3, length)
	}
	grid := []any{window}
	for side := 5; side <= slices.Max(s.Least)/2; side *= 2 {
		window = slices.Clone(window)
		for axis, length := range s.Least {
			if side <= length/2 {
				window[axis] = side
			}
		}
		grid = append(grid, window)
	}
	return grid
}

// reaches returns no reach, and then ever smaller shares of the median lengths.
func reaches(s Sizes) []any {
	var last []int
	grid := []any{last}
	for _, percent := range []float64{75, 25, 8, 3} {
		reach := make([]int, len(s.Median))
		for axis, length := range s.Median {
			reach[axis] = int(math.Ceil(percent * length / 100))
		}
		if !slices.Equal(reach, last) {
			grid, last = append(grid, reach), reach
		}
	}
	return grid
}

// bands returns shares of the greatest length.
func bands(s Sizes) (grid []any) {
	for _, share := range []float64{0, 0.02, 0.05, 0.1, 0.2, 1} {
		grid = append(grid, int(math.Round(share*float64(s.Greatest[0]))))
	}
	return slices.Compact(grid)
}
