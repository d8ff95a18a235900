// Package tenmix finds communities in multiway data: flights by origin,
// destination and month; multilayer networks; panels.
//
// Read a tensor with package tensorio, or build one with package tensor, and
// pass it to an estimator. The zero value of every option is the right default.
// Fits run on GOMAXPROCS threads, and give the same result on any number.
package tenmix
