package simulate

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Model is the truth behind a simulated tensor, and the source of its cells.
// Its fields are for reading. Its slices have an entry for each mode.
type Model struct {
	// Design has its defaults filled in.
	Design Design
	// Memberships have a row for each node and a column for each community.
	Memberships []*mat.Dense
	// Pure holds each community's purest node. In drawn memberships these are
	// the first nodes, in order.
	Pure [][]int
	// Communities holds the community in which each node has its largest share.
	Communities [][]int
	// Degrees scale each node's slice, and have a mean of 1. Pure nodes have
	// the largest, so that they stay the corners and the shares stay identified.
	Degrees [][]float64
	// Core holds the community means. Its last mode runs fastest.
	Core []float64

	factors  []*mat.Dense // memberships times degrees
	missing  [][]float64  // each node's factor on the chance of a missing cell
	loudness [][]float64  // and on the noise
}

// Mixed draws a model in which each community has one pure node, and the other
// nodes have Dirichlet memberships.
func Mixed(d Design) (*Model, error) { return newModel(d, dirichlet) }

// Blocks draws a model in which every node is pure. The communities are of
// equal size, the first ones taking any nodes left over.
func Blocks(d Design) (*Model, error) { return newModel(d, equalBlocks) }

// A prior fills rows of zeros with the memberships of the nodes after the pure ones.
type prior func(rows [][]float64, concentration float64, s *stream)

func equalBlocks(rows [][]float64, _ float64, s *stream) {
	for place, i := range s.Perm(len(rows)) {
		rows[i][place%len(rows[i])] = 1
	}
}

// dirichlet normalises Gamma(a) = Gamma(a+1) U^(1/a) draws in logarithms, since
// for a small concentration a they can all underflow.
func dirichlet(rows [][]float64, concentration float64, s *stream) {
	gamma := distuv.Gamma{Alpha: concentration + 1, Beta: 1, Src: s}
	for _, row := range rows {
		for c := range row {
			row[c] = math.Log(gamma.Rand()) - s.ExpFloat64()/max(concentration, 1/huge)
		}
		largest := floats.Max(row)
		for c, v := range row {
			row[c] = math.Exp(v - largest)
		}
		floats.Scale(1/floats.Sum(row), row)
	}
}

func newModel(d Design, draw prior) (*Model, error) {
	if err := d.settle(); err != nil {
		return nil, err
	}
	m := &Model{Design: d, Core: d.Core}
	for k := range d.Shape {
		m.addMode(d.original(k), draw)
	}
	if m.Core == nil {
		var err error
		if m.Core, err = m.drawCore(); err != nil {
			return nil, err
		}
	} else if !floats.Equal(m.Core, d.symmetrized(m.Core)) {
		return nil, fmt.Errorf("the core is not symmetric in modes %d and %d", d.Symmetric[0]+1, d.Symmetric[1]+1)
	}
	return m, nil
}

// addMode appends the nodes of mode k, which are the same each time.
func (m *Model) addMode(k int, draw prior) {
	d := &m.Design
	p, r := d.Shape[k], d.Ranks[k]
	memberships := d.memberships(k, draw)

	degrees := newStream(d.Seed, forDegrees, k).factors(p, d.DegreeSpread)
	pure, largest := make([]int, r), floats.Max(degrees)
	for c := range pure {
		pure[c] = floats.MaxIdx(mat.Col(nil, c, memberships))
		degrees[pure[c]] = largest
	}
	scaleToMeanOne(degrees)

	factor, communities := mat.NewDense(p, r, nil), make([]int, p)
	for i := range p {
		row := memberships.RawRowView(i)
		communities[i] = floats.MaxIdx(row)
		floats.ScaleTo(factor.RawRowView(i), degrees[i], row)
	}

	m.Memberships = append(m.Memberships, memberships)
	m.Pure = append(m.Pure, pure)
	m.Communities = append(m.Communities, communities)
	m.Degrees = append(m.Degrees, degrees)
	m.factors = append(m.factors, factor)
	m.missing = append(m.missing, newStream(d.Seed, forMissing, k).factors(p, d.MissingSpread))
	m.loudness = append(m.loudness, newStream(d.Seed, forLoudness, k).factors(p, d.NoiseSpread))
}

func (d *Design) memberships(k int, draw prior) *mat.Dense {
	if d.Memberships != nil && d.Memberships[k] != nil {
		return d.Memberships[k]
	}
	p, r := d.Shape[k], d.Ranks[k]
	shares := make([]float64, p*r)
	rows := slices.Collect(slices.Chunk(shares, r))
	for c := range r {
		rows[c][c] = 1
	}
	draw(rows[r:], d.Concentration, newStream(d.Seed, forMemberships, k))
	return mat.NewDense(p, r, shares)
}

func checkMemberships(memberships *mat.Dense, nodes, rank int) error {
	if p, r := memberships.Dims(); p != nodes || r != rank {
		return fmt.Errorf("they are %d by %d, not %d by %d", p, r, nodes, rank)
	}
	for i := range nodes {
		if row := memberships.RawRowView(i); floats.HasNaN(row) || floats.Min(row) < 0 || math.Abs(floats.Sum(row)-1) > 1e-9 {
			return fmt.Errorf("row %d, %v, is not a set of shares that sum to 1", i, row)
		}
	}
	return nil
}

// Loadings returns an orthonormal basis for the span of mode k's fibres in the
// tensor of means. Compare it with an estimate up to a rotation.
func (m *Model) Loadings(k int) *mat.Dense {
	basis := mat.DenseCopyOf(m.factors[k].T())
	for c := range m.Design.Ranks[k] {
		v := basis.RawRowView(c)
		for range 2 { // Gram-Schmidt twice is orthogonal to rounding
			for b := range c {
				u := basis.RawRowView(b)
				floats.AddScaled(v, -floats.Dot(u, v), u)
			}
		}
		floats.Scale(1/floats.Norm(v, 2), v)
	}
	return mat.DenseCopyOf(basis.T())
}

// averageNode returns the mean of mode k's memberships times degrees.
func (m *Model) averageNode(k int) []float64 {
	p, r := m.factors[k].Dims()
	average := make([]float64, r)
	for i := range p {
		floats.AddScaled(average, 1/float64(p), m.factors[k].RawRowView(i))
	}
	return average
}
