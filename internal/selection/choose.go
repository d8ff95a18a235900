// Package selection chooses ranks, by what holds on cells that a fit has not seen.
package selection

import (
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A Selector chooses the ranks of the data.
type Selector struct {
	tucker.Sweeper
	Tolerance float64
}

// A Mode is the spectrum of a set of nodes, and the rank that it suggests.
type Mode struct {
	Rank      int
	ByElbow   bool
	Values    []float64 // in the user's units
	NoiseEdge float64
	Given     bool // the rank was not left open
	Floored   bool // the spectrum ended in a floor
}

// A Choice is the ranks, and how they were chosen.
type Choice struct {
	Ranks []int // by mode
	Sets  []Mode
	// Confirmed is the most directions confirmed in a set, if the elbow overrode them.
	Confirmed int
}

// Choose fills in the ranks that are 0.
func (sel *Selector) Choose(ctx context.Context, given []int) (*Choice, error) {
	verdicts, floorless, err := sel.search(ctx)
	if err != nil {
		return nil, err
	}
	c, ranks := &Choice{}, counts(verdicts)
	for s, v := range verdicts {
		c.Sets = append(c.Sets, Mode{Values: sel.InUnits(v.values...), NoiseEdge: sel.InUnits(v.edge)[0], Given: given[sel.Sets[s].Modes[0]] != 0, Floored: v.floored})
	}
	if floorless {
		c.Confirmed = slices.Max(ranks)
		spectra, err := sel.unfoldingSpectra(ctx)
		if err != nil {
			return nil, err
		}
		for s, values := range spectra {
			// A set whose few directions all stand far clear needs no rule of thumb.
			if len(values) < elbowWindow && ranks[s] < len(values) && verdicts[s].hasGap() {
				continue
			}
			m := &c.Sets[s]
			m.ByElbow, m.Values, m.NoiseEdge, ranks[s] = true, sel.InUnits(values...), 0, secondElbow(values)
		}
	}
	suggested := sel.ByMode(ranks)
	if m := sel.Mirrored; m != nil {
		suggested[m[0]] = min(suggested[m[0]], suggested[m[1]])
		suggested[m[1]] = suggested[m[0]]
	}
	c.Ranks = sel.settle(given, suggested)
	for s, set := range sel.Sets {
		c.Sets[s].Rank = c.Ranks[set.Modes[0]]
	}
	return c, rank.CheckSizes(sel.X, c.Ranks)
}

// settle takes the suggested ranks where none was given, and moves them as little
// as it must for a core of these ranks to exist.
func (sel *Selector) settle(given, suggested []int) []int {
	ranks, shape := slices.Clone(given), sel.X.Shape()
	for k, r := range given {
		if r == 0 {
			ranks[k] = max(1, suggested[k])
		}
	}
	for k, r := range given {
		for r > rank.Others(ranks, k) {
			lowest := -1
			for s, set := range sel.Sets {
				if m := set.Modes[0]; given[m] == 0 && ranks[m] < shape[m] && (lowest < 0 || ranks[m] < ranks[sel.Sets[lowest].Modes[0]]) {
					lowest = s
				}
			}
			if lowest < 0 {
				break
			}
			for _, m := range sel.Sets[lowest].Modes {
				ranks[m]++
			}
		}
	}
	for k, r := range rank.Feasible(ranks, shape) {
		if given[k] == 0 {
			ranks[k] = r
		}
	}
	return ranks
}
