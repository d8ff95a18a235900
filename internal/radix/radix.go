// Package radix sorts records by their keys, in time that grows with their number.
package radix

import (
	"math/bits"
	"unsafe"

	"github.com/tenmix/tenmix/internal/memory"
)

// MaxDigit is the most bits to sort by in one pass: the ends of more runs would not stay in the cache.
const MaxDigit = 11

// A Record is a key, and what moves with it.
type Record struct{ Key, Load uint64 }

// Make is [memory.Make] for records.
func Make(n int) []Record {
	return unsafe.Slice((*Record)(unsafe.Pointer(unsafe.SliceData(memory.Make[float64](2*n)))), n)
}

// Sort sorts records stably by their keys, less the lowest bits. It moves them
// to and from spare, which is no shorter, and returns the one in which they end.
func Sort(records, spare []Record, ignored int) []Record {
	var varying uint64
	for _, r := range records {
		varying |= r.Key ^ records[0].Key
	}
	spare, varying = spare[:len(records)], varying>>ignored<<ignored
	widest := min(MaxDigit, bits.Len(uint(len(records))))
	for varying != 0 {
		low := bits.TrailingZeros64(varying)
		span := bits.Len64(varying) - low
		passes := (span + widest - 1) / widest
		digit := (span + passes - 1) / passes
		deal(spare, records, low, digit)
		records, spare, varying = spare, records, varying>>(low+digit)<<(low+digit)
	}
	return records
}

// deal is a counting sort by one digit of the keys.
func deal(dst, src []Record, low, digit int) {
	var next [1 << MaxDigit]uint32
	shift, mask := uint(low)&63, uint64(1<<digit-1)&(1<<MaxDigit-1)
	for _, r := range src {
		next[r.Key>>shift&mask]++
	}
	var start uint32
	for d, count := range next[:mask+1] {
		next[d], start = start, start+count
	}
	for _, r := range src {
		d := r.Key >> shift & mask
		dst[next[d]] = r
		next[d]++
	}
}
