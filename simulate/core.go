package simulate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
)

func (m *Model) drawCore() ([]float64, error) {
	d := &m.Design
	s := newStream(d.Seed, forCore, 0)
	if d.Cells > 0 {
		core := assortativeCore(d.Ranks, s)
		floats.Scale(d.Level/m.grandMean(core), core)
		return core, nil
	}

	core := make([]float64, int(dims.Volume(d.Ranks)))
	for c := range core {
		core[c] = s.NormFloat64()
	}
	if d.FlatMargins {
		m.flatten(core)
	}
	core = d.symmetrized(core)

	least := leastSingularValue(core, d.Ranks)
	if least <= 1e-10*floats.Norm(core, 2) {
		return nil, fmt.Errorf("no core of ranks %v has the flat margins or symmetry asked for; try more even ranks", d.Ranks)
	}
	if d.Noise.counts() {
		m.stretch(core)
	} else {
		floats.Scale(d.Signal/least, core)
	}
	return core, nil
}

// assortativeCore has most of its mass on the diagonal, in unequal parts so
// that its singular values lie apart.
func assortativeCore(ranks []int, s *stream) []float64 {
	core := make([]float64, int(dims.Volume(ranks)))
	longest := slices.Max(ranks)
	for c := range core {
		core[c] = s.Float64() * float64(longest) / float64(len(core)) / 2
	}
	for l := range longest {
		c := 0
		for _, r := range ranks {
			c = c*r + l%r
		}
		core[c] += 2 - float64(l)/float64(longest)
	}
	return core
}

// flatten centres every fibre of the core on its mode's average node. That
// costs each unfolding one rank, which adding a constant gives back.
func (m *Model) flatten(core []float64) {
	for k, r := range m.Design.Ranks {
		average, step := m.averageNode(k), stride(m.Design.Ranks, k)
		for start := range core {
			if start/step%r != 0 {
				continue
			}
			centre := 0.0
			for l, w := range average {
				centre += w * core[start+l*step]
			}
			for l := range r {
				core[start+l*step] -= centre
			}
		}
	}
	floats.AddConst(0.5, core) // about as strong as the other directions
}

// symmetrized returns the mean of the core and its mirror, if the design has one.
func (d *Design) symmetrized(core []float64) []float64 {
	if d.Symmetric == nil {
		return core
	}
	r := d.Ranks[d.Symmetric[0]]
	a, b := stride(d.Ranks, d.Symmetric[0]), stride(d.Ranks, d.Symmetric[1])
	mean := make([]float64, len(core))
	for c, v := range core {
		i, j := c/a%r, c/b%r
		mean[c] = (v + core[c+(j-i)*(a-b)]) / 2
	}
	return mean
}

// stretch shifts the core so that the tensor's mean is the level, and scales
// its contrasts until an entry reaches 0 or, for chances, 1.
func (m *Model) stretch(core []float64) {
	level := m.Design.Level
	if len(core) == 1 {
		core[0] = level
		return
	}
	floats.AddConst(-m.grandMean(core), core)
	scale := level / -floats.Min(core)
	if m.Design.Noise == Bernoulli {
		scale = min(scale, (1-level)/floats.Max(core))
	}
	for c, v := range core {
		core[c] = max(level+scale*v, 0)
	}
}

// grandMean is the mean of all cells' means under a core.
func (m *Model) grandMean(core []float64) float64 {
	for k, r := range m.Design.Ranks {
		rest := make([]float64, len(core)/r)
		contract(rest, core, m.averageNode(k))
		core = rest
	}
	return core[0]
}

// contract sets dst to the sum of src's slices along its first mode, weighted.
func contract(dst, src, weights []float64) {
	if len(dst) >= 16 { // long enough for vector loops; the sums are in the same order
		clear(dst)
		for l, w := range weights {
			floats.AddScaled(dst, w, src[l*len(dst):][:len(dst)])
		}
		return
	}
	for c := range dst {
		sum := 0.0
		for l, w := range weights {
			sum += w * src[l*len(dst)+c]
		}
		dst[c] = sum
	}
}

// leastSingularValue is the least over all the core's unfoldings.
func leastSingularValue(core []float64, ranks []int) float64 {
	least := math.Inf(1)
	for k, r := range ranks {
		step := stride(ranks, k)
		unfolding := mat.NewDense(r, len(core)/r, nil)
		for c, v := range core {
			unfolding.Set(c/step%r, c/(step*r)*step+c%step, v)
		}
		var svd mat.SVD
		if !svd.Factorize(unfolding, mat.SVDNone) {
			return 0
		}
		least = min(least, svd.Values(nil)[r-1])
	}
	return least
}
