package capacity

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// allowance returns the bytes left under ulimit -v and a container's limit.
func allowance() float64 {
	left := float64(math.MaxInt)
	var mapped, resident, container float64
	if !scan("/proc/self/statm", &mapped, &resident) {
		return left
	}
	page := float64(os.Getpagesize())
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) == nil {
		left = min(left, float64(limit.Cur)-mapped*page)
	}
	if scan("/sys/fs/cgroup/memory.max", &container) { // "max" is no number
		left = min(left, container-resident*page)
	}
	return left
}

func scan(path string, numbers ...any) bool {
	text, err := os.ReadFile(path)
	if err == nil {
		_, err = fmt.Sscan(string(text), numbers...)
	}
	return err == nil
}
