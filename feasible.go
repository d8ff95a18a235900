package tenmix

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/tensor"
)

// maxCore bounds the product of the ranks.
const maxCore = 1_000_000

// spreadRanks gives each mode its rank, and checks that a model has such ranks.
func spreadRanks(ranks []int, x *tensor.Tensor) ([]int, error) {
	shape := x.Shape()
	if len(ranks) == 1 {
		ranks = slices.Repeat(ranks, len(shape))
	}
	if len(ranks) != len(shape) {
		names := make([]string, len(shape))
		for k, mode := range x.Modes {
			names[k] = mode.Name
		}
		return nil, optionErrorf("%d ranks for %d modes (%s); give --ranks one number for each, or one for all",
			len(ranks), len(shape), strings.Join(names, ", "))
	}
	for k, r := range ranks {
		name := x.Modes[k].Name
		switch others := productOfOthers(ranks, k); {
		case slices.Min(ranks) < 1:
			return nil, optionErrorf("ranks must be 1 or more, not %d", slices.Min(ranks))
		case r > shape[k]:
			return nil, optionErrorf("rank %d for mode %q exceeds its %d nodes; %s", r, name, shape[k], tryRanks(ranks, shape))
		case r > others:
			return nil, optionErrorf("rank %d for mode %q exceeds %d, the product of the other ranks; %s", r, name, others, tryRanks(ranks, shape))
		}
	}
	if productOfOthers(ranks, -1) > maxCore {
		return nil, optionErrorf("the product of the ranks exceeds the limit of %d; lower --ranks", maxCore)
	}
	return slices.Clone(ranks), nil
}

// productOfOthers multiplies all ranks but the k-th. It stops counting past maxCore.
func productOfOthers(ranks []int, k int) int {
	product := 1
	for m, r := range ranks {
		if m != k {
			product = min(product*min(r, maxCore+1), maxCore+1)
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

func tryRanks(ranks, limits []int) string {
	var words []string
	for _, r := range feasible(ranks, limits) {
		words = append(words, strconv.Itoa(r))
	}
	return "try --ranks " + strings.Join(words, ",")
}

// checkSupport refuses a fit with directions that are rounding and nothing more.
func (p *problem) checkSupport(t *tucker) error {
	held := make([]int, len(t.values))
	for k, values := range t.values {
		held[k] = p.supported(values)
	}
	for k, n := range held {
		if n < p.ranks[k] {
			return fmt.Errorf("the data support only rank %d in mode %q, not %d; %s", n, p.x.Modes[k].Name, p.ranks[k], tryRanks(p.ranks, held))
		}
	}
	return nil
}

// supported counts the singular values that stand above rounding: that of the
// cells' type, or of numbers written with a dozen digits.
func (p *problem) supported(values []float64) int {
	floor := values[0] * max(1e-12, p.x.Rounding())
	if n := slices.IndexFunc(values, func(v float64) bool { return v <= floor }); n >= 0 {
		return n
	}
	return len(values)
}
