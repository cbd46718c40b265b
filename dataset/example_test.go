package dataset_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
)

// The file has semicolons, decimal commas and a column of dates.
func ExampleRead() {
	sets, err := dataset.Read[float64](context.Background(), dataset.Options{},
		dataset.Source{Path: "testdata/reported/german.csv", Role: dataset.AsItem})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sets[0].Summary)
	fmt.Println(sets[0].Items[0].Data[:3])
	// Output:
	// 1 series of 30 values; values from column 'Wert'; time from column 'Datum'; separated by semicolons; decimal commas
	// [46.3 26.99 22.68]
}

func ExampleRead_labels() {
	sets, err := dataset.Read[float32](context.Background(), dataset.Options{Channels: "last"},
		dataset.Source{Path: "testdata/written/bytes.npz", Role: dataset.AsLabeledSet})
	if err != nil {
		log.Fatal(err)
	}
	for i, item := range sets[0].Items {
		fmt.Println(sets[0].Names[i], sets[0].Labels[i], item.Describe())
	}
	// Output:
	// bytes.npz[0] low 3 with 4 channels
	// bytes.npz[1] higher 3 with 4 channels
}

func ExampleWriteMatrixCSV() {
	names := []string{"a.png", "=b.png"}
	if err := dataset.WriteMatrixCSV(os.Stdout, mat.NewSymDense(2, []float64{0, 1.5, 1.5, 0}), names, names); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ,a.png,'=b.png
	// a.png,0,1.5
	// '=b.png,1.5,0
}
