// Package dims measures the shapes of tensors.
package dims

import "slices"

// Volume counts the cells of a shape, which in a sparse tensor can overflow an int.
func Volume(shape []int) float64 {
	n := 1.0
	for _, p := range shape {
		n *= float64(p)
	}
	return n
}

// Within reports whether an index is that of a cell of the shape.
func Within(index, shape []int) bool {
	return len(shape) > 0 && slices.EqualFunc(index, shape, func(i, size int) bool { return 0 <= i && i < size })
}

// Strides returns the step from a cell to the next along each mode, where the last runs fastest.
func Strides(shape []int) []int {
	strides, stride := make([]int, len(shape)), 1
	for k, size := range slices.Backward(shape) {
		strides[k], stride = stride, stride*size
	}
	return strides
}

// Floats returns the sizes as floats.
func Floats(sizes []int) []float64 {
	floats := make([]float64, len(sizes))
	for k, size := range sizes {
		floats[k] = float64(size)
	}
	return floats
}

// Offset returns the place of a cell among all, given the strides. Any further entries of the index are ignored.
func Offset(index, strides []int) (place int) {
	for k, stride := range strides {
		place += stride * index[k]
	}
	return place
}

// Advance moves an index to the next cell in row-major order, and reports whether there is one.
func Advance(at, shape []int) bool {
	for k := len(at) - 1; k >= 0; k-- {
		if at[k]++; at[k] < shape[k] {
			return true
		}
		at[k] = 0
	}
	return false
}
