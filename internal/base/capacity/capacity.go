// Package capacity refuses work that the disk or the memory cannot hold, before
// it starts: Go cannot recover from a failed allocation. Where the system does
// not tell, the work may go ahead.
package capacity

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// usable is the share of the free memory that may be planned for. The rest is
// for stacks, the collector's tables and the rounding of the heap to arenas.
const usable = 0.9

// Disk returns an error if the folder has no room for so many more bytes.
func Disk(folder string, bytes float64) error {
	if free, known := freeDisk(folder); known && bytes > free {
		return fmt.Errorf("it needs %s of disk, and %s is free", size(bytes), size(free))
	}
	return nil
}

// ErrMemory is what the errors of [Memory] wrap.
var ErrMemory = errors.New("memory")

// Memory returns an error if this process cannot take so many more bytes.
func Memory(bytes float64) error {
	if free, _ := freeMemory(); bytes > free {
		return fmt.Errorf("it needs %s of %w, and %s is free", size(bytes), ErrMemory, size(free))
	}
	return nil
}

// LimitHeap has the collector run before garbage takes the room that [Memory]
// counts on; left alone, it lets the heap double. It is for programs to call.
func LimitHeap() {
	free, held := freeMemory()
	if limit := free + held; limit < float64(debug.SetMemoryLimit(-1)) {
		debug.SetMemoryLimit(int64(limit))
	}
}

// ceiling is the least of the machine's memory and the limits of this process's
// control group and those above it, of either version.
var ceiling = sync.OnceValue(func() float64 {
	least := float64(math.MaxInt)
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := provider(); err == nil {
			least = min(least, float64(limit))
		}
	}
	return least
})

// freeMemory returns how many more bytes the process can take, and how many the
// runtime has in use.
func freeMemory() (free, held float64) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},     // resident, and ready for reuse
		{Name: "/memory/classes/heap/released:bytes"}, // only mapped
	}
	metrics.Read(samples)
	total, idle, released := float64(samples[0].Value.Uint64()), float64(samples[1].Value.Uint64()), float64(samples[2].Value.Uint64())
	held = total - idle - released
	free = min(ceiling()-held, availableMemory()+idle, freeAddresses()+idle+released)
	return usable * max(free, 0), held
}

func size(bytes float64) string {
	units := []string{"kB", "MB", "GB", "TB", "PB"}
	for bytes /= 1000; bytes >= 999.5 && len(units) > 1; bytes /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
