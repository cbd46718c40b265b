package capacity

import (
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

func TestOnlyTheImpossibleIsRefused(t *testing.T) {
	folder := t.TempDir()
	for name, check := range map[string]func(float64) error{
		"memory": Memory,
		"disk":   func(bytes float64) error { return Disk(folder, bytes) },
	} {
		if err := check(1000); err != nil {
			t.Errorf("a kilobyte of %s: %v", name, err)
		}
		if err := check(7.2e16); err == nil || !strings.Contains(err.Error(), "72 PB of "+name) {
			t.Errorf("72 PB of %s gave %v", name, err)
		}
	}
}

func TestAControlGroupBindsMemoryAndTheHeap(t *testing.T) {
	system, heap := ceiling, debug.SetMemoryLimit(-1)
	defer func() { ceiling = system; debug.SetMemoryLimit(heap) }()
	ceiling = func() float64 { return 200e6 }
	if Memory(100e6) != nil || Memory(200e6) == nil {
		t.Errorf("under a limit of 200 MB, 100 MB gave %v and 200 MB %v", Memory(100e6), Memory(200e6))
	}
	held := make([]byte, 120e6)
	if Memory(100e6) == nil {
		t.Error("120 MB in use are not counted")
	}
	runtime.KeepAlive(held)
	LimitHeap()
	if got := debug.SetMemoryLimit(-1); got < 150e6 || got > 200e6 {
		t.Errorf("the heap's limit is %d", got)
	}
}
