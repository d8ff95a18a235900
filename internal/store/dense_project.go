package store

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/kernel"
	"github.com/tenmix/tenmix/internal/parallel"
)

// A partial is an array with some of its modes contracted.
type partial struct {
	*dense
	applied []*mat.Dense // by mode; nil where the mode is whole
}

// Projector keeps its first contraction, the only one that reads the whole
// array, for as long as that contraction's factors stand. Contracting the mode
// that was updated last serves all the others, so a sweep of d updates costs
// d/(d-1) passes.
func (a *dense) Projector() Projector {
	whole := partial{a, make([]*mat.Dense, len(a.modes))}
	memory := &cmp.Or(a.workspace, new(Workspace)).kept
	project := keeping(func(ctx context.Context, factors []*mat.Dense, k int) (partial, error) {
		return whole.contract(ctx, whole.plan(factors, k, true), factors, memory)
	})
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		if r := whole.plan(factors, k, true); r.end-r.first == len(factors)-1 && a.count() > longestRun*product(a.sizes[r.first:r.end]) {
			return a.projectAtOnce(ctx, r, factors, k)
		}
		return project(ctx, factors, k)
	}
}

// projectAtOnce contracts a run of all the modes but a long one. The result is
// nearly as large as the array, so it is written where it stays.
func (a *dense) projectAtOnce(ctx context.Context, r run, factors []*mat.Dense, k int) (*mat.Dense, error) {
	u := a.unfold(r.first, r.end)
	weights := &dense{sizes: []int{u.nodes}, modes: slices.Concat([]int{k}, a.modes[r.first:r.end])}
	for _, m := range weights.modes[1:] {
		weights.sizes = append(weights.sizes, factors[m].RawMatrix().Cols)
	}
	weights.values.F64 = mat.DenseCopyOf(kronecker(factors, weights.modes[1:]).Dense()).RawMatrix().Data
	var y kernel.Matrix
	w, tasks := weights.matrix(ctx, k), countTasks(a.count(), 0)
	gather := u.gatherer(w)
	y.Resize(u.batches*u.across, w.Cols)
	return y.Dense(), parallel.With(ctx, tasks, func(scratch *[2]kernel.Matrix, task int) {
		for i, end := parallel.Share(u.strips(), tasks, task); i < end; i++ {
			s, z := u.strip(i, &scratch[0]), &scratch[1]
			z.Reset(w.Cols, s.count)
			gather(s, *z, 0, u.nodes)
			kernel.Transpose(y.Part(s.first, 0, s.count, w.Cols), *z)
		}
	})
}

// keeping returns the projector that has the given first contraction.
func keeping(first func(ctx context.Context, factors []*mat.Dense, k int) (partial, error)) Projector {
	var kept partial
	return func(ctx context.Context, factors []*mat.Dense, k int) (*mat.Dense, error) {
		var err error
		if !kept.serves(factors, k) {
			if kept, err = first(ctx, factors, k); err != nil {
				return nil, err
			}
		}
		t := kept
		for run := t.plan(factors, k, false); run.first < run.end; run = t.plan(factors, k, false) {
			if t, err = t.contract(ctx, run, factors, new(kernel.Matrix)); err != nil {
				return nil, err
			}
		}
		return t.matrix(ctx, k).Dense(), nil
	}
}

func (t partial) serves(factors []*mat.Dense, k int) bool {
	for m, factor := range t.applied {
		if factor != nil && (m == k || factor != factors[m]) {
			return false
		}
	}
	return t.dense != nil
}

// contract makes one pass, and puts its result in memory.
func (t partial) contract(ctx context.Context, r run, factors []*mat.Dense, memory *kernel.Matrix) (partial, error) {
	out := partial{&dense{sizes: slices.Clone(t.sizes), modes: t.modes}, slices.Clone(t.applied)}
	for axis := r.first; axis < r.end; axis++ {
		m := t.modes[axis]
		out.sizes[axis], out.applied[m] = factors[m].RawMatrix().Cols, factors[m]
	}
	w := kronecker(factors, t.modes[r.first:r.end])
	u := t.unfold(r.first, r.end)
	if u.lengthwise() { // the result's long axes come last, where vectors suit them
		out.sizes = slices.Concat(out.sizes[r.first:], out.sizes[:r.first])
		out.modes = slices.Concat(out.modes[r.first:], out.modes[:r.first])
	}
	if err := u.contract(ctx, w, memory); err != nil {
		return partial{}, err
	}
	out.values.F64 = memory.Row(0)
	return out, nil
}

// kronecker returns the Kronecker product of the factors of the given modes.
func kronecker(factors []*mat.Dense, modes []int) kernel.Matrix {
	product := kernel.From(factors[modes[0]])
	for _, k := range modes[1:] {
		a, b := product, kernel.From(factors[k])
		product = kernel.NewMatrix(a.Rows*b.Rows, a.Cols*b.Cols)
		for i := range product.Rows {
			for j, v := range a.Row(i / b.Rows) {
				floats.ScaleTo(product.Row(i)[j*b.Cols:][:b.Cols], v, b.Row(i%b.Rows))
			}
		}
	}
	return product
}

// contract sets the first row of sums to w' M. Tasks own strips; if those are
// too few, the nodes are cut into parts as well, each with a row of sums.
func (u *unfolding) contract(ctx context.Context, w kernel.Matrix, sums *kernel.Matrix) error {
	fibres, strips := u.batches*u.across, u.strips()
	cells := fibres * u.nodes
	parts := min(pieces(countTasks(cells, fibres*w.Cols), strips), pieces(u.nodes, u.depth))
	owners := min(strips, max(countTasks(cells, 0), cells>>20))
	perBatch := u.across
	if u.lengthwise() {
		perBatch = fibres
	}
	gather := u.gatherer(w)
	sums.Resize(parts, fibres*w.Cols)
	err := parallel.With(ctx, parts*owners, func(scratch *kernel.Matrix, task int) {
		part := task / owners
		from, to := parallel.Share(u.nodes, parts, part)
		all := kernel.Over(sums.Row(part), sums.Cols/perBatch, perBatch)
		for i, end := parallel.Share(strips, owners, task%owners); i < end; i++ {
			s := u.strip(i, scratch)
			z := all.Part(s.batch*w.Cols, s.first, w.Cols, s.count)
			z.Clear() // here, where it stays in cache
			gather(s, z, from, to)
		}
	})
	for part := 1; part < parts; part++ {
		floats.Add(sums.Row(0), sums.Row(part))
	}
	return err
}
