package selection

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenmix/tenmix/internal/observed"
	"github.com/tenmix/tenmix/internal/rank"
	"github.com/tenmix/tenmix/internal/tucker"
)

// A Rule is what settled a rank.
type Rule int

// The rules.
const (
	Given  Rule = iota
	End         // the gain on held-out cells ends sharply
	Marked      // it goes on, and this is its most marked level
	Elbow       // the paper's
)

// A Choice is the ranks, and how they were chosen.
type Choice struct {
	Ranks  []int  // by mode
	Rules  []Rule // by set, as are the curves
	Curves []Curve
}

// ByHeldOutLoss fills in the ranks that are 0.
func ByHeldOutLoss(ctx context.Context, sw *tucker.Sweeper, folds Folds, given []int) (*Choice, error) {
	curves, err := search(ctx, sw, folds)
	if err != nil {
		return nil, err
	}
	c, ranks := &Choice{Curves: curves}, make([]int, len(curves))
	for s := range curves {
		rule, ends := Marked, false
		if ranks[s], ends = curves[s].Level(); ends {
			rule = End
		}
		c.Rules = append(c.Rules, rule)
	}
	// A short mode can run out of nodes before its gain ends. If the others all end, so would it have.
	var short []int
	for s, curve := range curves {
		if curve.Confirmed() == sw.Sets[s].Active {
			short = append(short, s)
		} else if c.Rules[s] != End {
			return c, c.adopt(sw.Data, given, ranks)
		}
	}
	for _, s := range short {
		if len(short) < len(curves) {
			ranks[s], c.Rules[s] = sw.Sets[s].Active, End
		}
	}
	return c, c.adopt(sw.Data, given, ranks)
}

// adopt takes the ranks that the sets suggest, where none was given.
func (c *Choice) adopt(d *observed.Data, given, bySet []int) error {
	suggested := d.ByMode(bySet)
	if m := d.Mirrored; m != nil {
		suggested[m[0]] = min(suggested[m[0]], suggested[m[1]])
		suggested[m[1]] = suggested[m[0]]
	}
	c.Ranks = c.settle(d, given, suggested)
	for s, set := range d.Sets {
		if given[set.Modes[0]] != 0 {
			c.Rules[s] = Given
		}
	}
	return rank.CheckSizes(d.X, c.Ranks)
}

// settle takes the suggested ranks where none was given, and moves them as little as it must for a core of these ranks to exist.
// The others rise to carry a rank that was given. For one that was suggested they rise only as far as they were confirmed.
func (c *Choice) settle(d *observed.Data, given, suggested []int) []int {
	ranks, shape := slices.Clone(given), d.X.Shape()
	var confirmed []int
	for s := range d.Sets {
		confirmed = append(confirmed, c.Curves[s].Confirmed())
	}
	for k, r := range given {
		ranks[k] = cmp.Or(r, max(1, suggested[k]))
	}
	for k, r := range given {
		most := shape
		if r == 0 {
			most = d.ByMode(confirmed)
		}
		for ranks[k] > rank.Others(ranks, k) {
			lowest := -1
			for s, set := range d.Sets {
				if m := set.Modes[0]; given[m] == 0 && !slices.Contains(set.Modes, k) && ranks[m] < most[m] && (lowest < 0 || ranks[m] < ranks[d.Sets[lowest].Modes[0]]) {
					lowest = s
				}
			}
			if lowest < 0 {
				break
			}
			for _, m := range d.Sets[lowest].Modes {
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
