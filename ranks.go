package tenmix

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/tensor"
)

// The rules that choose a rank.
const (
	// HeldOutRule keeps the directions that a held-out half of the cells confirms.
	HeldOutRule = "held-out cells"
	// ElbowRule is a rule of thumb for data with no noise floor in reach.
	ElbowRule = "elbow"
)

// A RankChoice is a mode's spectrum, and the number of communities it suggests.
type RankChoice struct {
	Name   string    `json:"name"`
	Rank   int       `json:"rank"`
	Rule   string    `json:"rule"`
	Values []float64 `json:"values"`
	// NoiseEdge is what a value had to exceed; it is 0 under [ElbowRule].
	NoiseEdge float64 `json:"noise_edge"`
}

// Ranks chooses the number of communities in each mode of x, as the estimators
// do when none is given. Two modes that are the same nodes share one entry.
func Ranks(ctx context.Context, x *tensor.Tensor, opts Options) ([]RankChoice, error) {
	opts.Ranks = nil
	p, err := newProblem(ctx, x, opts, (*problem).checkRanks)
	if err != nil {
		return nil, err
	}
	c, err := p.chooseRanks(ctx)
	if err != nil {
		return nil, err
	}
	return c.modes, nil
}

// A choice is how the ranks were chosen. Its slices go by set.
type choice struct {
	modes []RankChoice
	open  []bool // the rank was not given
	// least is the most directions confirmed in a set, if the elbow overrode them.
	least int
	// floored names the sets whose spectrum ended in a floor.
	floored []string
}

// chooseRanks fills in the ranks that were not given.
func (p *problem) chooseRanks(ctx context.Context) (*choice, error) {
	verdicts, floorless, err := p.search(ctx)
	if err != nil {
		return nil, err
	}
	c, ranks := &choice{}, make([]int, len(p.sets))
	for s, v := range verdicts {
		c.modes = append(c.modes, RankChoice{Name: p.sets[s].Name, Rule: HeldOutRule, Values: p.inUnits(v.values...), NoiseEdge: p.inUnits(v.edge)[0]})
		c.open, ranks[s] = append(c.open, p.ranks[p.sets[s].modes[0]] == 0), v.count
		if v.floored {
			c.floored = append(c.floored, p.sets[s].Name)
		}
	}
	if floorless {
		c.least = slices.Max(ranks)
		spectra, err := p.unfoldingSpectra(ctx)
		if err != nil {
			return nil, err
		}
		for s, values := range spectra {
			// A set whose few directions all stand far clear needs no rule of thumb.
			if len(values) < elbowWindow && ranks[s] < len(values) && verdicts[s].hasGap() {
				continue
			}
			c.modes[s], ranks[s] = RankChoice{Name: p.sets[s].Name, Rule: ElbowRule, Values: p.inUnits(values...)}, secondElbow(values)
		}
	}
	suggested := p.byMode(ranks)
	if m := p.mirrored; m != nil {
		suggested[m[0]] = min(suggested[m[0]], suggested[m[1]])
		suggested[m[1]] = suggested[m[0]]
	}
	p.settle(suggested)
	for s, set := range p.sets {
		c.modes[s].Rank = p.ranks[set.modes[0]]
	}
	return c, p.checkSizes()
}

// settle takes the suggested ranks where none was given, and moves them as little
// as it must for a core of these ranks to exist.
func (p *problem) settle(suggested []int) {
	given, shape := slices.Clone(p.ranks), p.x.Shape()
	for k, r := range given {
		if r == 0 {
			p.ranks[k] = max(1, suggested[k])
		}
	}
	for k, r := range given {
		for r > productOfOthers(p.ranks, k) {
			lowest := -1
			for s, set := range p.sets {
				if m := set.modes[0]; given[m] == 0 && p.ranks[m] < shape[m] && (lowest < 0 || p.ranks[m] < p.ranks[p.sets[lowest].modes[0]]) {
					lowest = s
				}
			}
			if lowest < 0 {
				break
			}
			for _, m := range p.sets[lowest].modes {
				p.ranks[m]++
			}
		}
	}
	for k, r := range feasible(p.ranks, shape) {
		if given[k] == 0 {
			p.ranks[k] = r
		}
	}
}

func (c *choice) describe(f *Fit) {
	byRule := map[string][]string{}
	for s, m := range c.modes {
		if c.open[s] {
			byRule[m.Rule] = append(byRule[m.Rule], m.Name)
		}
	}
	if names := byRule[HeldOutRule]; names != nil {
		f.note("In %s, the rank is the number of directions that a held-out half of the cells confirmed.", list(names))
	}
	if c.floored != nil {
		f.note("In %s, the many weaker directions past a wide gap were taken for a floor. A diagonal of zeros or ones gives such a floor, and bends the fit a little; --diagonal missing leaves it out.", list(c.floored))
	}
	if !slices.ContainsFunc(f.Modes, func(m ModeFit) bool { return m.Rank > 1 }) {
		f.note("No second community stands out. If a few cells dwarf the rest, try --transform log1p.")
	}
	if names := byRule[ElbowRule]; names != nil {
		f.note("In %s, the rank is the elbow of the spectrum, a rule of thumb: %d directions or more stand above the noise, with no clear end. Try other --ranks too.", list(names), c.least)
	}
}
