// Package bench times each kernel, and the operations built on them, under each
// instruction set that the machine has:
//
//	go test ./bench -run '^$' -bench .
//
// The folders below it compare simdist with its peers and repeat the papers'
// experiments.
package bench
