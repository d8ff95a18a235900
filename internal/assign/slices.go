// Package assign places new nodes in a fit. With the other modes held, a node's row is the regression of its slice.
package assign

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/internal/words"
)

// Slices are the cells of some nodes, laid out along the labels of a fit.
type Slices struct {
	Labels []string
	// Modes holds the mode that the nodes are in, or the two that share them. Ends has a tensor for each, with the nodes in that mode.
	Modes []int
	Ends  []*store.Tensor
	// Unknown names, by mode, the labels that the fit lacks. Their cells were left out.
	Unknown [][]string
}

// A Request asks for the slices of a tensor's nodes in some modes of a fit.
type Request struct {
	Known  []store.Mode // the fit's
	Modes  []int
	Absent store.Absent // what the cells are of a label that the tensor lacks
	// Undirected makes each pair hold both ways.
	Undirected bool
}

// Align lays x out along the fit's labels. In a network the nodes are those that the
// fit lacks, if there are any, as the others are there only as their partners.
func Align(ctx context.Context, x *store.Tensor, r Request) (*Slices, error) {
	order, err := matchModes(x, r.Known)
	if err != nil {
		return nil, err
	}
	s := &Slices{Modes: r.Modes, Unknown: make([][]string, len(order))}
	places := make([][]int, len(order))
	for k, own := range order {
		places[k] = store.Places(r.Known[k].Labels, x.Modes[own].Labels)
		for i, place := range places[k] {
			if place < 0 {
				s.Unknown[k] = append(s.Unknown[k], x.Modes[own].Labels[i])
			}
		}
	}
	if s.Labels = x.Modes[order[r.Modes[0]]].Labels; len(r.Modes) == 2 && s.Unknown[r.Modes[0]] != nil {
		s.Labels = s.Unknown[r.Modes[0]]
	}
	for _, k := range r.Modes {
		modes, moved := slices.Clone(r.Known), slices.Clone(places)
		modes[k].Labels, moved[k], s.Unknown[k] = s.Labels, store.Places(s.Labels, x.Modes[order[k]].Labels), nil
		end, err := store.Sparse(ctx, modes, r.move(x, order, moved))
		if err = cmp.Or(x.Err(), err); err != nil {
			return nil, err
		}
		s.Ends = append(s.Ends, end)
	}
	return s, nil
}

// matchModes finds each of the fit's modes in x, by its name or else by its place.
func matchModes(x *store.Tensor, known []store.Mode) ([]int, error) {
	names := (&store.Tensor{Modes: known}).Names()
	if len(x.Modes) != len(known) {
		return nil, fmt.Errorf("the data have the modes %s, and the fit has %s", words.List(x.Names()), words.List(names))
	}
	if order := store.Places(x.Names(), names); !slices.Contains(order, -1) {
		return order, nil
	}
	return store.AxesOf(store.RowMajor, len(known)), nil
}

// move returns the cells that have a place in every mode.
func (r Request) move(x *store.Tensor, order []int, places [][]int) store.Cells {
	cells, to := store.Cells{Index: make([][]int32, len(order)), Absent: r.Absent}, make([]int, len(order))
	add := func(at []int, v float64) {
		for k, own := range order {
			if to[k] = places[k][at[own]]; to[k] < 0 {
				return
			}
		}
		for k, i := range to {
			cells.Index[k] = append(cells.Index[k], int32(i))
		}
		cells.Values = append(cells.Values, v)
	}
	mirror := make([]int, len(order))
	for at, v := range x.Stored() {
		if v == 0 && r.Undirected && r.Absent == store.Zero {
			continue
		}
		if add(at, v); r.Undirected && !math.IsNaN(v) {
			a, b := x.Nodes[0], x.Nodes[1]
			copy(mirror, at)
			if mirror[a], mirror[b] = at[b], at[a]; x.At(mirror...) == 0 && v != 0 {
				add(mirror, v)
			}
		}
	}
	return cells
}
