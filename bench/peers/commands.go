package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/simdist/simdist/dataset"
)

// commands are timed from start to exit. DATA stands for the public data.
var commands = []string{
	"classify DATA/usps_train.npz DATA/usps_test.npz --metric imed",
	"compare DATA/orl --resize 28x23 --metrics ed,imed,ged,xnz,tdml --train-per-class 2 --splits 20",
	"matrix 200x1000.npy --metric kdiff --window 32 -o out.npy",
	"dist 64x64a.npy 64x64b.npy --metric kdiff --window 8x8",
}

// A timing is a command's seconds on one thread and on two.
type timing struct {
	Command string
	Seconds [2]float64
}

func timeCommands(ctx context.Context, folder, data string) ([]timing, error) {
	binary := filepath.Join(folder, "simdist.exe")
	build := exec.CommandContext(ctx, "go", "build", "-C", filepath.Join("..", ".."), "-o", binary, "./cmd/simdist")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building simdist: %w\n%s", err, out)
	}
	for name, a := range map[string]array{"200x1000": wander(1, 200, 1000), "64x64a": wander(1, 64, 64), "64x64b": wander(2, 64, 64)} {
		var file bytes.Buffer
		if err := errors.Join(dataset.WriteNPY(&file, a), os.WriteFile(filepath.Join(folder, name+".npy"), file.Bytes(), 0o600)); err != nil {
			return nil, err
		}
	}
	var timings []timing
	for _, command := range commands {
		if _, err := os.Stat(data); err != nil && strings.Contains(command, "DATA") {
			fmt.Fprintln(os.Stderr, "missing:", err)
			continue
		}
		t := timing{Command: command}
		for i := range t.Seconds {
			args := append(strings.Fields(command), "--threads", fmt.Sprint(i+1))
			for a := range args {
				args[a] = strings.Replace(args[a], "DATA", data, 1)
			}
			var err error
			if t.Seconds[i], err = seconds(goJob(func() error { return execute(ctx, folder, binary, args) }, noResult)); err != nil {
				return nil, err
			}
		}
		timings = append(timings, t)
	}
	return timings, nil
}

func execute(ctx context.Context, folder, binary string, args []string) error {
	process := exec.CommandContext(ctx, binary, args...)
	process.Dir = folder
	if out, err := process.CombinedOutput(); err != nil {
		return fmt.Errorf("simdist %s: %w\n%s", args[0], err, out)
	}
	return nil
}
