package sbm

import (
	"slices"

	"github.com/tenmix/tenmix/internal/partition"
)

// A Block is the mean weight from the nodes of one community to those of another.
type Block struct {
	From, To int
	Mean     float64
}

// A layerFit is the blockmodel of one layer, given the communities. The fit at ij is
// out[i] in[j] times the mean of its block.
type layerFit struct {
	blocks []Block // those with an edge, in order
	// out and in hold each node's degrees, over the means of its community.
	out, in []float64
	// squares is the weights' sum of squares, and residual what the fit leaves of it.
	squares, residual float64
}

// A grouping is communities with their members listed.
type grouping struct {
	labels  []int
	members [][]int32
}

func newGrouping(labels []int, k int) grouping {
	z, all := grouping{labels, make([][]int32, k)}, make([]int32, len(labels))
	for c, size := range partition.Sizes(labels, k) {
		z.members[c], all = all[:0:size], all[size:]
	}
	for i, c := range labels {
		z.members[c] = append(z.members[c], int32(i))
	}
	return z
}

// relative returns each value over the mean of its community, and each community's sum of their squares.
func (z grouping) relative(values []float64) (ratios, squares []float64) {
	ratios, squares, sums := make([]float64, len(values)), make([]float64, len(z.members)), make([]float64, len(z.members))
	for i, c := range z.labels {
		sums[c] += values[i]
	}
	for i, c := range z.labels {
		if sums[c] > 0 {
			ratios[i] = values[i] * float64(len(z.members[c])) / sums[c]
			squares[c] += ratios[i] * ratios[i]
		}
	}
	return ratios, squares
}

// blockSums are sums over the cells of a block, each with the product t of its two nodes' relative degrees.
type blockSums struct {
	met                     bool
	weights, weighted       float64 // w and w t
	unknown, unknownSquares float64 // 1 and t², over the cells that do not count
}

// fit measures a layer in one pass. Missing cells do not count, nor does the diagonal where it is empty.
func (a layer) fit(z grouping) (f layerFit) {
	out, in := a.degrees()
	var outSquares, inSquares []float64
	f.out, outSquares = z.relative(out)
	if f.in, inSquares = f.out, outSquares; a.directed() {
		f.in, inSquares = z.relative(in)
	}
	f.blocks = make([]Block, 0, min(len(a.out.index), len(z.members)*len(z.members)))
	sums, met := make([]blockSums, len(z.members)), []int(nil)
	sumsOf := func(j int32) *blockSums {
		s := &sums[z.labels[j]]
		if !s.met {
			s.met, met = true, append(met, z.labels[j])
		}
		return s
	}
	leaveOut := func(i, j int32) {
		s, t := sumsOf(j), f.out[i]*f.in[j]
		s.unknown, s.unknownSquares = s.unknown+1, s.unknownSquares+t*t
	}
	for from, members := range z.members {
		for _, i := range members {
			others, weights := a.out.row(int(i))
			loop := false
			for c, j := range others {
				s, w := sumsOf(j), weights.at(c)
				s.weights, s.weighted, f.squares, loop = s.weights+w, s.weighted+w*f.out[i]*f.in[j], f.squares+w*w, loop || i == j
			}
			if !loop {
				leaveOut(i, i)
			}
			if a.missing != nil {
				others, _ = a.missing.row(int(i))
				for _, j := range others {
					leaveOut(i, j)
				}
			}
		}
		slices.Sort(met)
		for _, to := range met {
			if s := sums[to]; s.weights != 0 {
				mean := s.weights / (float64(len(members))*float64(len(z.members[to])) - s.unknown)
				f.blocks = append(f.blocks, Block{from, to, mean})
				f.residual -= mean * (2*s.weighted - mean*(outSquares[from]*inSquares[to]-s.unknownSquares))
			}
			sums[to] = blockSums{}
		}
		met = met[:0]
	}
	f.residual = min(max(f.squares+f.residual, 0), f.squares)
	return f
}
