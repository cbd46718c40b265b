package dataset_test

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/internal/base/testkit"
)

func benchmarkRead(b *testing.B, role dataset.Role, path string) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		b.SetBytes(info.Size())
	}
	b.ReportAllocs()
	for b.Loop() {
		read(b, options{}, role, path)
	}
}

// BenchmarkCSV reads tables of a million rows, and of ten million.
func BenchmarkCSV(b *testing.B) {
	start := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, kind := range []struct {
		name, header string
		row          func(text []byte, i int, v float64) []byte
	}{
		{"short", "value", func(text []byte, _ int, v float64) []byte { return strconv.AppendFloat(text, v, 'f', 2, 64) }},
		{"dated", "timestamp,value", func(text []byte, i int, v float64) []byte {
			text = start.Add(time.Duration(i)*time.Second).AppendFormat(text, time.DateTime+",")
			return strconv.AppendFloat(text, v, 'f', 2, 64)
		}},
		{"full", "a,b", func(text []byte, _ int, v float64) []byte {
			return strconv.AppendFloat(append(strconv.AppendFloat(text, v, 'g', -1, 64), ','), v/3, 'g', -1, 64)
		}},
	} {
		for _, millions := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%dM", kind.name, millions), func(b *testing.B) {
				rng, text := testkit.Rand(1), []byte(kind.header+"\n")
				for i := range millions * 1e6 {
					text = append(kind.row(text, i, 20*rng.NormFloat64()), '\n')
				}
				benchmarkRead(b, dataset.AsItem, save(b, b.TempDir(), "table.csv", text))
			})
		}
	}
}

func BenchmarkPublicData(b *testing.B) {
	for _, name := range []string{"usps_train.npz", "orl", "mnistm", "ucr/CBF_TEST.tsv", "uea/JapaneseVowels_TEST.ts"} {
		b.Run(name, func(b *testing.B) { benchmarkRead(b, dataset.AsLabeledSet, testkit.Data(b, name)) })
	}
}
