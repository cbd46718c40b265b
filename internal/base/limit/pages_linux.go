package limit

import "syscall"

// preferHugePages spares a large buffer 511 in 512 of its page faults.
func preferHugePages(b []byte) {
	const hugePage = 1 << 21
	if len(b) >= 2*hugePage {
		_ = syscall.Madvise(b, syscall.MADV_HUGEPAGE) // only advice
	}
}
