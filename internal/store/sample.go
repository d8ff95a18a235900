package store

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/dims"
)

// Sample returns about n of the observed cells in sorted order, or all if there
// are no more. observed is their number.
func (x *Tensor) Sample(ctx context.Context, n int, observed float64, seed uint64) Cells {
	share := float64(n) / observed
	holders, _ := x.Division()
	if observed < x.Size()/16 { // too few to find by chance
		cells := pooledCells(holders, x.sift(share, seed)).observed(ctx)
		_ = cells.Sort(context.WithoutCancel(ctx), x.Shape()) // only a cancelled sort fails
		return cells
	}
	cells, index := spreadOut(x.Shape(), int(min(share, 1)*x.Size()), seed), make([]int, len(x.Modes))
	for c := range cells.Values {
		for k, nodes := range cells.Index {
			index[k] = int(nodes[c])
		}
		cells.Values[c] = x.At(index...)
	}
	comm.Sum(holders, cells.Values)
	return cells.observed(ctx)
}

// sift returns a share of the stored cells, chosen by their index alone.
func (x *Tensor) sift(share float64, seed uint64) Cells {
	cells, split := Cells{Index: make([][]int32, len(x.Modes)), Absent: Missing}, NewSplit(x.Shape(), nil, seed)
	for index, v := range x.Stored() {
		var key uint64
		for k, i := range index {
			key += split.keys[k][i]
		}
		if float64(scramble(key)) <= share*0x1p64 {
			cells.Add(index, v)
		}
	}
	return cells
}

// spreadOut cuts all the places of a shape, in sorted order, into n runs, and draws one from each.
func spreadOut(shape []int, n int, seed uint64) Cells {
	cells := Cells{Values: make([]float64, n), Absent: Missing}
	for range shape {
		cells.Index = append(cells.Index, make([]int32, n))
	}
	random, run := rand.New(rand.NewPCG(seed, 2)), dims.Volume(shape)/float64(n)
	for c := range n {
		from := int(float64(c) * run)
		place := from + random.IntN(int(float64(c+1)*run)-from)
		for k, p := range slices.Backward(shape) {
			place, cells.Index[k][c] = place/p, int32(place%p)
		}
	}
	return cells
}

// Add lists one more cell.
func (c *Cells) Add(index []int, v float64) {
	c.Values = append(c.Values, v)
	for k, i := range index {
		c.Index[k] = append(c.Index[k], int32(i))
	}
}

// observed drops the missing cells, in place.
func (c Cells) observed(ctx context.Context) Cells {
	missing := make([]bool, len(c.Values))
	for cell, v := range c.Values {
		missing[cell] = math.IsNaN(v)
	}
	c.Drop(ctx, missing)
	return c
}

// pooledCells returns the processes' lists, end to end.
func pooledCells(t comm.Communicator, own Cells) Cells {
	all := Cells{Index: make([][]int32, len(own.Index)), Absent: own.Absent}
	for _, c := range comm.Gather(t, own) {
		all.Values = append(all.Values, c.Values...)
		for k, index := range c.Index {
			all.Index[k] = append(all.Index[k], index...)
		}
	}
	return all
}
