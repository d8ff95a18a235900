package tensor

import (
	"math/rand/v2"

	"github.com/tenmix/tenmix/internal/kernel"
)

// A View maps each cell to its residual from a fit, or to a function of that.
// Missing cells become 0, so the zero View fills the gaps and does nothing else.
//
// No pass visits a sparse tensor's zeros. Where there are such zeros and a Fit,
// a view has no Gram operator, and no Squares if it squares its cells.
type View struct {
	// Fit is subtracted first; nil stands for 0.
	Fit *LowRank
	// Width, if not 0, softens a residual e to e / sqrt(1 + (e/Width)^2).
	Width float64
	// Square squares the outcome.
	Square bool
	// Presence makes every cell 1 that is not missing, whatever else is set.
	Presence bool
	// Split, if set, multiplies each cell by the weight of its half.
	Split *Split
}

// View returns the passes over a view of the cells.
func (x *Tensor) View(v View) Passes {
	if v.Presence {
		v = View{Presence: true}
	}
	return x.noted(x.cells.view(v), &v)
}

func (v *View) loss() kernel.Loss {
	return kernel.Loss{Width: v.Width, Square: v.Square, Presence: v.Presence}
}

// A Split puts each cell into one of two halves at random. The choice depends
// on the cell's index alone, so it is the same for all storages and threads.
type Split struct {
	Weights [2]float64
	keys    [][]uint64 // by mode and node
}

// NewSplit draws a split. If mirrored holds two modes, swapping a cell's nodes
// in them keeps it in its half.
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

// Weighed returns the same split with the given weights.
func (s Split) Weighed(first, second float64) *Split {
	s.Weights = [2]float64{first, second}
	return &s
}

// scramble turns the sum of a cell's keys into a uniform number. The sum alone
// would not do: its top bit has a pattern of low rank.
func scramble(key uint64) uint64 { return key * (key + 1) }

func (s *Split) weight(key uint64) float64 { return s.Weights[scramble(key)>>63] }
