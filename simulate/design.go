// Package simulate draws data with a known answer: tensors with mixed
// memberships or blocks, and multilayer networks.
//
// A design and its seed fix the data, whatever the number of threads, and
// whether they are kept in memory or streamed to a file.
package simulate

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
)

// A Design describes a tensor X = S x_1 Pi_1 ... x_d Pi_d + noise. Zero values
// are the defaults. Designs that differ only in their noise level or missing
// cells share their memberships and their random numbers.
type Design struct {
	Shape []int // default 100, 100, 100
	Ranks []int // one number serves all modes; default 3

	// Signal is the least singular value of any unfolding of the core; default
	// 10. Counts have none: their core has the widest contrast that their mean allows.
	Signal float64
	// FlatMargins draws a core whose average over any one mode is constant, so
	// that the tensor's margins say nothing about the communities.
	FlatMargins bool
	// Core, if set, is used as it is. Its last mode runs fastest.
	Core []float64

	// Concentration is that of the Dirichlet law of mixed memberships. The
	// smaller it is, the purer the nodes. Default 1, or 0.2 with Cells.
	Concentration float64
	// Memberships, if set, has an entry for each mode. Those that are not nil
	// are used in place of drawn ones.
	Memberships []*mat.Dense
	// DegreeSpread is the sd of the logarithm of the nodes' degrees, which
	// scale their slices. Default 0: all are 1.
	DegreeSpread float64

	Noise Noise
	// Level is the size of the noise; each [Noise] says how, and its default.
	Level float64
	// Evenness is b in the Beta(b, b) law of [Unequal] noise; default 1, the uniform law.
	Evenness float64
	// NoiseSpread is the sd of the logarithm of a factor, one for each node, on
	// the noise of its cells. Default 0: no node is noisier than another.
	NoiseSpread float64

	// Symmetric, if set, holds in rising order two modes that are the same
	// nodes. A cell and its mirror are then one draw.
	Symmetric []int

	// Missing is the share of cells that are NaN.
	Missing float64
	// MissingSpread is the sd of the logarithm of a factor, one for each node,
	// on the chance that its cells are missing or, if most are, observed.
	MissingSpread float64

	// Cells, if set, asks for sparse Poisson counts that are expected to add up
	// to this number, and lie mostly where the modes' communities agree. They
	// take time linear in Cells, however large the shape.
	Cells int

	Seed uint64
}

// settle checks the design and fills in its defaults.
func (d *Design) settle() error {
	if len(d.Shape) == 0 {
		d.Shape = []int{100, 100, 100}
	}
	if len(d.Ranks) == 0 {
		d.Ranks = []int{3}
	}
	if len(d.Ranks) == 1 {
		d.Ranks = slices.Repeat(d.Ranks, len(d.Shape))
	}
	if d.Cells > 0 {
		d.Noise, d.Concentration = cmp.Or(d.Noise, Poisson), cmp.Or(d.Concentration, 0.2)
	}
	d.Noise = cmp.Or(d.Noise, Unequal)
	for _, check := range []func() error{d.checkShape, d.checkNumbers, d.checkConflicts, d.checkSymmetry, d.checkGiven} {
		if err := check(); err != nil {
			return err
		}
	}
	if d.Cells > 0 {
		d.Level = float64(d.Cells) / dims.Volume(d.Shape)
	}
	d.Level = cmp.Or(d.Level, defaultLevels[d.Noise])
	d.Signal = cmp.Or(d.Signal, 10)
	d.Concentration = cmp.Or(d.Concentration, 1)
	d.Evenness = cmp.Or(d.Evenness, 1)
	return nil
}

// original returns the mode that k mirrors, or k itself.
func (d *Design) original(k int) int {
	if d.Symmetric != nil && k == d.Symmetric[1] {
		return d.Symmetric[0]
	}
	return k
}
