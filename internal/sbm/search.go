package sbm

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tenmix/tenmix/internal/store"
)

// A Search is the settings of an estimator.
type Search struct {
	K int // communities
	// Tolerance bounds an eigenvector's relative residual, and the mean change
	// of the nodes' probabilities in a step.
	Tolerance float64
	MaxSteps  int
	Seed      uint64
	Progress  func(doing string)
	// Stages keeps the outcome of each stage, for a rerun to skip it.
	Stages store.Stages
	// bold saves passes: the likelihood takes whole steps for as long as they
	// shrink quickly, and leaves out the last.
	bold bool
}

// Initial returns the settings for a start.
func (s Search) Initial() Search {
	s.Tolerance, s.MaxSteps = max(s.Tolerance, 1e-2), min(s.MaxSteps, 20)
	return s
}

// Fit looks for the most likely partition, and returns with it a rough embedding.
// known may hold partitions to start from.
func (g *Counts) Fit(ctx context.Context, s Search, known ...Partition) (joint Embedding, z Partition, err error) {
	m := &model{Counts: g}
	if g.worthShortcut(s.K) {
		found, err := m.shortcut(ctx, s)
		if err != nil || found.Separated && !slices.ContainsFunc(known, func(z Partition) bool { return !z.agrees(found.Partition) }) {
			return found.Embedding, found.Partition, err
		}
	}
	s.Progress("embedding the layers")
	if joint, err = g.Embed(ctx, s.Initial()); err != nil {
		return joint, z, err
	}
	z, err = m.search(ctx, s, joint, known)
	return joint, z, err
}

// FitFrom is [Counts.Fit] from one given start, and no other.
func (g *Counts) FitFrom(ctx context.Context, s Search, start Partition) (joint Embedding, z Partition, err error) {
	if joint, err = g.Embed(ctx, s.Initial()); err != nil {
		return joint, z, err
	}
	m := &model{Counts: g}
	if z = m.refineAll(ctx, s, []Partition{start})[0]; m.recalibrate(ctx, z) {
		z = m.refineAll(ctx, s, []Partition{start})[0]
	}
	return joint, z, ctx.Err()
}

// search refines several starts by the likelihood, and keeps the most likely. Where
// they end apart the likelihood has many peaks, and it goes on to look for a higher one.
func (m *model) search(ctx context.Context, s Search, joint Embedding, known []Partition) (Partition, error) {
	starts, err := m.starts(ctx, s, joint)
	if err != nil {
		return Partition{}, err
	}
	s.Progress("raising the likelihood")
	starts, s.bold = append(starts, known...), m.large()
	peaks := m.refineAll(ctx, s, starts)
	if m.recalibrate(ctx, peaks[0]) {
		peaks = m.refineAll(ctx, s, starts)
	}
	// In a large network it is no accident that two starts end together.
	if len(peaks) == 1 || m.large() && peaks[0].confirmed {
		return peaks[0], ctx.Err()
	}
	// If no community is held as two, splitting and merging has nothing to set free.
	if m.large() {
		if m.assign(ctx, peaks[0].Labels, s.K); m.distinct() {
			return peaks[0], ctx.Err()
		}
	}
	// With many communities in few nodes, which peak a start reaches is partly luck.
	for again, left := s, min(s.K-3, m.affordableTries(s.K)/(4*s.K)); left > 0; left-- {
		again.Seed += 1 << 32
		if starts, err = m.starts(ctx, again, joint); err != nil {
			return Partition{}, err
		}
		peaks = m.refineAll(ctx, s, append(peaks, starts...))
	}
	s.Progress("splitting and merging communities")
	return m.regroup(ctx, s, peaks), ctx.Err()
}

// refineAll returns the distinct partitions that some starts lead to, the likeliest
// first. In a large network, only the leader goes on after a few steps.
func (m *model) refineAll(ctx context.Context, s Search, starts []Partition) (distinct []Partition) {
	refine := func(s Search, start Partition) Partition {
		z := stagedSteps(ctx, m, s, fmt.Sprint("refining ", start.Start, start.K), func() Partition {
			m.assign(ctx, start.Labels, start.K)
			return m.refine(ctx, s)
		})
		z.Start = start.Start
		return z
	}
	heat := s
	if m.large() {
		heat.MaxSteps = s.Initial().MaxSteps
	}
	var peaks []Partition
	for _, start := range starts {
		z, place := refine(heat, start), 0
		for place < len(peaks) && !z.beats(&peaks[place]) {
			place++
		}
		peaks = slices.Insert(peaks, place, z)
	}
	if !peaks[0].Converged && heat.MaxSteps < s.MaxSteps {
		peaks[0] = refine(s, peaks[0])
	}
	for _, z := range peaks {
		if same := slices.IndexFunc(distinct, z.agrees); same >= 0 {
			distinct[same].confirmed = true
		} else {
			distinct = append(distinct, z)
		}
	}
	return distinct
}

// affordableTries is how many more refinements cost next to nothing.
func (m *model) affordableTries(k int) int { return 10_000_000 / (k * m.work(k)) }

// mergeSteps is how many steps follow each of several mergers.
const mergeSteps = 3

// regroup looks for a higher peak near each in turn, by splitting every community
// and merging back to as many. That undoes what no single node's move can: two
// communities held as one, and another in two.
func (m *model) regroup(ctx context.Context, s Search, peaks []Partition) Partition {
	// More communities make more peaks, and a try costs a small network little.
	patience := min(max(m.affordableTries(s.K), 2), 4*s.K)
	steps := mergeSteps
	if m.large() { // its blocks' edges show well enough which to merge next
		steps = 0
	}
	best, random := peaks[0], rand.New(rand.NewPCG(s.Seed, 1))
	for try, failed := 0, 0; try < 4*patience && failed < patience; try++ {
		from := &peaks[try%min(len(peaks), patience/2)]
		halves := from.halved(random) // outside the stage, so that skipping it leaves the later draws alone
		z := stagedSteps(ctx, m, s, "regrouping", func() Partition {
			for m.split(ctx, s, halves); m.q.Cols > s.K && ctx.Err() == nil; m.relax(ctx, s, steps) {
				m.merge(ctx)
			}
			return m.refine(ctx, s)
		})
		if ctx.Err() != nil {
			return best
		}
		if z.Start = from.Start; z.beats(from) {
			*from = z
		}
		if failed++; z.beats(&best) && !z.agrees(best) {
			best, failed = z, 0
		}
	}
	return best
}
