package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The worker is started as on a cluster: a job server stages the binary, and Beam's
// boot program fetches and runs it. All of that is in a network of loopback alone.
func TestAWorkerInAProcessOfItsOwn(t *testing.T) {
	f, elsewhere := newFolder(t), t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", elsewhere+"/boot", "github.com/apache/beam/sdks/v2/go/container").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// Prism puts quotes around the worker's id, as if for a shell.
	script := fmt.Sprintf("#!/bin/sh\ncd '%s' && eval exec ./boot --semi_persist_dir=. \"$@\"\n", elsewhere)
	if err := os.WriteFile(elsewhere+"/start", []byte(script), 0o777); err != nil {
		t.Fatal(err)
	}
	f.write("model.json", written(euclidean.Write))
	f.write("set.npy", npy(onALine(7)))

	cmd := f.command(fmt.Sprintf(`matrix set.npy --model model.json -o out.npy --block 3 --endpoint localhost:%d --environment_type process`, jobServerPort))
	cmd.Args = append(cmd.Args, "--environment_config", fmt.Sprintf(`{"command": %q}`, elsewhere+"/start"))
	cmd.Env = append(cmd.Env, jobServerVariable+"=1", "PATH=") // There is no Go to compile a worker with.
	// Prism waits for ever for a worker that has failed, and leaves one that is done running.
	cmd.WaitDelay, cmd.SysProcAttr = time.Second, &syscall.SysProcAttr{Setpgid: true}
	stop := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	defer time.AfterFunc(2*time.Minute, stop).Stop()
	out, err := cmd.CombinedOutput()
	if cmd.Process != nil {
		stop()
	}
	f.skipIfUnconfined(string(out))
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		t.Fatalf("%v\n%s", err, out)
	}
	if !bytes.Equal(f.read("out.npy"), lineMatrix(7)) {
		t.Error("the matrix is not |i − j|")
	}
	if staged := must(filepath.Glob(elsewhere + "/staged/*")); len(staged) != 1 {
		t.Errorf("the worker fetched %q", staged)
	}
}

func TestAWorkerThatWouldNotStartIsRefusedBeforeStaging(t *testing.T) {
	f := newFolder(t)
	other := map[string]string{"amd64": "t2a-standard-4", "arm64": "n2-standard-4"}[runtime.GOARCH]
	for args, want := range map[string]string{
		"--runner dataflow --worker_machine_type " + other:           "CGO_ENABLED=0 GOOS=linux",
		"--runner flink --endpoint localhost:1 --worker_binary none": "--worker_binary",
	} {
		if out, status := f.beam("matrix set.npy --model model.json -o test://b/out.npy " + args); status != 2 || !strings.Contains(out, want) {
			t.Errorf("%s gave status %d and %q", args, status, out)
		}
	}
}

func TestOnlyAStaticProgramSuitsAContainer(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	f := newFolder(t)
	f.write("main.go", []byte("package main\nfunc main() {}\n"))
	for mode, suits := range map[string]bool{"exe": true, "pie": false} { // The second names a loader.
		build := exec.CommandContext(t.Context(), "go", "build", "-buildmode", mode, "-o", mode, "main.go")
		build.Dir = f.dir
		if out, err := build.CombinedOutput(); err != nil {
			t.Skipf("cannot build: %s", out)
		}
		if err := runsInContainer(filepath.Join(f.dir, mode), runtime.GOARCH); (err == nil) != suits {
			t.Errorf("%s: %v", mode, err)
		}
	}
	if runsInContainer(filepath.Join(f.dir, "main.go"), runtime.GOARCH) == nil {
		t.Error("a file that is no Linux program is accepted")
	}
}

func TestTheDefaultRunnerOpensNoSocket(t *testing.T) {
	pid := fmt.Sprint(newFolder(t).startLongJob("").Process.Pid)
	for _, descriptor := range must(filepath.Glob("/proc/" + pid + "/fd/*")) {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			t.Errorf("%s is %s", descriptor, target)
		}
	}
	if must(os.Readlink("/proc/"+pid+"/ns/net")) != must(os.Readlink("/proc/self/ns/net")) {
		t.Error("it needs a namespace")
	}
}
