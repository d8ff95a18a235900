package simulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/tensor"
)

const (
	// maxCore bounds the cells of a core, which is held in memory and factorised.
	maxCore = 1 << 20
	// maxHeld bounds the other things that even a streamed design holds in memory.
	maxHeld = 1 << 27
	// huge bounds a design's numbers, and leaves room for sums of their squares.
	huge = 1e100
)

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
	core := dims.Volume(d.Ranks)
	if core > maxCore {
		return fmt.Errorf("the product of the ranks %v exceeds %d", d.Ranks, maxCore)
	}
	for k, r := range d.Ranks {
		if others := int(core) / r; r > others {
			return fmt.Errorf("rank %d for mode %d exceeds %d, the product of the other ranks", r, k+1, others)
		}
	}
	if dims.Volume(d.Shape) >= 1<<62 {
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
	if cells := int(dims.Volume(d.Ranks)); d.Core != nil && len(d.Core) != cells {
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
