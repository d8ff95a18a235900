// Package comm lets the processes of one job add up and exchange what they hold.
//
// Every call is collective: all processes make the same calls in the same order.
// To the functions of this package, a nil Communicator is a process that works alone.
package comm

import (
	"bytes"
	"encoding/gob"
	"slices"
	"unsafe"

	"github.com/tenmix/tenmix/internal/parallel"
)

// A Communicator is one process's link to the others. As in MPI, a link that fails ends
// the job, so there are no errors to return.
type Communicator interface {
	// Rank numbers this process, from 0.
	Rank() int
	Size() int
	// Sum replaces values by their sums over the processes, the same to the bit in every process.
	Sum(values []float64)
	// Exchange sends each process its message, and returns the message from each.
	Exchange(messages [][]byte) [][]byte
}

// Leads reports whether this is the first process, which speaks and writes for all.
func Leads(t Communicator) bool { return t == nil || t.Rank() == 0 }

// Share returns this process's range of n things. It is empty for some if n is small.
func Share(t Communicator, n int) (from, to int) {
	if t == nil {
		return 0, n
	}
	return parallel.Share(n, t.Size(), t.Rank())
}

// Owner returns the process whose [Share] of n things holds the i-th.
func Owner(t Communicator, n, i int) int { return ((i+1)*t.Size() - 1) / n }

// Sum is [Communicator.Sum] of several slices, in one message.
func Sum(t Communicator, parts ...[]float64) {
	switch {
	case t == nil:
	case len(parts) == 1:
		t.Sum(parts[0])
	default:
		all := slices.Concat(parts...)
		t.Sum(all)
		for _, part := range parts {
			all = all[copy(part, all):]
		}
	}
}

// Total adds up a count.
func Total(t Communicator, n int) int { return Totals(t, []int{n})[0] }

// Totals replaces counts by their sums, and returns them.
func Totals(t Communicator, counts []int) []int {
	if t == nil {
		return counts
	}
	sums := make([]float64, len(counts))
	for i, n := range counts {
		sums[i] = float64(n)
	}
	t.Sum(sums)
	for i, sum := range sums {
		counts[i] = int(sum)
	}
	return counts
}

// Any reports whether something holds in any process.
func Any(t Communicator, holds bool) bool {
	if holds {
		return Total(t, 1) > 0
	}
	return Total(t, 0) > 0
}

// Gather returns every process's value, by rank. The values travel as gobs, and
// it is a bug to pass a type that cannot.
func Gather[T any](t Communicator, own T) []T {
	if t == nil {
		return []T{own}
	}
	var message bytes.Buffer
	if err := gob.NewEncoder(&message).Encode(own); err != nil {
		panic(err)
	}
	all := make([]T, t.Size())
	for rank, got := range t.Exchange(slices.Repeat([][]byte{message.Bytes()}, t.Size())) {
		if err := gob.NewDecoder(bytes.NewReader(got)).Decode(&all[rank]); err != nil {
			panic(err)
		}
	}
	return all
}

// Route sends each value to the process that owners names for it. It returns
// those that came here, by their sender's rank and then in the order sent.
func Route[T int32 | float64](t Communicator, values []T, owners []int32) []T {
	size := int(unsafe.Sizeof(T(0)))
	counts, outgoing, messages := make([]int, t.Size()), make([][]T, t.Size()), make([][]byte, t.Size())
	for _, owner := range owners {
		counts[owner]++
	}
	for rank, n := range counts {
		outgoing[rank] = make([]T, 0, n)
		messages[rank] = unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(outgoing[rank]))), n*size)
	}
	for i, owner := range owners {
		outgoing[owner] = append(outgoing[owner], values[i])
	}
	incoming := make([][]T, t.Size())
	for rank, got := range t.Exchange(messages) {
		if len(got) > 0 {
			incoming[rank] = unsafe.Slice((*T)(unsafe.Pointer(&got[0])), len(got)/size)
		}
	}
	return slices.Concat(incoming...)
}
