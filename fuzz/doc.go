// Package fuzz tests the kernels, and the distances built on them, against plain
// reference code: on every instruction set that the machine has, at all lengths
// and alignments, and with each slice against a guard page.
//
// go test runs the seeds. To search further, name one target:
//
//	go test ./fuzz -run '^$' -fuzz FuzzVector -fuzztime 1m
package fuzz
