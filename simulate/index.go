package simulate

import (
	"slices"
)

// locate returns the index of the cell at a row-major position.
func locate(position int, shape []int) []int {
	return locateIn(make([]int, len(shape)), position, shape)
}

func locateIn(at []int, position int, shape []int) []int {
	for k, p := range slices.Backward(shape) {
		at[k], position = position%p, position/p
	}
	return at
}

func positionOf(at, shape []int) int {
	position := 0
	for k, p := range shape {
		position = position*p + at[k]
	}
	return position
}

// stride is the distance between neighbours along mode k of a row-major array.
func stride(shape []int, k int) int {
	step := 1
	for _, p := range shape[k+1:] {
		step *= p
	}
	return step
}
