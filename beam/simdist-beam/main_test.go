package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

// tools holds the simdist command, once a test has built it.
var tools string

const (
	// jobServerVariable has the command's process serve as a cluster's job server too.
	jobServerVariable = "SIMDIST_BEAM_JOB_SERVER"
	jobServerPort     = 8073 // in a network of its own
)

// The tests run this binary as the command, which confines Prism itself.
func TestMain(m *testing.M) {
	if os.Getenv(jobServerVariable) != "" {
		if err := confine(context.Background()); err != nil {
			log.Fatal(err)
		}
		must(0, os.Unsetenv(jobServerVariable)) // for the workers
		must(prism.CreateJobServer(context.Background(), prism.Options{Port: jobServerPort}))
	}
	if os.Getenv("SIMDIST_BEAM_MAIN") != "" {
		main()
		return
	}
	beam.Init()
	tools = must(os.MkdirTemp("", "simdist"))
	defer os.RemoveAll(tools) //nolint:errcheck // only a temporary folder
	m.Run()
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

var buildSimdist = sync.OnceValues(func() ([]byte, error) {
	build := exec.Command("go", "build", "-o", tools+"/", "./cmd/simdist")
	build.Dir = "../.."
	return build.CombinedOutput()
})

// A folder is where a test keeps its files and runs the commands.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

// simdist runs the one-machine command, and returns its standard output.
func (f folder) simdist(args string) []byte {
	f.Helper()
	if out, err := buildSimdist(); err != nil {
		f.Fatalf("%v\n%s", err, out)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(f.Context(), filepath.Join(tools, "simdist"), strings.Fields(args)...)
	cmd.Dir, cmd.Stderr, cmd.Env = f.dir, &stderr, append(os.Environ(), "XDG_CACHE_HOME="+f.TempDir())
	out, err := cmd.Output()
	if err != nil {
		f.Fatalf("simdist %s: %v\n%s", args, err, &stderr)
	}
	return out
}

func (f folder) command(args string) *exec.Cmd {
	cmd := exec.CommandContext(f.Context(), must(os.Executable()), strings.Fields(args)...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "SIMDIST_BEAM_MAIN=1", "TMPDIR="+f.TempDir())
	return cmd
}

func (f folder) skipIfUnconfined(out string) {
	if strings.Contains(out, "cannot be confined") {
		f.Skipf("Prism needs a network namespace: %s", out)
	}
}

// beam runs simdist-beam, and returns all that it printed, and its exit status.
func (f folder) beam(args string) (string, int) {
	cmd := f.command(args)
	out, _ := cmd.CombinedOutput()
	f.skipIfUnconfined(string(out))
	if litter := must(filepath.Glob(filepath.Join(f.dir, "*.work-*"))); len(litter) > 0 {
		f.Errorf("left behind: %v", litter)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// output runs simdist-beam, and returns the file that it wrote.
func (f folder) output(args, name string) []byte {
	f.Helper()
	if out, status := f.beam(args + " -o " + name); status != 0 {
		f.Fatalf("simdist-beam %s: status %d\n%s", args, status, out)
	}
	return f.read(name)
}

func (f folder) read(name string) []byte { return must(os.ReadFile(filepath.Join(f.dir, name))) }

func (f folder) write(name string, data []byte) {
	path := filepath.Join(f.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		f.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		f.Fatal(err)
	}
}

func written(fill func(io.Writer) error) []byte {
	var data bytes.Buffer
	return must(&data, fill(&data)).Bytes()
}

func npy(items []grid.Grid[float64]) []byte {
	return written(func(w io.Writer) error { return dataset.WriteNPYSet(w, items) })
}

// noise returns n items, of which the second and the last tie.
func noise(seed uint64, n int, shape ...int) []grid.Grid[float64] {
	items, rng := make([]grid.Grid[float64], n), testkit.Rand(seed)
	for i := range items {
		items[i] = grid.New[float64](shape, 1)
		items[i].Data = testkit.Normal[float64](rng, len(items[i].Data))
	}
	items[n-1] = items[1]
	return items
}

// writeSets writes sets of each kind. No block in the tests divides their sizes.
func (f folder) writeSets() {
	f.write("series.npy", npy(noise(1, 23, 40)))
	f.write("queries.npy", npy(noise(2, 7, 40)))
	f.write("images.npy", npy(noise(3, 19, 9, 8)))
	weights := noise(5, 2, 9, 8)[0]
	for i, w := range weights.Data {
		weights.Data[i] = max(w, 0)
	}
	f.write("weights.npy", written(func(w io.Writer) error { return dataset.WriteNPY(w, weights) }))
	table := "group"
	for i := range 12 {
		table += fmt.Sprint(",v", i)
	}
	for i, item := range noise(4, 17, 12) {
		table += fmt.Sprint("\n", i%3, ",", strings.ReplaceAll(strings.Trim(fmt.Sprint(item.Data), "[]"), " ", ","))
	}
	f.write("table.csv", []byte(table))
	for i := range 11 {
		item := noise(uint64(i), 2, 30+i)[0]
		item.Data[i] = math.NaN()
		f.write(fmt.Sprintf("gappy/%d/%d.npy", i%2, i), written(func(w io.Writer) error { return dataset.WriteNPY(w, item) }))
	}
}

func TestTheResultsAreThoseOfOneMachine(t *testing.T) {
	for i, c := range []struct{ metric, sets, flags string }{
		{"mkmmd --unsigned --stride 2", "series.npy queries.npy", ""},
		{"kdiff --window 3 --reach 2,3 --witness absolute", "images.npy images.npy", ""},
		{"imed --wrap 1 --weights weights.npy", "images.npy images.npy", ""},
		{"kdiff --window 8", "series.npy series.npy", ""},
		{"kdiff --window 8 --znorm", "series.npy queries.npy", "--float32"},
		{"imed --sigma 1,2 --resize 6x5 --scale", "images.npy images.npy", ""},
		{"imed", "queries.npy series.npy", "--float32"},
		{"ged", "images.npy images.npy", "--float32"},
		{"dtw --band 5", "series.npy queries.npy", ""},
		{"mpdist --window 6", "gappy gappy", ""},
		{"mmd --window 6", "gappy queries.npy", ""},
		{"tdml", "table.csv table.csv", "--labels group --shape 3x4"},
	} {
		t.Run(c.metric+" "+c.sets+" "+c.flags, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t)
			f.writeSets()
			f.simdist(fmt.Sprintf("learn %s --metric %s %s --tune=false -o model.json", strings.Fields(c.sets)[0], c.metric, c.flags))
			call := c.sets + " --model model.json " + c.flags
			runner := []string{"", "--runner prism "}[i%2]

			f.simdist("matrix -o want.npy " + call)
			if !bytes.Equal(f.output(runner+"matrix --block 5 "+call, "got.npy"), f.read("want.npy")) {
				t.Error("the matrix differs from that of simdist")
			}
			// k exceeds a block, and one of the sets.
			f.sameNeighbors(f.output(runner+"nearest -k 9 --block 4 "+call, "got.csv"), f.simdist("nearest -k 9 --json "+call))
		})
	}
}

func TestTheCommandsFlagsAndSearchesWork(t *testing.T) {
	f := newFolder(t)
	f.writeSets()
	f.write("long.csv", []byte("id,time,v\na,1,0\na,2,1\na,3,-999\na,4,2\nb,1,5\nb,2,3\nb,3,4\nb,4,1\n"))
	for _, call := range []string{
		"series.npy -k 3", "series.npy --within 4", "series.npy queries.npy --within 5 -k 2",
		"series.npy -k 30 --metric mmd --window 5", "long.csv --missing -999 --metric mpdist --window 2",
	} {
		f.sameNeighbors(f.output("nearest --block 4 "+call, "got.csv"), f.simdist("nearest --json "+call))
	}
}

// sameNeighbors compares our table with the JSON of simdist nearest.
func (f folder) sameNeighbors(table, fromSimdist []byte) {
	f.Helper()
	var one struct {
		Queries   []string
		Indices   [][]int
		Distances [][]float64
		Names     [][]string
	}
	if err := json.Unmarshal(fromSimdist, &one); err != nil {
		f.Fatal(err)
	}
	want := [][]string{{"query", "rank", "index", "distance", "name"}}
	for q, query := range one.Queries {
		for i, index := range one.Indices[q] {
			want = append(want, []string{query, strconv.Itoa(i + 1), strconv.Itoa(index), fmt.Sprint(one.Distances[q][i]), one.Names[q][i]})
		}
	}
	if got := must(csv.NewReader(bytes.NewReader(table)).ReadAll()); len(want) < 2 || !slices.EqualFunc(got, want, slices.Equal) {
		f.Errorf("the neighbours are\n%v\nand those of simdist\n%v", got, want)
	}
}

func TestNamesAreNeverFormulas(t *testing.T) {
	f := newFolder(t)
	f.write("model.json", written(euclidean.Write))
	f.write("set/=1+1.txt", []byte("0 0"))
	f.write("set/a,@b.txt", []byte("3 4"))
	got := f.output("--runner direct nearest set set -k 2 --model model.json", "out.csv")
	const want = `query,rank,index,distance,name
'=1+1.txt,1,0,0,'=1+1.txt
'=1+1.txt,2,1,5,"a,'@b.txt"
"a,'@b.txt",1,1,0,"a,'@b.txt"
"a,'@b.txt",2,0,5,'=1+1.txt
`
	if string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestBadCallsAreRefusedBeforeThePipelineStarts(t *testing.T) {
	f, items := newFolder(t), noise(1, 5, 40)
	f.write("model.json", written(euclidean.Write))
	f.write("set.npy", npy(items))
	f.write("short.npy", npy(noise(1, 5, 30)))
	items[3].Data[7] = math.NaN()
	f.write("gap.npy", npy(items))
	f.write("out.npy", []byte("old"))
	const good = "matrix set.npy --model model.json -o out.npy "
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"", 2, "the commands are"},
		{"nearest set.npy set.npy -k 0 --model model.json -o out.csv", 2, "neighbors"},
		{good + "--metric ged", 2, "--metric cannot go with it"},
		{"--model model.json matrix set.npy -o out.npy", 2, "before the command"},
		{good + "-o out.csv", 2, "ends in .npy"},
		{good + "-k 3", 2, "are for nearest"},
		{good + "--block 0", 2, "--block"},
		{good + "--shape big", 2, "28x23"},
		{good + "--runner flank", 2, "the runners are"},
		{good + "--runner flink", 2, "--endpoint"},
		{good + "--async", 2, "leave --async out"},
		{good + "--runner prism -o test://b/out.npy", 2, "kept off the network"},
		{good + "-o test://b/out*.npy", 2, "pattern"},
		{"matrix test://b/set/ --model model.json -o test://b/set/out.npy", 2, "into the input"},
		{good + "-o nosuch://out.npy", 1, "must be local"},
		{good + "-o ./set.npy", 1, "overwrite the input"},
		{good + "-o nowhere/out.npy", 1, "no folder nowhere"},
		{good + "--model set.npy", 1, "set.npy"},
		{good + "gap.npy", 1, "gap.npy, item 3"},
		{good + "short.npy", 1, "short.npy, item 0"},
		{good + "absent.npy", 1, "absent.npy"},
	} {
		if out, status := f.beam(c.args); status != c.status || !strings.Contains(out, c.want) {
			t.Errorf("%q gave status %d and %q, want %d and %q", c.args, status, out, c.status, c.want)
		}
	}
	if left := must(os.ReadDir(f.dir)); len(left) != 5 || string(f.read("out.npy")) != "old" {
		t.Errorf("the folder was changed, and holds %v", left)
	}
}

func TestHelpListsOurFlagsAndBeams(t *testing.T) {
	for _, args := range []string{"--help", "help", "matrix -h"} {
		out, status := newFolder(t).beam(args)
		if status != 0 || !strings.Contains(out, "--neighbors K") || !strings.Contains(out, "-max_num_workers") {
			t.Errorf("%q gave status %d and %q", args, status, out)
		}
	}
}

// Flags may be added to this list, but never removed or changed.
func TestTheFlagsAreKept(t *testing.T) {
	f := new(options).flags()
	for name := range strings.FieldsSeq("model output/o neighbors/k within block float32 quiet channels columns labels items shape decimal header") {
		if name, short, _ := strings.Cut(name, "/"); f.Lookup(name) == nil || f.Lookup(name).Shorthand != short {
			t.Errorf("--%s is gone, or has changed", name)
		}
	}
	// Ours would hide Beam's of the same name. Its --id is for workers alone.
	flag.VisitAll(func(beams *flag.Flag) {
		if f.Lookup(beams.Name) != nil && beams.Name != "labels" && beams.Name != "id" {
			t.Errorf("--%s is Beam's", beams.Name)
		}
	})
}
