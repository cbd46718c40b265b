// Package capacity refuses work that the disk or the memory cannot hold, before
// it starts. Where the system does not tell, the work may go ahead.
package capacity

import (
	"fmt"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
)

// Disk returns an error if the folder has no room for so many more bytes.
func Disk(folder string, bytes float64) error {
	if usage, err := disk.Usage(folder); err == nil && usage.Total > 0 && bytes > float64(usage.Free) {
		return fmt.Errorf("it needs %s of disk, and %s is free", size(bytes), size(float64(usage.Free)))
	}
	return nil
}

// Memory returns an error if this process cannot take so many more bytes.
func Memory(bytes float64) error {
	free := allowance()
	if memory, err := mem.VirtualMemory(); err == nil {
		free = min(free, float64(memory.Available))
	}
	if bytes > free {
		return fmt.Errorf("it needs %s of memory, and %s is free", size(bytes), size(free))
	}
	return nil
}

func size(bytes float64) string {
	units := []string{"kB", "MB", "GB", "TB", "PB"}
	for bytes /= 1000; bytes >= 999.5 && len(units) > 1; bytes /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.3g %s", bytes, units[0])
}
