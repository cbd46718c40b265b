package fft_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"github.com/simdist/simdist/fft"
)

func ExamplePlan() {
	plan, err := fft.NewPlan[complex128](4)
	if err != nil {
		log.Fatal(err)
	}
	x := []complex128{1, 2, 3, 4}
	plan.Forward(x, x)
	fmt.Println(x)
	plan.Inverse(x, x)
	fmt.Println(x)
	// Output:
	// [(10+0i) (-2+2i) (-2+0i) (-2-2i)]
	// [(1+0i) (2+0i) (3+0i) (4+0i)]
}

// One call transforms every frame of a spectrogram.
func ExampleRealPlan_spectrogram() {
	const rate, frame = 8000, 400
	signal := make([]float64, 3*frame)
	for i := range signal {
		pitch := []float64{440, 660, 880}[i/frame]
		signal[i] = math.Sin(2 * math.Pi * pitch * float64(i) / rate)
	}

	plan, err := fft.NewRealPlan[float64, complex128](frame)
	if err != nil {
		log.Fatal(err)
	}
	bins := plan.SpectrumLen()
	spectra := make([]complex128, 3*bins)
	plan.Forward(spectra, signal)

	for i, v := range spectra {
		if cmplx.Abs(v) > frame/4 {
			fmt.Printf("frame %d: %d Hz\n", i/bins, i%bins*rate/frame)
		}
	}
	// Output:
	// frame 0: 440 Hz
	// frame 1: 660 Hz
	// frame 2: 880 Hz
}

// Clearing frequency 0 takes the mean off an image.
func ExampleRealPlan() {
	plan, err := fft.NewRealPlan[float32, complex64](2, 3)
	if err != nil {
		log.Fatal(err)
	}
	image := []float32{1, 2, 3, 4, 5, 6}
	spectrum := make([]complex64, plan.SpectrumLen())
	plan.Forward(spectrum, image)
	spectrum[0] = 0
	plan.Inverse(image, spectrum)
	fmt.Printf("%.1f\n", image)
	// Output: [-2.5 -1.5 -0.5 0.5 1.5 2.5]
}

// A product of spectra is a circular convolution; padding makes it a plain one.
func ExampleNextFastLen() {
	a, b := []float64{1, 2, 3}, []float64{1, 10, 100, 1000}
	size := len(a) + len(b) - 1
	n := fft.NextFastLen(size)
	plan, err := fft.NewRealPlan[float64, complex128](n)
	if err != nil {
		log.Fatal(err)
	}

	rows := make([]float64, 2*n)
	copy(rows, a)
	copy(rows[n:], b)
	bins := plan.SpectrumLen()
	spectra := make([]complex128, 2*bins)
	plan.Forward(spectra, rows)
	for k := range bins {
		spectra[k] *= spectra[bins+k]
	}
	plan.Inverse(rows, spectra[:bins])
	fmt.Printf("%d %.0f\n", n, rows[:size])
	// Output: 8 [1 12 123 1230 2300 3000]
}

// Phase correlation (Kuglin and Hines, 1975) finds how far one picture is shifted from another.
func ExampleRealPlan_phaseCorrelation() {
	const rows, columns = 32, 48
	scene := func(y, x int) float64 { return math.Sin(float64(y%rows*(y%rows) + 3*(x%columns)*(x%columns+y%rows))) }
	pictures := make([]float64, 2*rows*columns)
	for i := range rows * columns {
		pictures[i], pictures[rows*columns+i] = scene(i/columns+5, i%columns+11), scene(i/columns, i%columns)
	}

	plan, err := fft.NewRealPlan[float64, complex128](rows, columns)
	if err != nil {
		log.Fatal(err)
	}
	n := plan.SpectrumLen()
	spectra := make([]complex128, 2*n)
	plan.Forward(spectra, pictures)
	for k, first := range spectra[:n] {
		cross := spectra[n+k] * cmplx.Conj(first)
		spectra[k] = cross / complex(cmplx.Abs(cross)+1e-12, 0)
	}
	correlation := pictures[:rows*columns]
	plan.Inverse(correlation, spectra[:n])
	peak := slices.Index(correlation, slices.Max(correlation))
	fmt.Println("down", peak/columns, "and right", peak%columns)
	// Output: down 5 and right 11
}

// Transforming along the first axis alone takes each column by itself.
func ExampleNewPlanAlong() {
	plan, err := fft.NewPlanAlong[complex128]([]int{2, 3}, 0)
	if err != nil {
		log.Fatal(err)
	}
	x := []complex128{1, 2, 3, 10, 20, 30}
	plan.Forward(x, x)
	fmt.Println(real(x[0]), real(x[2]), real(x[3]))
	// Output: 11 33 -9
}
