package memory

import "unsafe"

// Make is make for arrays that may be large. Those get huge pages where the
// system has them: there are 512 times fewer to fault in, and to look up when
// the array is read at random.
func Make[T int32 | float64](n int) []T {
	const hugePage = 2 << 20
	array := make([]T, n)
	if bytes := n * int(unsafe.Sizeof(T(0))); bytes >= hugePage {
		adviseHuge(unsafe.Slice((*byte)(unsafe.Pointer(&array[0])), bytes))
	}
	return array
}
