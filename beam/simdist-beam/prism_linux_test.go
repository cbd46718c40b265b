package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// startLongJob returns once minutes of work are staged for a runner in the process.
func (f folder) startLongJob(flags string) *exec.Cmd {
	f.write("model.json", written(kdiffModel.Write))
	f.write("set.npy", npy(noise(1, 200, 5000)))
	cmd := f.command("matrix set.npy --model model.json -o out.npy " + flags)
	lines := bufio.NewScanner(must(cmd.StderrPipe()))
	if err := cmd.Start(); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	for lines.Scan() {
		f.skipIfUnconfined(lines.Text())
		if strings.Contains(lines.Text(), "working in") {
			return cmd
		}
	}
	f.Fatal("the job did not start")
	return nil
}

func TestPrismSeesOnlyLoopback(t *testing.T) {
	pid := fmt.Sprint(newFolder(t).startLongJob("--runner prism").Process.Pid)
	// Prism is in the copy, unless the tests have only loopback themselves.
	lists := must(filepath.Glob("/proc/" + pid + "/task/*/children"))
	if len(lists) == 0 {
		t.Skip("this kernel does not list the children of a process")
	}
	for _, list := range lists {
		for child := range strings.FieldsSeq(string(must(os.ReadFile(list)))) {
			pid = child
		}
	}
	// Only an interface that is up has routes, of which IPv4 lists none for loopback.
	routes := strings.TrimSpace(string(must(os.ReadFile("/proc/" + pid + "/net/route"))))
	addresses, _ := os.ReadFile("/proc/" + pid + "/net/if_inet6") // absent without IPv6
	if strings.Contains(routes, "\n") || !regexp.MustCompile(`^(.* lo\n)*$`).Match(addresses) {
		t.Errorf("Prism's process has these routes and IPv6 addresses:\n%s\n%s", routes, addresses)
	}
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	for _, runner := range []string{"direct", "prism"} {
		f := newFolder(t)
		cmd := f.startLongJob("--runner " + runner)
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		_ = cmd.Wait()
		if left := must(os.ReadDir(f.dir)); cmd.ProcessState.String() != "signal: interrupt" || len(left) != 2 {
			t.Errorf("%s: %v, and the folder holds %v", runner, cmd.ProcessState, left)
		}
	}
}
