package store

import (
	"context"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix/internal/comm"
)

// Heaviest lists the cells, stored or not, at which the product of the nodes' weights is above
// a bound, each with the value 1. It doubles the bound until they are no more than most.
func (x *Tensor) Heaviest(ctx context.Context, weights [][]float64, bound float64, most int) (*List, error) {
	h := newHeavy(weights)
	count := h.count(bound, most)
	for ; count > most; count = h.count(bound, most) {
		bound *= 2
	}
	holders, _ := x.Division()
	from, to := comm.Share(holders, count)
	return x.list(ctx, count, func(yield func([]int, float64) bool) {
		cell := 0
		h.fibres(bound, func(at []int, last []int) bool {
			for _, at[len(at)-1] = range last {
				if cell++; from < cell && cell <= to && !yield(at, 1) {
					return false
				}
			}
			return true
		})
	})
}

// heavy is the weights of each mode's nodes, and those nodes by falling weight.
type heavy struct {
	weights [][]float64
	nodes   [][]int
}

func newHeavy(weights [][]float64) (h heavy) {
	for _, own := range weights {
		sorted, nodes := floats.ScaleTo(make([]float64, len(own)), -1, own), make([]int, len(own))
		floats.ArgsortStable(sorted, nodes)
		floats.Scale(-1, sorted)
		h.weights, h.nodes = append(h.weights, sorted), append(h.nodes, nodes)
	}
	return h
}

// count stops once it is past most.
func (h heavy) count(bound float64, most int) (cells int) {
	h.fibres(bound, func(_, last []int) bool {
		cells += len(last)
		return cells <= most
	})
	return cells
}

// fibres visits each fibre along the last mode that has cells above the bound, with the nodes of those.
func (h heavy) fibres(bound float64, visit func(at, last []int) (more bool)) {
	at, rest := make([]int, len(h.weights)), make([]float64, len(h.weights)+1)
	rest[len(at)] = 1
	for k, weights := range slices.Backward(h.weights) {
		rest[k] = rest[k+1] * weights[0]
	}
	var walk func(k int, product float64) bool
	walk = func(k int, product float64) bool {
		n := sort.Search(len(h.weights[k]), func(i int) bool { return product*h.weights[k][i]*rest[k+1] <= bound })
		if k == len(at)-1 {
			return visit(at, h.nodes[k][:n])
		}
		for i, node := range h.nodes[k][:n] {
			if at[k] = node; !walk(k+1, product*h.weights[k][i]) {
				return false
			}
		}
		return true
	}
	walk(0, 1)
}
