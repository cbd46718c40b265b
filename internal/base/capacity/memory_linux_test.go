package capacity

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnAddressLimitBindsMemory(t *testing.T) {
	var old unix.Rlimit
	mapped, ok := procBytes("/proc/self/status", "VmSize:")
	if !ok || unix.Getrlimit(unix.RLIMIT_AS, &old) != nil {
		t.Skip("the system does not tell what is mapped")
	}
	if err := unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: uint64(mapped + 500e6), Max: old.Max}); err != nil {
		t.Skip("cannot set a limit:", err)
	}
	small, large := Memory(100e6), Memory(900e6)
	if err := unix.Setrlimit(unix.RLIMIT_AS, &old); err != nil {
		t.Fatal(err)
	}
	if small != nil || large == nil {
		t.Errorf("with 500 MB of addresses left, 100 MB gave %v and 900 MB %v", small, large)
	}
}
