module github.com/simdist/simdist/bench/peers

go 1.26.0

require (
	github.com/disintegration/imaging v1.6.2
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/simdist/simdist v0.0.0
	gonum.org/v1/gonum v0.18.0
)

require (
	golang.org/x/image v0.49.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/simdist/simdist => ../..
