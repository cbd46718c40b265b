package tune

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A split is the two parts of a set, each in order.
type split struct{ train, test []int }

// The streams of random numbers that a seed stands for.
const (
	splitStream = iota + 1
	sampleStream
)

// groupBy gathers the indices that have the same key. The groups are in the
// order of first appearance, so that what a class is called does not matter.
func groupBy[K comparable](indices []int, key func(i int) K) [][]int {
	var groups [][]int
	places := map[K]int{}
	for _, i := range indices {
		place, seen := places[key(i)]
		if !seen {
			place, groups = len(groups), append(groups, nil)
			places[key(i)] = place
		}
		groups[place] = append(groups[place], i)
	}
	return groups
}

func groupByClass(part []int, labels []string) [][]int {
	return groupBy(part, func(i int) string { return labels[i] })
}

func shuffle[E any](rng *rand.Rand, list []E) {
	rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
}

func (p Protocol) split(labels []string, seed uint64) ([]split, error) {
	classes := groupByClass(upTo(len(labels)), labels)
	size, err := p.trainSize(classes, labels)
	if err != nil {
		return nil, err
	}
	rng := rand.New(rand.NewPCG(seed, splitStream))
	splits := make([]split, cmp.Or(p.Splits, 20))
	for i := range splits {
		// In a new order each time, so that no class always gets the odd item.
		shuffle(rng, classes)
		s := &splits[i]
		for c, count := range apportion(classes, size, max(p.TrainPerClass, 1)) {
			shuffle(rng, classes[c])
			s.train, s.test = append(s.train, classes[c][:count]...), append(s.test, classes[c][count:]...)
		}
		slices.Sort(s.train)
		slices.Sort(s.test)
	}
	return splits, nil
}

// trainSize returns the size of the training part, if the set allows it.
func (p Protocol) trainSize(classes [][]int, labels []string) (int, error) {
	if len(classes) < 2 {
		return 0, errors.New("a comparison needs items of two classes or more")
	}
	for _, class := range classes {
		if len(class) < p.TrainPerClass {
			return 0, fmt.Errorf("class %q has %d items, too few to train on %d of each class",
				labels[class[0]], len(class), p.TrainPerClass)
		}
	}
	size := cmp.Or(p.TrainPerClass*len(classes), p.TrainSize, max(len(labels)/2, len(classes)))
	switch rest := len(labels) - size; {
	case size < len(classes):
		return 0, fmt.Errorf("%d training items cannot hold one of each of the %d classes: train on more", size, len(classes))
	case rest < 1:
		return 0, fmt.Errorf("training on %d of the %d items, in %d classes, leaves none to test: train on fewer",
			size, len(labels), len(classes))
	case p.Task == Cluster && rest < len(classes):
		return 0, fmt.Errorf("%d test items cannot make %d clusters: train on fewer", rest, len(classes))
	case p.Task == Classify && p.Neighbors > size:
		return 0, fmt.Errorf("%d neighbours cannot be found among %d training items", p.Neighbors, size)
	}
	return size, nil
}

// apportion shares size items among the classes. Each gets floor, or all that it
// has, and then the class farthest below its proportion gets the next.
func apportion(classes [][]int, size, floor int) []int {
	counts := make([]int, len(classes))
	total, left := 0, size
	for c, class := range classes {
		counts[c] = min(floor, len(class))
		total += len(class)
		left -= counts[c]
	}
	for ; left > 0; left-- {
		neediest, most := 0, int64(0)
		for c, class := range classes {
			if need := int64(len(class))*int64(size) - int64(counts[c])*int64(total); need > most {
				neediest, most = c, need
			}
		}
		counts[neediest]++
	}
	return counts
}

// sample returns at most size items of a part, with the classes in proportion
// and two at least of each that has two. Where there are too many classes for
// that, it takes some of them.
//
// The items are taken in one random order for the whole set, so that the
// samples of different parts overlap, and share their pairs.
func sample(part []int, labels []string, size int, seed uint64) []int {
	if len(part) <= size {
		return part
	}
	ranks := rand.New(rand.NewPCG(seed, sampleStream)).Perm(len(labels))
	classes := groupByClass(slices.SortedFunc(slices.Values(part), func(i, j int) int { return ranks[i] - ranks[j] }), labels)
	slices.SortStableFunc(classes, func(a, b []int) int { return min(len(b), 2) - min(len(a), 2) })
	classes = classes[:min(len(classes), size/2)]
	var drawn []int
	for c, count := range apportion(classes, min(size, len(slices.Concat(classes...))), 2) {
		drawn = append(drawn, classes[c][:count]...)
	}
	slices.Sort(drawn)
	return drawn
}
