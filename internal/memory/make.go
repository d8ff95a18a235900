package memory

import "unsafe"

// Make is make for long arrays of numbers. It asks for huge pages, as NumPy does:
// they take far fewer faults to fill, and far fewer misses to read at random.
func Make[T int32 | float32 | float64](n int) []T { return makeHuge[T](n) }

// Grow makes room for more items by doubling a list, which append would copy three times as often.
func Grow[T any](list []T, more int) []T {
	if len(list)+more <= cap(list) {
		return list
	}
	return append(makeHuge[T](2*len(list) + more)[:0], list...)
}

func makeHuge[T any](n int) []T {
	const worthwhile = 4 << 20 // bytes
	array := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= worthwhile {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), size))
	}
	return array
}
