package sbm

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// balances say how far each node sends edges rather than receives them. A degree in and a degree out
// explain that away, although senders and receivers are communities. So each node's balance is also
// taken as Gaussian about its community's, with its binomial noise and a spread that is fitted.
type balances struct {
	// angles holds the arcsine of the root of each node's share of edges out, less their mean. Its variance is 1/4n.
	angles, noise []float64
}

// balanceWeight tempers that likelihood. At full weight, cutting an even spread of balances
// in two would gain just the bit that it costs, and any other shape might pass for communities.
const balanceWeight = 0.5

// newBalances returns nil without direction.
func (c *Counts) newBalances() *balances {
	var sums [2][]float64 // out and in
	for _, v := range c.views {
		if end := (1 - v.mirror) / 2; v.mirror != 0 {
			if sums[end] == nil {
				sums[end] = make([]float64, c.nodes)
			}
			floats.Add(sums[end], v.degrees)
		}
	}
	if sums[0] == nil {
		return nil
	}
	b := &balances{make([]float64, c.nodes), make([]float64, c.nodes)}
	for i, out := range sums[0] {
		const anscombe = 3.0 / 8
		out, in := c.precision*out+anscombe, c.precision*sums[1][i]+anscombe
		b.angles[i], b.noise[i] = math.Atan(math.Sqrt(out/in)), 1/(4*(out+in))
	}
	floats.AddConst(-linalg.Sum(b.angles)/float64(c.nodes), b.angles)
	return b
}

// embed is the start that balances give.
func (b *balances) embed(context.Context, Search) Matrix {
	return kernel.Over(b.angles, len(b.angles), 1)
}

// A balanceFit is the communities' balances.
type balanceFit struct {
	*balances
	means  []float64
	spread float64 // a variance
}

// fit estimates by moments, given each node's probability of each community.
func (b *balances) fit(ctx context.Context, q Matrix, sizes []float64) balanceFit {
	means, excess := linalg.Mul(ctx, kernel.Over(b.angles, 1, q.Rows), q).Data, linalg.SumOfSquares(b.angles)-linalg.Sum(b.noise)
	for c, size := range sizes {
		means[c] /= size + 1 // as if one more node lay at the mean of all
		excess -= means[c] * means[c] * (size + 2)
	}
	return balanceFit{b, means, max(0, excess) / float64(q.Rows)}
}

// addOdds adds node i's log likelihood in each community, up to a constant.
func (f balanceFit) addOdds(odds []float64, i int) {
	scale := balanceWeight / (2 * (f.spread + f.noise[i]))
	for c, mean := range f.means {
		odds[c] -= scale * (f.angles[i] - mean) * (f.angles[i] - mean)
	}
}

// gain is the log likelihood, less that of one community.
func (f balanceFit) gain(q Matrix) (gain float64) {
	whole := max(0, linalg.SumOfSquares(f.angles)-linalg.Sum(f.noise)) / float64(q.Rows)
	odds := make([]float64, q.Cols)
	for i, angle := range f.angles {
		clear(odds)
		f.addOdds(odds, i)
		before := whole + f.noise[i]
		gain += floats.Dot(odds, q.Row(i)) + balanceWeight/2*(angle*angle/before+math.Log(before/(f.spread+f.noise[i])))
	}
	return gain
}
