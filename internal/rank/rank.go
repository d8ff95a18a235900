// Package rank knows which ranks a tensor of a given shape can have. Ranks go
// by mode, and 0 stands for one that is yet to be chosen.
package rank

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/store"
)

// maxCore bounds the product of the ranks.
const maxCore = 1_000_000

// Spread gives each mode of x its rank, from none, one for all, one for each mode, or one for each set of nodes.
func Spread(x *store.Tensor, asked []int) ([]int, error) {
	d := len(x.Modes)
	ranks := make([]int, d)
	switch len(asked) {
	case 0:
	case 1:
		ranks = slices.Repeat(asked, d)
	case d:
		copy(ranks, asked)
	case d - len(x.Nodes)/2:
		ranks = ByMode(x, asked)
	default:
		return nil, message.OptionErrorf("%d ranks for %d modes (%s); give {ranks} one number for each, or one for all", len(asked), d, strings.Join(x.Names(), ", "))
	}
	if least := slices.Min(ranks); least < 0 {
		return nil, message.OptionErrorf("ranks must be 1 or more, not %d", least)
	}
	if n := x.Nodes; len(n) > 0 && ranks[n[0]] != ranks[n[1]] {
		return nil, message.OptionErrorf("modes %q and %q are the same nodes, so {ranks} must give them the same rank", x.Modes[n[0]].Name, x.Modes[n[1]].Name)
	}
	return ranks, nil
}

// ByMode gives each mode the rank of its set of nodes.
func ByMode(x *store.Tensor, bySet []int) []int {
	ranks := slices.Clone(bySet)
	if n := x.Nodes; len(n) > 0 {
		ranks = slices.Insert(ranks, n[1], ranks[n[0]])
	}
	return ranks
}

// CheckSizes refuses ranks that exceed their modes, or make too large a core.
func CheckSizes(x *store.Tensor, ranks []int) error {
	shape := x.Shape()
	for k, r := range ranks {
		if r > shape[k] {
			return message.OptionErrorf("rank %d for mode %q exceeds its %d nodes; %s", r, x.Modes[k].Name, shape[k], Suggest(x, ranks, shape))
		}
	}
	if Others(ranks, -1) > maxCore {
		return message.OptionErrorf("the product of the ranks exceeds the limit of %d; lower {ranks}", maxCore)
	}
	// A fit holds each mode's projection, its loadings' covariances, a few copies of one, and each
	// node's label and sums. On a million nodes it peaks at 383 bytes a node with ranks of 2, and at 582 if it chooses them.
	const ownNumbers, likeChosen = 12, 4
	var numbers float64
	for k, n := range shape {
		r := cmp.Or(ranks[k], likeChosen)
		numbers += float64(n) * float64(ownNumbers+3*Others(ranks, k)+2*r*(r+4))
	}
	return memory.Budget(0).Check(8*numbers, fmt.Sprintf("a fit of these ranks to the shape %v", shape))
}

// Check also refuses ranks that no core has.
func Check(x *store.Tensor, ranks []int) error {
	if err := CheckSizes(x, ranks); err != nil {
		return err
	}
	most := Highest(x, ranks)
	for k, r := range ranks {
		if others := Others(most, k); r > others {
			return message.OptionErrorf("rank %d for mode %q exceeds %d, the product of the other ranks; %s", r, x.Modes[k].Name, others, Suggest(x, ranks, x.Shape()))
		}
	}
	return nil
}

// Highest returns the given ranks, and for those to be chosen their modes' sizes.
func Highest(x *store.Tensor, ranks []int) []int {
	highest := x.Shape()
	for k, r := range ranks {
		highest[k] = cmp.Or(r, highest[k])
	}
	return highest
}

// Others multiplies all ranks but the k-th. It stops counting past maxCore.
func Others(ranks []int, k int) int {
	product := 1
	for m, r := range ranks {
		if m != k {
			product = min(product*min(max(r, 1), maxCore+1), maxCore+1)
		}
	}
	return product
}

// Feasible lowers ranks until none exceeds its limit or the product of the others.
func Feasible(ranks, limits []int) []int {
	ranks = slices.Clone(ranks)
	for k := range ranks {
		ranks[k] = max(1, min(ranks[k], limits[k]))
	}
	for k := range ranks { // only the largest can exceed the product of the others
		ranks[k] = min(ranks[k], Others(ranks, k))
	}
	return ranks
}

// Suggest names the ranks within the limits that are nearest to those asked for.
func Suggest(x *store.Tensor, asked, limits []int) message.Text {
	var words []string
	for k, r := range Feasible(Highest(x, asked), limits) {
		if words = append(words, strconv.Itoa(r)); asked[k] == 0 {
			words[k] = "auto"
		}
	}
	return message.Sprintf("try {ranks=%s}", strings.Join(words, ","))
}
