package memory

import "unsafe"

// Make is make for long arrays of numbers. It asks for huge pages, as NumPy does:
// they take far fewer faults to fill, and far fewer misses to read at random.
func Make[T int32 | float32 | float64](n int) []T {
	const worthwhile = 4 << 20 // bytes
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= worthwhile {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}
