//go:build unix

package main

import (
	"fmt"
	"os/exec"
	ossignal "os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Each of these calls is blocked on a pipe that nobody opens.
func TestASignalEndsABlockedRunAndKillsIt(t *testing.T) {
	inProcesses(t)
	saveSeries(t, "s.npy", 1, 10, 4)
	for i, line := range []string{
		"dist s.npy s.npy --model PIPE", "dist s.npy PIPE", "matrix s.npy -o PIPE", "cluster s.npy -k 2 --memprofile PIPE",
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			pipe, signal := fmt.Sprint("pipe", i, ".csv"), []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[min(i, 1)]
			if err := exec.CommandContext(t.Context(), "mkfifo", pipe).Run(); err != nil {
				t.Skip("no pipe can be made:", err)
			}
			if ossignal.Ignored(signal) {
				t.Skip("this process inherited the signal ignored, and so would the command")
			}
			cmd := command(t, strings.Replace(line, "PIPE", pipe, 1))
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(200 * time.Millisecond) // Were it not yet blocked, it must die all the same.
			_ = cmd.Process.Signal(signal)
			_ = cmd.Wait()
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != signal {
				t.Errorf("it ended with %v, want %v", cmd.ProcessState, signal)
			}
		})
	}
}
