// Package simulate draws data with a known answer: tensors with mixed
// memberships or blocks, and multilayer networks.
//
// A design and its seed fix the data, whatever the number of threads, and
// whether they are kept in memory or streamed to a file.
package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/tensor"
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

const (
	// maxCore bounds the cells of a core, which is held in memory and factorised.
	maxCore = 1 << 20
	// maxHeld bounds the other things that even a streamed design holds in memory.
	maxHeld = 1 << 27
	// huge bounds a design's numbers, and leaves room for sums of their squares.
	huge = 1e100
)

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
		d.Level = float64(d.Cells) / volume(d.Shape)
	}
	d.Level = cmp.Or(d.Level, defaultLevels[d.Noise])
	d.Signal = cmp.Or(d.Signal, 10)
	d.Concentration = cmp.Or(d.Concentration, 1)
	d.Evenness = cmp.Or(d.Evenness, 1)
	return nil
}

func (d *Design) checkShape() error {
	switch order := len(d.Shape); {
	case order < 2 || order > tensor.MaxOrder:
		return fmt.Errorf("a tensor needs from 2 to %d modes, not %d", tensor.MaxOrder, order)
	case len(d.Ranks) != order:
		return fmt.Errorf("%d ranks for %d modes; give one for each mode, or one for all", len(d.Ranks), order)
	}
	for k, p := range d.Shape {
		switch r := d.Ranks[k]; {
		case p < 1:
			return fmt.Errorf("mode %d has %d nodes; it needs at least 1", k+1, p)
		case r < 1 || r > p:
			return fmt.Errorf("rank %d for mode %d is not between 1 and its %d nodes", r, k+1, p)
		case p > maxHeld/r:
			return fmt.Errorf("mode %d has more memberships, %d by %d, than the limit of %d", k+1, p, r, maxHeld)
		}
	}
	core := volume(d.Ranks)
	if core > maxCore {
		return fmt.Errorf("the product of the ranks %v exceeds %d", d.Ranks, maxCore)
	}
	for k, r := range d.Ranks {
		if others := int(core) / r; r > others {
			return fmt.Errorf("rank %d for mode %d exceeds %d, the product of the other ranks", r, k+1, others)
		}
	}
	if volume(d.Shape) >= 1<<62 {
		return fmt.Errorf("the shape %v has too many cells to number", d.Shape)
	}
	return nil
}

func (d *Design) checkNumbers() error {
	if _, ok := defaultLevels[d.Noise]; !ok {
		return fmt.Errorf("unknown noise %q; the kinds are %v", d.Noise, Noises())
	}
	loudest := huge
	switch d.Noise {
	case Bernoulli:
		loudest = 1
	case Poisson:
		loudest = 1 << 53
	}
	return cmp.Or(
		checkRange("the signal", d.Signal, huge),
		checkRange("the concentration", d.Concentration, huge),
		checkRange("the degree spread", d.DegreeSpread, 10),
		checkRange(fmt.Sprintf("the level of %s noise", d.Noise), d.Level, loudest),
		checkRange("the evenness", d.Evenness, huge),
		checkRange("the spread of the noise", d.NoiseSpread, 10),
		checkRange("the share of missing cells", d.Missing, 1),
		checkRange("the spread of missing cells", d.MissingSpread, 10),
		checkRange("the number of cells in each slice", float64(d.Cells)/float64(d.Shape[0]), maxHeld),
	)
}

// checkRange checks that 0 <= v < limit.
func checkRange(name string, v, limit float64) error {
	if v >= 0 && v < limit {
		return nil
	}
	return fmt.Errorf("%s is %g; it must be at least 0 and under %g", name, v, limit)
}

// checkConflicts refuses settings that would otherwise be ignored.
func (d *Design) checkConflicts() error {
	switch {
	case d.NoiseSpread > 0 && d.Noise.counts():
		return fmt.Errorf("%s noise follows from the mean, so it takes no spread", d.Noise)
	case d.Cells > 0 && (d.Noise != Poisson || d.Level > 0):
		return errors.New("a number of cells sets the noise: Poisson, with the mean that gives that many")
	case d.Cells > 0 && (d.Symmetric != nil || d.Missing > 0 || d.FlatMargins):
		return errors.New("sparse counts cannot be symmetric, have missing cells or have flat margins")
	case d.Signal > 0 && d.Noise.counts():
		return fmt.Errorf("the signal of %s data follows from their mean; set the noise level instead", d.Noise)
	case d.Core != nil && (d.Signal > 0 || d.FlatMargins || d.Cells > 0 || d.Level > 0 && d.Noise.counts()):
		return errors.New("a given core is used as it is, so it takes no signal, flat margins, mean or number of cells")
	}
	return nil
}

func (d *Design) checkSymmetry() error {
	if d.Symmetric == nil {
		return nil
	}
	if s := d.Symmetric; len(s) != 2 || s[0] < 0 || s[0] >= s[1] || s[1] >= len(d.Shape) {
		return fmt.Errorf("symmetry needs two of the %d modes, in rising order", len(d.Shape))
	}
	if a, b := d.Symmetric[0], d.Symmetric[1]; d.Shape[a] != d.Shape[b] || d.Ranks[a] != d.Ranks[b] {
		return fmt.Errorf("symmetric modes %d and %d need the same size and rank", a+1, b+1)
	}
	return nil
}

func (d *Design) checkGiven() error {
	if cells := int(volume(d.Ranks)); d.Core != nil && len(d.Core) != cells {
		return fmt.Errorf("the core has %d cells, but ranks %v need %d", len(d.Core), d.Ranks, cells)
	}
	for _, v := range d.Core {
		if math.IsNaN(v) || math.IsInf(v, 0) || v < 0 && d.Noise.counts() {
			return fmt.Errorf("the core holds %g, which cannot be a mean under %s noise", v, d.Noise)
		}
	}
	if d.Memberships != nil && len(d.Memberships) != len(d.Shape) {
		return fmt.Errorf("memberships are given for %d modes, but there are %d", len(d.Memberships), len(d.Shape))
	}
	for k, given := range d.Memberships {
		if given == nil {
			continue
		}
		if first := d.original(k); first != k && given != d.Memberships[first] {
			return fmt.Errorf("mode %d takes its memberships from mode %d, its mirror", k+1, first+1)
		}
		if err := checkMemberships(given, d.Shape[k], d.Ranks[k]); err != nil {
			return fmt.Errorf("memberships of mode %d: %w", k+1, err)
		}
	}
	return nil
}

// original returns the mode that k mirrors, or k itself.
func (d *Design) original(k int) int {
	if d.Symmetric != nil && k == d.Symmetric[1] {
		return d.Symmetric[0]
	}
	return k
}

// volume is the product of sizes, which may overflow an int.
func volume(sizes []int) float64 {
	n := 1.0
	for _, p := range sizes {
		n *= float64(p)
	}
	return n
}
