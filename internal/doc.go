// Package internal holds the tests of the module as a whole: which package may
// import which, and that no exported name changes.
//
// The packages under it stand on three floors: base lies below the kernels,
// engine between them and the public distances, and app above the library.
package internal
