//go:build !linux

package limit

func preferHugePages([]byte) {}
