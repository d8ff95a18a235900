package sbm

import (
	"math"

	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
)

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

// binned cuts each community into runs of about equal size, by falling degree.
func binned(z *Partition, degrees []float64) (bins []Bin, binOf []int32) {
	const most = 200 // bins, and one more at most for each small community
	n, sizes := len(degrees), partition.Sizes(z.Labels, z.K)
	current, room := make([]int, z.K), make([]int, z.K) // each community's bin, and the nodes it still takes
	for c, size := range sizes {
		current[c] = len(bins) - 1
		for part, parts := 0, max(1, size*min(most, n)/n); part < parts; part++ {
			from, to := parallel.Share(size, parts, part)
			bins = append(bins, Bin{Community: c, Nodes: to - from})
		}
	}
	binOf = make([]int32, n)
	for _, i := range falling(degrees) {
		c := z.Labels[i]
		if room[c] == 0 {
			current[c]++
			room[c] = bins[current[c]].Nodes
		}
		binOf[i], room[c] = int32(current[c]), room[c]-1
	}
	return bins, binOf
}

// falling orders positive values in linear time, by their first 8 bits. A picture needs no more.
func falling(values []float64) []int32 {
	const keys = 1 << 15
	key := func(v float64) uint32 { return keys - 1 - math.Float32bits(float32(v))>>16 }
	next, order := make([]int32, keys+1), make([]int32, len(values))
	for _, v := range values {
		next[key(v)+1]++
	}
	for k := range keys {
		next[k+1] += next[k]
	}
	for i, v := range values {
		order[next[key(v)]] = int32(i)
		next[key(v)]++
	}
	return order
}
