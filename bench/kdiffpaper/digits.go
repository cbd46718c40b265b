package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

const perClass = 10

// pictures are the real MNIST-M, and what the paper's blends are made of.
type pictures struct {
	digits, mnistm set
	calm, busy     []grid.Grid[float64]
}

func (l lab) readPictures(ctx context.Context) (pictures, error) {
	var sets []set
	for _, source := range []struct{ name, channels string }{{"mnist01.npz", ""}, {"mnistm", ""}, {"bsds_patches.npz", "last"}} {
		// Read together, the grey digits would be made colour.
		read, err := experiment.Read(ctx, dataset.Options{Channels: source.channels}, dataset.AsSet, l.data, source.name)
		if err != nil {
			return pictures{}, err
		}
		sets = append(sets, read...)
	}
	patches := sets[2].Items
	slices.SortStableFunc(patches, func(a, b grid.Grid[float64]) int { return cmp.Compare(roughness(a), roughness(b)) })
	quarter := len(patches) / 4
	return pictures{sets[0], sets[1], patches[:quarter], patches[len(patches)-quarter:]}, nil
}

// digits is the paper's Tables 4 to 6, and the same on the real MNIST-M.
func (l lab) digits(ctx context.Context) error {
	p, err := l.readPictures(ctx)
	if err != nil {
		return err
	}
	markdown.Table(l.out, "Mean Kolmogorov-Smirnov statistics.", "set", "zero and its background", "one and its background", "two backgrounds")
	markdown.Row(l.out, "calm", l.separations(p.digits, p.calm)...)
	markdown.Row(l.out, "busy", l.separations(p.digits, p.busy)...)

	models := slices.Clone(paperModels)
	for _, taper := range [][]float64{{2}, {4, 1}, {1, 4}} {
		models = append(models, model.Model{Metric: "kdiff", Parameters: model.Parameters{Taper: taper}})
	}
	return l.clusterPictures(ctx, p, models, "kdiff", "MMD", "MPdist", "DTW", "kdiff, taper 2", "taper 4,1", "taper 1,4")
}

// unsigned is our addition to the paper: the same task under MK-MMD, with
// windows that equal their negatives, since a blend inverts the background.
func (l lab) unsigned(ctx context.Context) error {
	p, err := l.readPictures(ctx)
	if err != nil {
		return err
	}
	return l.clusterPictures(ctx, p, []model.Model{{Metric: "mkmmd", Parameters: model.Parameters{Unsigned: new(true)}}}, "mkmmd, unsigned")
}

// clusterPictures prints a column of errors for each model, which it sets to grey.
func (l lab) clusterPictures(ctx context.Context, p pictures, models []model.Model, headings ...string) error {
	for i := range models {
		models[i].Preparation.Gray = true
	}
	chance, err := chanceErrors(ctx, 2*perClass-paperProtocol.TrainSize)
	if err != nil {
		return err
	}
	markdown.Table(l.out, "Clustering errors in 500: the mean and the range over the seeds.", slices.Concat([]string{"set"}, headings, []string{"random"})...)
	for _, kind := range []struct {
		name string
		draw func(seed uint64) set
	}{
		{"calm", func(seed uint64) set { return blend(choose(p.digits, seed), p.calm, seed) }},
		{"busy", func(seed uint64) set { return blend(choose(p.digits, seed), p.busy, seed) }},
		{"MNIST-M", func(seed uint64) set { return choose(p.mnistm, seed) }},
	} {
		counts, err := l.cluster(ctx, models, kind.draw)
		if err != nil {
			return err
		}
		markdown.Row(l.out, kind.name, append(summaries(counts), fmt.Sprintf("%.0f", chance))...)
	}
	return nil
}

// gray returns the mean of a picture's three channels.
func gray(picture grid.Grid[float64]) (values []float64) {
	for pixel := range slices.Chunk(picture.Data, 3) {
		values = append(values, stat.Mean(pixel, nil))
	}
	return values
}

func roughness(patch grid.Grid[float64]) float64 { return stat.StdDev(gray(patch), nil) }

// choose draws ten items of each class.
func choose(from set, seed uint64) (chosen set) {
	taken := map[string]int{}
	for _, i := range rand.New(rand.NewPCG(seed, 1)).Perm(len(from.Items)) {
		if taken[from.Labels[i]]++; taken[from.Labels[i]] <= perClass {
			chosen.Items, chosen.Labels = append(chosen.Items, from.Items[i]), append(chosen.Labels, from.Labels[i])
		}
	}
	return chosen
}

// blend gives each digit a patch of its own, as |patch − digit| in each channel.
func blend(digits set, patches []grid.Grid[float64], seed uint64) set {
	blended := set{Labels: digits.Labels}
	for i, k := range rand.New(rand.NewPCG(seed, 2)).Perm(len(patches))[:len(digits.Items)] {
		picture := grid.Convert[float64](patches[k])
		for at, v := range picture.Data {
			picture.Data[at] = math.Abs(v - digits.Items[i].Data[at/3])
		}
		blended.Items = append(blended.Items, picture)
	}
	return blended
}

// separations returns the statistics of the paper's Table 5, on the sets that
// are clustered.
func (l lab) separations(digits set, patches []grid.Grid[float64]) (cells []string) {
	distances := map[string][]float64{}
	for seed := uint64(1); seed <= uint64(l.seeds); seed++ {
		chosen := choose(digits, seed)
		var backgrounds [][]float64
		for i, picture := range blend(chosen, patches, seed).Items {
			stroke, background := separate(gray(picture), chosen.Items[i].Data)
			label := chosen.Labels[i]
			distances[label] = append(distances[label], stat.KolmogorovSmirnov(stroke, nil, background, nil))
			for _, other := range backgrounds {
				distances["backgrounds"] = append(distances["backgrounds"], stat.KolmogorovSmirnov(other, nil, background, nil))
			}
			backgrounds = append(backgrounds, background)
		}
	}
	for _, key := range []string{"0", "1", "backgrounds"} {
		cells = append(cells, fmt.Sprintf("%.2f", stat.Mean(distances[key], nil)))
	}
	return cells
}

// separate returns, sorted, the pixels where the digit has at least half its
// ink and those where it has none.
func separate(pixels, digit []float64) (stroke, background []float64) {
	for i, v := range pixels {
		if digit[i] >= 128 {
			stroke = append(stroke, v)
		} else if digit[i] == 0 {
			background = append(background, v)
		}
	}
	slices.Sort(stroke)
	slices.Sort(background)
	return stroke, background
}
