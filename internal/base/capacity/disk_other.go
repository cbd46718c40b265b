//go:build !(linux || darwin || freebsd || windows)

package capacity

func freeDisk(string) (bytes float64, known bool) { return 0, false }
