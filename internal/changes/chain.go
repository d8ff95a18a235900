package changes

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/linalg"
)

// A chain is the hidden Markov chain of one node. With a step's hazard the node draws a
// community afresh, by the shares of the nodes, and otherwise it stays. So a step costs K, not K².
type chain struct {
	odds    []odds
	hazards []float64
	// likelihoods and posterior have a row for each layer, and a column for each community.
	likelihoods, posterior kernel.Matrix
	moving                 []float64 // the probability of a fresh draw
	path                   []int

	origins []int // where the best path to each layer and community comes from
	state   []float64
}

func (c *chain) reset(all []odds, hazards []float64) {
	layers, k := len(all), len(all[0].shares)
	if c.odds, c.hazards = all, hazards; c.path == nil {
		c.likelihoods, c.posterior = kernel.NewMatrix(layers, k), kernel.NewMatrix(layers, k)
		c.moving, c.path, c.origins = make([]float64, layers), make([]int, layers), make([]int, layers*k)
		c.state = make([]float64, k)
	}
}

func (c *chain) solve() {
	c.forward()
	c.backward()
	c.viterbi()
}

func normalise(values []float64) { floats.Scale(1/linalg.Sum(values), values) }

// forward sets the posterior to the probabilities given the layers so far.
func (c *chain) forward() {
	last := c.odds[0].shares
	for t, hazard := range c.hazards {
		row, likelihoods := c.posterior.Row(t), c.likelihoods.Row(t)
		for a, share := range c.odds[t].shares {
			row[a] = ((1-hazard)*last[a] + hazard*share) * likelihoods[a]
		}
		normalise(row)
		last = row
	}
}

// backward brings in the later layers.
func (c *chain) backward() {
	later := c.state
	for a := range later {
		later[a] = 1
	}
	for t := len(c.hazards) - 1; t > 0; t-- {
		hazard, before := c.hazards[t], c.posterior.Row(t-1)
		floats.Mul(later, c.likelihoods.Row(t))
		fresh := hazard * floats.Dot(later, c.odds[t].shares)
		all := fresh + (1-hazard)*floats.Dot(later, before)
		for a := range later {
			later[a] = ((1-hazard)*later[a] + fresh) / all
			before[a] *= later[a]
		}
		c.moving[t] = fresh / all
		normalise(later)
	}
}

// viterbi finds the likeliest path.
func (c *chain) viterbi() {
	best, k := c.state, len(c.state)
	copy(best, c.odds[0].shares)
	for t, hazard := range c.hazards {
		leader := floats.MaxIdx(best)
		scale, origins, likelihoods := 1/best[leader], c.origins[t*k:][:k], c.likelihoods.Row(t)
		for a, share := range c.odds[t].shares {
			staying, arriving := (1-hazard+hazard*share)*best[a]*scale, hazard*share
			if origins[a] = a; arriving > staying {
				origins[a] = leader
			}
			best[a] = max(staying, arriving) * likelihoods[a]
		}
	}
	label := floats.MaxIdx(best)
	for t := range slices.Backward(c.path) {
		c.path[t], label = label, c.origins[t*k+label]
	}
}
