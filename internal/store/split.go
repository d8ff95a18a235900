package store

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Folds is the number of cells for each that a [Split] holds out.
const Folds = 5

// A Split holds out a share of the cells at random. The choice depends
// on the cell's index alone, so it is the same for all storages and threads.
type Split struct {
	Weights [2]float64 // of the cells that are kept, and of those held out
	fold    int
	keys    [][]uint64 // by mode and node
}

// NewSplit draws a split. If mirrored holds two modes, swapping a cell's nodes
// in them keeps it on its side.
func NewSplit(shape, mirrored []int, seed uint64) Split {
	random, s := rand.New(rand.NewPCG(seed, 1)), Split{keys: make([][]uint64, len(shape))}
	for k, p := range shape {
		s.keys[k] = make([]uint64, p)
		for i := range p {
			s.keys[k][i] = random.Uint64()
		}
	}
	if mirrored != nil {
		s.keys[mirrored[1]] = s.keys[mirrored[0]]
	}
	return s
}

// Along returns a split in which cells stay together if they have the same nodes in the given modes.
func (s Split) Along(modes []int) Split {
	s.keys = slices.Clone(s.keys)
	for k, keys := range s.keys {
		if !slices.Contains(modes, k) {
			s.keys[k] = make([]uint64, len(keys))
		}
	}
	return s
}

// Training returns the split that holds out a fold, with weights under which the other cells stand for all.
func (s Split) Training(fold int) *Split { return s.weighed(fold, Folds/(Folds-1.0), 0) }

// Without returns the split that only leaves a fold out.
func (s Split) Without(fold int) *Split { return s.weighed(fold, 1, 0) }

// Testing returns the split under which a fold's cells stand for all.
func (s Split) Testing(fold int) *Split { return s.weighed(fold, 0, Folds) }

func (s Split) weighed(fold int, kept, held float64) *Split {
	s.fold, s.Weights = fold, [2]float64{kept, held}
	return &s
}

// scramble turns the sum of a cell's keys into a uniform number. The sum alone
// would not do: its top bit has a pattern of low rank.
func scramble(key uint64) uint64 { return key * (key + 1) }

func (s *Split) weight(key uint64) float64 {
	const part = math.MaxUint64 / Folds
	_, held := bits.Sub64(scramble(key)-uint64(s.fold)*part, part, 0)
	return s.Weights[held&1]
}

// sums returns the sum of the keys for each combination of the modes' nodes.
func (s *Split) sums(modes []int) []uint64 {
	sums := []uint64{0}
	for _, k := range modes {
		longer := make([]uint64, 0, len(sums)*len(s.keys[k]))
		for _, sum := range sums {
			for _, key := range s.keys[k] {
				longer = append(longer, sum+key)
			}
		}
		sums = longer
	}
	return sums
}

func (s *Split) weigh(row []float64, key uint64, keys []uint64) {
	for j, other := range keys[:len(row)] {
		row[j] *= s.weight(key + other)
	}
}

// weighCells multiplies each listed cell by its weight, or by the square of that.
func (s *Split) weighCells(values []float64, index [][]int32, square bool) {
	var sums [256]uint64
	if square {
		s = s.weighed(s.fold, s.Weights[0]*s.Weights[0], s.Weights[1]*s.Weights[1])
	}
	for from := 0; from < len(values); from += len(sums) {
		n := min(len(sums), len(values)-from)
		clear(sums[:])
		for k, keys := range s.keys {
			for c, node := range index[k][from:][:n] {
				sums[c] += keys[node]
			}
		}
		s.weigh(values[from:][:n], 0, sums[:])
	}
}

// Holds reports whether a cell is among the given share of them that the split would hold out.
func (s *Split) Holds(at []int, share float64) bool {
	var key uint64
	for k, i := range at {
		key += s.keys[k][i]
	}
	return float64(scramble(key)>>11) < share*(1<<53)
}
