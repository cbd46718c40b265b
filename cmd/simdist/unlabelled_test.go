package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	fixtures(t)
	save(t, "pattern.csv", "1\n3\n2\n")
	save(t, "runs/long.csv", "time,v\n10:00,9\n10:01,9\n10:02,1\n10:03,3\n10:04,4\n10:05,9\n10:06,10\n10:07,30\n10:08,20\n")
	save(t, "runs/tiny.csv", "time,v\n10:00,1\n10:01,3\n")
	r := decode[findResult](t, "find pattern.csv runs -k 1 -o places.svg")
	equal(t, "the best place", r.Matches, []place{{0, "long.csv", span{[]int{2}, []int{5}, "10:02", "10:04"}, 2}})
	mention(t, load(t, "places.svg"), "pattern", "10:02")
	mention(t, succeed(t, "find pattern.csv runs").stderr, `skipped 1 item.*tiny\.csv`)
	mention(t, succeed(t, "find pattern.csv runs/long.csv --znorm --within 0").stdout, `^rank.*\n1 +6:9 \(10:06 to 10:08\) +0\n$`)
	mention(t, succeed(t, "find pattern.csv runs/long.csv --within 1 --json -o none.png").stdout, `"matches":\[\]`)
}

func TestProfile(t *testing.T) {
	fixtures(t)
	values := make([]float64, 240)
	for i := range values {
		values[i] = math.Sin(math.Pi * float64(i%20) / 10)
	}
	values[130] += 3
	save(t, "beat.csv", column(values))
	r := decode[profileResult](t, "profile beat.csv --motifs 1 --discords 1 -o p.svg")
	equal(t, "the window", r.Parameters.Window, []int{20})
	equal(t, "the motif", r.Motifs, []motif{{span{Start: []int{0}, End: []int{20}}, span{Start: []int{20}, End: []int{40}}, 0}})
	if d := r.Discords[0]; d.Start[0] > 130 || d.End[0] <= 130 || d.Distance < 2.5 {
		t.Errorf("the discord is %+v, want it over the spike at 130", d)
	}
	mention(t, load(t, "p.svg"), "motif", "discord")

	// Windows of 1 are trivially near their neighbours.
	save(t, "steps.csv", "time,v\n5,0\n6,10\n7,NA\n8,3\n9,14\n")
	succeed(t, "profile steps.csv --window 1 -o p.csv")
	equal(t, "the table", load(t, "p.csv"), "start,time,distance,nearest\n0,5,3,3\n1,6,4,4\n2,7,,\n3,8,3,0\n4,9,4,1\n")
	succeed(t, "profile steps.csv --window 1 -o p.npy")
	_, profile := loadNPY(t, "p.npy")
	equal(t, "the array", fmt.Sprint(profile), "[3 4 NaN 3 4]")
}

func TestNearestWithinOneSet(t *testing.T) {
	fixtures(t)
	for flags, want := range map[string][][]int{
		"":                        {{1}, {0}, {3}, {4}, {3}},
		"--within 2":              {{1}, {0}, {3}, {4, 2}, {3}},
		"--within 1.5 -k 1":       {{1}, {0}, {}, {4}, {3}},
		"test.csv --within 3":     {{0}, {2, 3}, {1, 0}},
		"test.csv --within 2 -k1": {{}, {2}, {1}},
	} {
		equal(t, "the indices under "+flags, decode[nearestResult](t, "nearest train.csv --metric ed -o pairs.png "+flags).Indices, want)
	}
}

func TestOutliers(t *testing.T) {
	fixtures(t)
	save(t, "line.csv", "u,v\n0,0\n1,0\n10,0\n3,0\n")
	r := decode[outliersResult](t, "outliers line.csv --metric ed -k 2 -o odd.svg")
	equal(t, "the outliers", r.Outliers, []outlier{{2, "line.csv[2]", 8}, {3, "line.csv[3]", 2.5}, {0, "line.csv[0]", 2}, {1, "line.csv[1]", 1.5}})
	mention(t, load(t, "odd.svg"), `line\.csv\[2\]`)
}

func TestClusterChoosesK(t *testing.T) {
	fixtures(t)
	save(t, "three.csv", "u,v\n0,0\n0,1\n50,0\n50,1\n0,90\n1,90\n0,91\n")
	r := decode[clusterResult](t, "cluster three.csv --metric ed -k auto --plot c.svg")
	equal(t, "the clusters", r.Assignments, []int{0, 0, 1, 1, 2, 2, 2})
	equal(t, "the numbers tried", len(r.Silhouettes), 5)
	mention(t, succeed(t, "cluster three.csv --metric ed -k auto").stdout, `k +silhouette\n2 `, "3 clusters")
}

func TestTwoSamples(t *testing.T) {
	fixtures(t)
	save(t, "low.csv", "u,v\n"+strings.Repeat("0,0\n1,0\n", 8))
	save(t, "high.csv", "u,v\n"+strings.Repeat("10,0\n", 16))
	r := decode[testResult](t, "test low.csv high.csv --metric ed --permutations 99 -o t.svg")
	near(t, "the statistic", r.Statistic, 2*9.5-64.0/120, 1e-12)
	equal(t, "p", r.P, 0.01)
	mention(t, load(t, "t.svg"), "energy distance")
	mention(t, succeed(t, "test high.csv high.csv --metric ed").stdout, "p = 1 ", "no difference")
}
