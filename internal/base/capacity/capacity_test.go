package capacity

import (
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
