package membership

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
	"github.com/tenmix/tenmix/internal/pairing"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Rows are what each node's own cells say of its weights on some corners, with no weight held
// above 0, and their covariances, packed. The weights of a node without data are NaN.
type Rows struct{ Weights, Covariances kernel.Matrix }

// A Simplex is a change of corners.
type Simplex struct {
	// ToWeights takes weights on the old corners to those on the new, and keeps their sum.
	ToWeights kernel.Matrix
	// information is, for each new weight, the Cholesky factor of the information on
	// how it depends on the other shares; nil where the corners were left as they were.
	information []linalg.Packed
	// spacing is how far from each facet its nearest nodes are to be expected, and so how far beyond them it may lie.
	spacing []float64
	// onFacets is the mean part of the nodes that lie on a facet.
	onFacets float64
}

// How far the corners that [Tighten] begins at may be from the answer, in shares.
const (
	Near   = 0.0
	FarOff = 0.1
)

const (
	// witnesses is how many of the most precise nodes place the facets. More would add nothing.
	witnesses = 1000
	// vaguest is the sd of a share past which its node says nothing about a facet.
	vaguest = 0.2
)

// Tighten finds the tightest simplex that the nodes' noise allows.
//
// A fit is as good with its corners moved outwards, so only the spread of the shares can place
// them. Across each facet, a share is taken to be 0 for some nodes and exponential for the
// rest, plus its noise. Each facet is tilted in turn to make that most likely: it comes to lie
// through the middle of the nodes that are on it, and just outside those that only come near.
// A blur that is added to the noise at first lets a facet feel nodes from afar.
func Tighten(ctx context.Context, rows Rows, blur float64) *Simplex {
	r := rows.Weights.Cols
	simplex := &Simplex{ToWeights: linalg.Identity(r)}
	nodes, finest := rows.witnesses()
	if nodes.Weights.Rows < 4*r || r == 1 || finest < 1e-9 {
		return simplex
	}
	facets := make([]facet, r)
	for j := range facets {
		facets[j] = facet{own: j, onIt: 0.5}
	}
	for calm := 0; calm < 2; blur /= 2 {
		if blur < finest {
			blur, calm = 0, calm+1
		}
		now, tilts := simplex.Apply(ctx, nodes), linalg.Identity(r)
		parallel.Shares(ctx, r, r, func(j, _, _ int) { facets[j].fit(now, blur, tilts.Row(j)) })
		if !simplex.tilt(ctx, tilts) {
			break
		}
		simplex.information, simplex.spacing, simplex.onFacets = nil, nil, 0
		for _, f := range facets {
			simplex.spacing = append(simplex.spacing, float64(r-1)*(1-f.onIt)*(1-f.onIt)/f.rate/float64(nodes.Weights.Rows))
			simplex.information, simplex.onFacets = append(simplex.information, f.information), simplex.onFacets+f.onIt/float64(r)
		}
	}
	return simplex
}

// witnesses returns the shares of the most precise nodes, and an sd that a tenth of those are under.
func (rows Rows) witnesses() (nodes Rows, finest float64) {
	r, stride := rows.Weights.Cols, 1+rows.Weights.Rows/(8*witnesses)
	var found []Node
	for i := 0; i < rows.Weights.Rows; i += stride {
		if node := (Node{rows.Weights.Row(i), rows.Covariances.Row(i)}); linalg.Sum(node.Weights) > 0 {
			if node = node.shares(); node.spread() < vaguest {
				found = append(found, node)
			}
		}
	}
	if len(found) == 0 {
		return nodes, 0
	}
	slices.SortStableFunc(found, func(a, b Node) int { return cmp.Compare(a.spread(), b.spread()) })
	found = found[:min(len(found), witnesses)]
	nodes = Rows{kernel.NewMatrix(len(found), r), kernel.NewMatrix(len(found), pairing.Count(r))}
	for i, node := range found {
		copy(nodes.Weights.Row(i), node.Weights)
		copy(nodes.Covariances.Row(i), node.Covariance)
	}
	return nodes, found[len(found)/10].spread()
}

// LeastShares returns, for each community, the lowest share that some node is surely under; 0 if none is surely negative.
func (rows Rows) LeastShares() []float64 {
	const sds = 2
	least := make([]float64, rows.Weights.Cols)
	for i := range rows.Weights.Rows {
		if node := (Node{rows.Weights.Row(i), rows.Covariances.Row(i)}); linalg.Sum(node.Weights) > 0 {
			node = node.shares()
			for j, share := range node.Weights {
				least[j] = min(least[j], share+sds*math.Sqrt(max(0, node.Covariance[pairing.Index(j, j)])))
			}
		}
	}
	return least
}

// distance is how far the facets are from the old ones, in squared standard errors for each number that places them.
func (s *Simplex) distance() (sum float64) {
	for j, factor := range s.information {
		tilt := slices.Delete(slices.Clone(s.ToWeights.Row(j)), j, j+1)
		for a := range tilt {
			along := 0.0
			for b := a; b < len(tilt); b++ {
				along += factor[pairing.Index(a, b)] * tilt[b]
			}
			sum += along * along / float64(len(tilt)*len(s.information))
		}
	}
	return sum
}

