package main

import (
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // the only local runner that opens no port
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/flink"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/spark"
)

// A runner says where the pipeline runs.
type runner int

const (
	direct runner = iota
	builtInPrism
	dataflow
	jobServer // of Flink, Spark, or a Prism that stands alone
)

func (r runner) inProcess() bool { return r == builtInPrism || r == direct }

// runnerName is by default the direct runner's, which opens no port and needs no
// privilege. An endpoint alone is that of any job server.
func runnerName() string {
	switch {
	case *runners.Runner != "":
		return *runners.Runner
	case *jobopts.Endpoint != "":
		return "universal"
	}
	return "direct"
}

// chooseRunner reads Beam's flags. Beam itself would find fault with them only
// after the inputs were staged.
func chooseRunner() (r runner, err error) {
	switch name := runnerName(); name {
	case "direct", "DirectRunner":
		r = direct
	case "dataflow", "DataflowRunner":
		r = dataflow
	case "prism", "PrismRunner":
		if r = builtInPrism; *jobopts.Endpoint != "" {
			r = jobServer
		}
	case "flink", "FlinkRunner", "spark", "SparkRunner", "universal", "portable", "PortableRunner":
		if r = jobServer; *jobopts.Endpoint == "" {
			return 0, fmt.Errorf("--runner %s needs its job server: give --endpoint HOST:PORT", name)
		}
	default:
		return 0, fmt.Errorf("--runner is %q: the runners are direct, prism, flink, spark, dataflow and universal", name)
	}
	if r.inProcess() && *jobopts.Async {
		return 0, fmt.Errorf("the runner %s ends with this program: leave --async out", runnerName())
	}
	if r.inProcess() || jobopts.IsLoopback() {
		return r, nil // This process is the worker.
	}
	return r, chooseWorker()
}

// armMachine matches Google Cloud's machine types with Arm processors, such as
// t2a-standard-4.
var armMachine = regexp.MustCompile(`^[a-z][0-9]+a-`)

// chooseWorker makes this program the workers' binary, unless the call names one.
// Beam would compile one instead, which works only in the source's own folder.
func chooseWorker() error {
	if *jobopts.WorkerBinary != "" {
		if _, err := os.Stat(*jobopts.WorkerBinary); err != nil {
			return fmt.Errorf("--worker_binary: %w", err)
		}
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A process runs on the user's own machines, and a container on Beam's terms.
	if !strings.EqualFold(*jobopts.EnvironmentType, "process") {
		arch := "amd64"
		if armMachine.MatchString(flag.Lookup("worker_machine_type").Value.String() + flag.Lookup("machine_type").Value.String()) {
			arch = "arm64"
		}
		if err := runsInContainer(self, arch); err != nil {
			return fmt.Errorf("this program cannot be the workers' binary, as %w. In a checkout, run\n"+
				"\tCGO_ENABLED=0 GOOS=linux GOARCH=%s go build -C beam -o ../worker ./simdist-beam\nand add --worker_binary worker", err, arch)
		}
	}
	return flag.Set("worker_binary", self)
}

// runsInContainer says why a program would not start in any Linux container.
func runsInContainer(path, arch string) error {
	program, err := elf.Open(path)
	if err != nil {
		return errors.New("it is not for Linux")
	}
	defer program.Close() //nolint:errcheck // only read
	switch machines := (map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}); {
	case program.OSABI != elf.ELFOSABI_NONE && program.OSABI != elf.ELFOSABI_LINUX:
		return errors.New("it is not for Linux")
	case program.Machine != machines[arch]:
		return fmt.Errorf("it is not for %s", arch)
	case slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }):
		return errors.New("it needs this machine's C library")
	}
	return nil
}
