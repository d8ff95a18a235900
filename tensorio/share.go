package tensorio

import (
	"context"
	"os"
	"slices"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/store"
)

// Among several processes, each process lists some of the rows under labels that all agree on.
// The rows of a cell then meet in one process, and whatever is decided from all
// the rows is decided from sums over the processes.

// ownSources returns the range of the files that this process reads: all read a lone one.
func (r *reader) ownSources(n int) (from, to int) {
	if n == 1 {
		return 0, 1
	}
	return comm.Share(r.Communicator, n)
}

// neighbours counts the processes that share this machine's memory.
func (r *reader) neighbours() (n int) {
	if r.Communicator == nil {
		return 1
	}
	own, _ := os.Hostname() // machines without a name count as one
	for _, host := range comm.Gather(r.Communicator, own) {
		if host == own {
			n++
		}
	}
	return n
}

// An outline is a listing without its cells, in a form that can be sent.
type outline struct {
	File                           int
	Modes                          []store.Mode
	Kind                           kind
	Columns, LeftOut               []string
	Value                          string
	Counted, Adds, Binned, Unsized bool
	Nodes                          []int
	Direction                      Direction
	OneWayLayers                   map[string]bool
}

func (l *listing) outline(file int) outline {
	return outline{file, l.modes, l.kind, l.columns, l.leftOut, l.value, l.counted, l.adds, l.binned, l.unsized, l.nodes, l.direction, l.oneWayLayers}
}

func (o outline) listing() *listing {
	return &listing{
		modes: o.Modes, cells: newCells(len(o.Modes), 0), kind: o.Kind, columns: o.Columns, leftOut: o.LeftOut, value: o.Value,
		counted: o.Counted, adds: o.Adds, binned: o.Binned, unsized: o.Unsized, nodes: o.Nodes, direction: o.Direction, oneWayLayers: o.OneWayLayers,
	}
}

// poolConditions tells every process what the conditions met in the rows of all.
func (r *reader) poolConditions() {
	for _, w := range r.wheres {
		w.applied.Store(comm.Any(r.Communicator, w.applied.Load()))
		for i := range w.found {
			w.found[i].Store(comm.Any(r.Communicator, w.found[i].Load()))
		}
	}
}

// poolRows leaves each row of a lone file in one process.
func (r *reader) poolRows(ctx context.Context, l *listing) error {
	if r.Communicator == nil {
		return nil
	}
	r.poolConditions()
	if err := r.unpack(ctx, l); err != nil || r.divided {
		return err
	}
	from, to := comm.Share(r.Communicator, len(l.cells.Values))
	l.keep(ctx, func(cell int) bool { return from <= cell && cell < to })
	return nil
}

// poolFiles leaves every process with a listing of each file, whose cells are in one of them.
func (r *reader) poolFiles(parts []*listing) {
	if r.Communicator == nil {
		return
	}
	r.poolConditions()
	var own []outline
	for file, part := range parts {
		if part != nil {
			own = append(own, part.outline(file))
		}
	}
	for _, o := range slices.Concat(comm.Gather(r.Communicator, own)...) {
		if parts[o.File] == nil {
			parts[o.File] = o.listing()
		}
	}
	all := comm.Gather(r.Communicator, r.Description)
	r.Description = Description{}
	for _, d := range all {
		r.add(&d)
	}
}

// rows counts the cells that the processes has listed.
func (l *listing) rows() int { return comm.Total(l.comm, len(l.cells.Values)) }

// dividedMode returns the longest mode, or for a network the longest of its layers'.
func (r *reader) dividedMode(l *listing) int {
	shape := l.shape()
	if r.Network {
		shape[l.nodes[0]], shape[l.nodes[1]] = 0, 0
	}
	return slices.Index(shape, slices.Max(shape))
}

// regroup brings together the rows of each cell, and those of its mirror image.
// Unless the divided mode is one of the nodes, they are then where they will stay.
func (r *reader) regroup(l *listing) {
	if l.comm == nil {
		return
	}
	k, index := r.dividedMode(l), l.cells.Index
	n, twins := len(l.modes[k].Labels), l.twins(k)
	l.cells.Route(l.comm, func(cell int) int {
		node := 0
		for _, twin := range twins {
			node += int(index[twin][cell])
		}
		return comm.Owner(l.comm, n, node%n)
	})
}

func (r *reader) fromCells(ctx context.Context, l *listing, cells store.Cells) (*store.Tensor, error) {
	if l.comm == nil {
		return store.FromCells(ctx, l.modes, cells)
	}
	return store.DistributeCells(ctx, l.comm, l.modes, r.dividedMode(l), cells)
}