// tilt adopts new facets, scaled so that weights keep their sum, if they bound a simplex.
func (s *Simplex) tilt(ctx context.Context, facets kernel.Matrix) bool {
	var scales mat.VecDense
	if scales.SolveVec(facets.Dense().T(), mat.NewVecDense(facets.Rows, slices.Repeat([]float64{1}, facets.Rows))) != nil || !(mat.Min(&scales) > 0) {
		return false
	}
	s.ToWeights = linalg.Mul(ctx, linalg.ScaledRows(facets, scales.RawVector().Data), s.ToWeights)
	return true
}

// Apply returns rows in terms of the new corners.
func (s *Simplex) Apply(ctx context.Context, rows Rows) Rows {
	r := s.ToWeights.Rows
	out := Rows{linalg.Dots(ctx, rows.Weights, s.ToWeights), kernel.NewMatrix(rows.Covariances.Rows, rows.Covariances.Cols)}
	_ = EachRun(context.WithoutCancel(ctx), out.Covariances.Rows, func(from, to int) { // which cannot fail
		scratch := make([]float64, r)
		for i := from; i < to; i++ {
			linalg.Packed(out.Covariances.Row(i)).Transform(s.ToWeights, rows.Covariances.Row(i), scratch)
		}
	})
	return out
}

// variance is what the doubt about a facet adds to that share of a node.
func (s *Simplex) variance(j int, shares, scratch []float64) float64 {
	others := append(append(scratch[:0], shares[:j]...), shares[j+1:]...)
	s.information[j].Solve(others)
	return floats.Dot(others[:j], shares[:j]) + floats.Dot(others[j:], shares[j+1:]) + s.spacing[j]*s.spacing[j]
}

// A facet is where one share is 0.
type facet struct {
	own         int
	onIt        float64 // the part of the nodes that have none of that share
	rate        float64 // of the exponential law of the others
	information linalg.Packed
}

// fit adds multiples of the other shares to the facet's own, by a few Newton steps.
func (f *facet) fit(nodes Rows, blur float64, tilt []float64) {
	n, r := nodes.Weights.Rows, nodes.Weights.Cols
	others, heights, sds := kernel.NewMatrix(n, r-1), make([]float64, n), make([]float64, n)
	for i := range n {
		row := nodes.Weights.Row(i)
		copy(others.Row(i)[copy(others.Row(i), row[:f.own]):], row[f.own+1:])
		heights[i], sds[i] = row[f.own], math.Sqrt(nodes.Covariances.Row(i)[pairing.Index(f.own, f.own)]+blur*blur)+1e-12
	}
	moved, slopes, bends := make([]float64, n), make([]float64, n), make([]float64, n)
	const steps, halvings = 3, 8
	for range steps {
		f.rate = (1 - f.onIt) / max(linalg.Sum(heights)/float64(n), 0.1/float64(r))
		likelihood, onIt := f.likelihood(heights, sds, slopes, bends)
		f.information = linalg.Pack(linalg.MulT(parallel.Serial, others, linalg.ScaledRows(others, bends)))
		// A tilt is not expected to exceed the size of the simplex, which is what holds a facet that no node is near.
		f.information.Factor(r-1, float64(n))
		step := linalg.Mul(parallel.Serial, kernel.Over(slopes, 1, n), others).Data
		f.information.Solve(step)
		for range halvings {
			floats.AddTo(moved, heights, linalg.Dots(parallel.Serial, kernel.Over(step, 1, r-1), others).Data)
			if after, _ := f.likelihood(moved, sds, slopes, bends); after > likelihood {
				heights, moved = moved, heights
				floats.Add(tilt[:f.own], step[:f.own])
				floats.Add(tilt[f.own+1:], step[f.own:])
				break
			}
			floats.Scale(0.5, step)
		}
		f.onIt = onIt
	}
}

// likelihood returns the log-likelihood of the nodes' heights above the facet, and the part of them that is
// then on it. It sets each node's slope, and its curvature with the mixture's weights held.
func (f *facet) likelihood(heights, sds, slopes, bends []float64) (sum, onIt float64) {
	spike, slab := math.Log(f.onIt/math.Sqrt(2*math.Pi)), math.Log((1-f.onIt)*f.rate)
	for i, height := range heights {
		sd := sds[i]
		z := height / sd
		above := slab - f.rate*height + f.rate*f.rate*sd*sd/2
		const far = 8 // sds, past which the normal law has no mass
		if z-f.rate*sd > far {
			sum, slopes[i], bends[i] = sum+above, -f.rate, 0
			continue
		}
		logPhi, mills := normalTail(z - f.rate*sd)
		on := spike - z*z/2 - math.Log(sd)
		above += logPhi
		ratio := math.Exp(-math.Abs(on - above))
		chance := ratio / (1 + ratio)
		if on > above {
			chance = 1 - chance
		}
		sum, onIt = sum+max(on, above)+math.Log1p(ratio), onIt+chance
		slopes[i] = -chance*z/sd + (1-chance)*(mills/sd-f.rate)
		bends[i] = (chance + (1-chance)*mills*(mills+z-f.rate*sd)) / (sd * sd)
	}
	return sum, (onIt + 1) / float64(len(heights)+2)
}

// normalTail returns the logarithm of the normal distribution function, and its slope.
func normalTail(z float64) (logPhi, mills float64) {
	logDensity := -z*z/2 - math.Log(2*math.Pi)/2
	if z < -20 { // the asymptotic series, as the function underflows
		mills = -z - 1/z
		return logDensity - math.Log(mills), mills
	}
	phi := math.Erfc(-z/math.Sqrt2) / 2
	return math.Log(phi), math.Exp(logDensity) / phi
}
