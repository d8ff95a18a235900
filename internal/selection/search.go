package selection

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/rank"
)

// The search for ranks goes in rounds, each with its own held-out half.
//
// Leaving out half the cells adds noise in proportion to what they hold, so a
// round halves only the residuals from the directions confirmed so far, and sees
// deeper than the last. A set that fills its trial rank gets a higher one. Spare
// columns add noise too, so the last round has few.
const (
	maxRounds    = 12
	spare        = 2       // columns: one for the intercept, and one to be turned down
	few          = 8       // directions; more are believed only if they end in a gap
	largestTrial = 1 << 16 // cells in the core
)

var trialLadder = []int{5, 14, 32}

// search returns the verdicts, and whether the confirmed directions run on with
// no noise floor in reach.
func (sel *Selector) search(ctx context.Context) (best []verdict, floorless bool, err error) {
	b, trial := sel.firstPilot(ctx), sel.affordable(slices.Repeat(trialLadder[:1], len(sel.Sets)), math.Inf(1))
	var tried [][]int // since the pilot last improved
	highest, largest := make([]int, len(sel.Sets)), 1
	for round := range uint64(maxRounds) {
		sel.Progress(fmt.Sprintf("choosing ranks, round %d", round+1))
		verdicts, err := sel.holdOut(ctx, b, sel.ByMode(trial), sel.Seed+round)
		if err != nil {
			return nil, false, err
		}
		floored := slices.ContainsFunc(verdicts, func(v verdict) bool { return v.floored })
		if tried == nil || floored || confirmed(verdicts) > confirmed(best) {
			best = verdicts
		}
		if b, err = sel.nextPilot(ctx, b, best); err != nil {
			return nil, false, err
		}
		sel.cutLeaks(b, best)
		// What a poorer pilot left in its residuals was bent by the shrinking, so its verdicts go.
		better := b.sharper || b.fit != nil && len(b.Core) > largest
		if floored && !better {
			return best, false, nil
		}
		if tried, largest = append(tried, trial), max(largest, len(b.Core)); better {
			tried = nil
		}
		for s, r := range trial {
			highest[s] = max(highest[s], r)
		}
		trial = sel.nextTrial(b, best, highest)
		floorless = slices.ContainsFunc(best, func(v verdict) bool { return v.count > few && !v.hasGap() })
		if floorless && !b.sharper && slices.Max(highest) == slices.Max(trialLadder) ||
			slices.ContainsFunc(tried, func(t []int) bool { return slices.Equal(t, trial) }) {
			break
		}
	}
	if !floorless {
		sel.cutShifts(ctx, b, best)
	}
	return best, floorless, nil
}

// faintest is the weakest direction that the search resolves, beside the strongest.
func (sel *Selector) faintest() float64 { return max(1e-11, sel.Rounding()) }

func counts(verdicts []verdict) []int {
	ranks := make([]int, len(verdicts))
	for s, v := range verdicts {
		ranks[s] = v.count
	}
	return ranks
}

func confirmed(verdicts []verdict) int {
	total := 0
	for _, v := range verdicts {
		total += v.count
	}
	return total
}

// nextTrial returns the ranks to try next, given the highest tried so far.
func (sel *Selector) nextTrial(b pilot, verdicts []verdict, highest []int) []int {
	trial := make([]int, len(verdicts))
	for s, v := range verdicts {
		n := max(v.count, b.Loadings(&sel.Sets[s]).Cols)
		if trial[s] = n + spare; trial[s] > highest[s] {
			rung, _ := slices.BinarySearch(trialLadder, highest[s]+1)
			trial[s] = trialLadder[min(rung, len(trialLadder)-1)]
		} else if n > few {
			trial[s] = highest[s]
		}
	}
	return sel.affordable(trial, math.Inf(1))
}

// affordable lowers ranks to their sets' sizes and then, the highest first,
// until the core is small enough and the fit has no more than so many parameters.
func (sel *Selector) affordable(ranks []int, parameters float64) []int {
	for s, set := range sel.Sets {
		ranks[s] = min(ranks[s], set.Active)
	}
	for slices.Max(ranks) > 1 && (rank.Others(sel.ByMode(ranks), -1) > largestTrial || sel.Parameters(sel.ByMode(ranks)) > parameters) {
		ranks[slices.Index(ranks, slices.Max(ranks))]--
	}
	return ranks
}
