package tenmix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/memory"
)

// maxCore bounds the product of the ranks.
const maxCore = 1_000_000

// spreadRanks gives each mode its rank from the options, or 0 if it is to be chosen.
func (p *problem) spreadRanks() error {
	d := len(p.x.Modes)
	switch p.ranks = make([]int, d); len(p.Ranks) {
	case 0:
	case 1:
		p.ranks = slices.Repeat(p.Ranks, d)
	case d:
		copy(p.ranks, p.Ranks)
	case len(p.sets):
		p.ranks = p.byMode(p.Ranks)
	default:
		names := make([]string, d)
		for k, mode := range p.x.Modes {
			names[k] = mode.Name
		}
		return optionErrorf("%d ranks for %d modes (%s); give --ranks one number for each, or one for all", len(p.Ranks), d, strings.Join(names, ", "))
	}
	if least := slices.Min(p.ranks); least < 0 {
		return optionErrorf("ranks must be 1 or more, not %d", least)
	}
	if n := p.x.Nodes; len(n) > 0 && p.ranks[n[0]] != p.ranks[n[1]] {
		return optionErrorf("modes %q and %q are the same nodes, so --ranks must give them the same rank", p.x.Modes[n[0]].Name, p.x.Modes[n[1]].Name)
	}
	return nil
}

// byMode gives each mode the rank of its set of nodes.
func (p *problem) byMode(bySet []int) []int {
	ranks := make([]int, len(p.x.Modes))
	for s, set := range p.sets {
		for _, k := range set.modes {
			ranks[k] = bySet[s]
		}
	}
	return ranks
}

// checkSizes refuses ranks that exceed their modes, or make too large a core.
func (p *problem) checkSizes() error {
	shape := p.x.Shape()
	for k, r := range p.ranks {
		if r > shape[k] {
			return optionErrorf("rank %d for mode %q exceeds its %d nodes; %s", r, p.x.Modes[k].Name, shape[k], p.tryRanks(shape))
		}
	}
	if productOfOthers(p.ranks, -1) > maxCore {
		return optionErrorf("the product of the ranks exceeds the limit of %d; lower --ranks", maxCore)
	}
	// A fit holds each mode's projection, its loadings' covariances, and a few copies of one.
	var numbers float64
	for k, n := range shape {
		numbers += float64(n) * float64(3*productOfOthers(p.ranks, k)+2*p.ranks[k]*(p.ranks[k]+4))
	}
	return memory.Budget(0).Check(8*numbers, "a fit of these ranks")
}

// checkRanks also refuses ranks that no core has.
func (p *problem) checkRanks() error {
	if err := p.checkSizes(); err != nil {
		return err
	}
	shape, most := p.x.Shape(), p.highestRanks()
	for k, r := range p.ranks {
		if others := productOfOthers(most, k); r > others {
			return optionErrorf("rank %d for mode %q exceeds %d, the product of the other ranks; %s", r, p.x.Modes[k].Name, others, p.tryRanks(shape))
		}
	}
	return nil
}

// highestRanks returns the given ranks, and for those to be chosen their modes' sizes.
func (p *problem) highestRanks() []int {
	ranks := p.x.Shape()
	for k, r := range p.ranks {
		ranks[k] = cmp.Or(r, ranks[k])
	}
	return ranks
}

// productOfOthers multiplies all ranks but the k-th. It stops counting past maxCore.
func productOfOthers(ranks []int, k int) int {
	product := 1
	for m, r := range ranks {
		if m != k {
			product = min(product*min(max(r, 1), maxCore+1), maxCore+1)
		}
	}
	return product
}

// feasible lowers ranks until none exceeds its limit or the product of the others.
func feasible(ranks, limits []int) []int {
	ranks = slices.Clone(ranks)
	for k := range ranks {
		ranks[k] = max(1, min(ranks[k], limits[k]))
	}
	for k := range ranks { // only the largest can exceed the product of the others
		ranks[k] = min(ranks[k], productOfOthers(ranks, k))
	}
	return ranks
}

func (p *problem) tryRanks(limits []int) string {
	var words []string
	for k, r := range feasible(p.highestRanks(), limits) {
		if words = append(words, strconv.Itoa(r)); p.ranks[k] == 0 {
			words[k] = "auto"
		}
	}
	return "try --ranks " + strings.Join(words, ",")
}
