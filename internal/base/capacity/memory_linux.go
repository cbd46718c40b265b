package capacity

import (
	"fmt"
	"math"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// availableMemory returns what the kernel can hand out without swapping.
func availableMemory() float64 {
	if bytes, ok := procBytes("/proc/meminfo", "MemAvailable:"); ok {
		return bytes
	}
	return math.Inf(1)
}

// freeAddresses returns what is left under ulimit -v and ulimit -d.
func freeAddresses() float64 {
	free := math.Inf(1)
	for resource, field := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur != unix.RLIM_INFINITY {
			used, _ := procBytes("/proc/self/status", field)
			free = min(free, float64(limit.Cur)-used)
		}
	}
	return free
}

// procBytes returns a field that a file of /proc gives in kB.
func procBytes(path, field string) (bytes float64, ok bool) {
	text, _ := os.ReadFile(path) // No text has no field.
	_, rest, _ := strings.Cut(string(text), field)
	_, err := fmt.Sscan(rest, &bytes)
	return 1024 * bytes, err == nil
}
