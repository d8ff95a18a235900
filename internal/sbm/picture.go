package sbm

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/internal/partition"
)

// pictureBins is about how many runs of nodes a picture has, and the most communities that it shows.
const pictureBins = 200

// A Picture is a network's matrix, sorted by community and binned.
type Picture struct {
	Bins []Bin
	// Adjacency holds the mean weight between the nodes of two bins, summed over the layers.
	Adjacency Matrix
}

// A Bin is a run of nodes from one community.
type Bin struct{ Community, Nodes int }

// picture leaves it to the caller to check ctx.
func (g *Network) picture(ctx context.Context, z *Partition, degrees []float64) Picture {
	bins, binOf := binned(z, degrees)
	cells, width := 0, len(bins)+1 // the last is for the nodes not shown
	for _, a := range g.layers {
		cells += len(a.out.index) + z.K
	}
	// The sums are many, so the runs are long.
	sums := kernel.Over(sumRuns(ctx, len(degrees), cells/8, width*width, func(_ *none, sums []float64, from, to int) {
		for _, a := range g.layers {
			for i := from; i < to; i++ {
				row := sums[int(binOf[i])*width:][:width]
				others, weights := a.out.row(i)
				for c, j := range others {
					row[binOf[j]] += weights.at(c) * a.unit
				}
			}
		}
	}), width, width)
	p := Picture{bins, kernel.NewMatrix(len(bins), len(bins))}
	for a, these := range bins {
		for b, those := range bins {
			p.Adjacency.Row(a)[b] = sums.Row(a)[b] / (float64(these.Nodes) * float64(those.Nodes))
		}
	}
	return p
}

// binned cuts each of the first communities into runs of about equal size, by falling degree.
func binned(z *Partition, degrees []float64) (bins []Bin, binOf []int16) {
	n, sizes := len(degrees), partition.Sizes(z.Labels, z.K)[:min(z.K, pictureBins)]
	current, room := make([]int, len(sizes)), make([]int, len(sizes)) // each community's bin, and the nodes it still takes
	for c, size := range sizes {
		current[c] = len(bins) - 1
		for part, parts := 0, max(min(size, 1), size*min(pictureBins, n)/n); part < parts; part++ {
			from, to := parallel.Share(size, parts, part)
			bins = append(bins, Bin{Community: c, Nodes: to - from})
		}
	}
	binOf = make([]int16, n)
	for _, i := range falling(degrees) {
		c := z.Labels[i]
		if c >= len(sizes) {
			binOf[i] = int16(len(bins))
			continue
		}
		if room[c] == 0 {
			current[c]++
			room[c] = bins[current[c]].Nodes
		}
		binOf[i], room[c] = int16(current[c]), room[c]-1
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
