// Package leading finds the few heaviest of many items in one pass.
package leading

import (
	"math"
	"slices"
)

// A List holds the heaviest items that it has been offered.
type List struct {
	most    int
	items   []int
	weights []float64
}

// New returns a list with room for the given number of items.
func New(most int) *List { return &List{most: most} }

// Offer adds an item if it is heavy enough. Of equals, the earlier comes first; NaN is left out.
func (l *List) Offer(item int, weight float64) {
	at := len(l.items)
	for at > 0 && weight > l.weights[at-1] {
		at--
	}
	if at < l.most && !math.IsNaN(weight) {
		kept := min(len(l.items), l.most-1)
		l.items, l.weights = slices.Insert(l.items[:kept], at, item), slices.Insert(l.weights[:kept], at, weight)
	}
}

// Items returns the items, the heaviest first.
func (l *List) Items() []int { return l.items }
