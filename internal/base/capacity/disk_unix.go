//go:build linux || darwin || freebsd

package capacity

import "golang.org/x/sys/unix"

func freeDisk(folder string) (bytes float64, known bool) {
	var s unix.Statfs_t
	err := unix.Statfs(folder, &s)
	return float64(s.Bavail) * float64(s.Bsize), err == nil && s.Blocks > 0 // A bucket mounted by FUSE may claim no size.
}
