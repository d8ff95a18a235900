// Package dims measures the shapes of tensors.
package dims

// Volume counts the cells of a shape, which in a sparse tensor can overflow an int.
func Volume(shape []int) float64 {
	n := 1.0
	for _, p := range shape {
		n *= float64(p)
	}
	return n
}
