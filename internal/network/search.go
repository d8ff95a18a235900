package network

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tenmix/tenmix/internal/kmeans"
)

const (
	// Starts need only be rough.
	startTolerance, startSteps, startRestarts = 1e-2, 20, 10
	// Steps after a split, and after each merger.
	splitSteps, mergeSteps = 20, 3
	// patience is how many regroupings in a row may fail to raise the likelihood.
	patience, maxRegroupings = 2, 10
)

// Rough returns the settings for a start.
func (s Search) Rough() Search {
	s.Tolerance, s.MaxSteps = max(s.Tolerance, startTolerance), min(s.MaxSteps, startSteps)
	return s
}

// Fit refines several starts by the likelihood, and keeps the most likely.
// joint is the network's embedding. Where the starts disagree the likelihood
// has many peaks, and Fit goes on to look for a higher one.
func (g *Counts) Fit(ctx context.Context, s Search, joint Embedding) (Partition, error) {
	m := &model{Counts: g}
	found, err := m.refineStarts(ctx, s, joint)
	if err != nil {
		return Partition{}, err
	}
	best := likeliest(found)
	if !slices.ContainsFunc(found, func(z Partition) bool { return !z.agrees(&best, s.K) }) {
		return best, nil
	}
	s.Progress("splitting and merging communities")
	random := rand.New(rand.NewPCG(s.Seed, 1))
	for try, failed := 0, 0; try < maxRegroupings && failed < patience && ctx.Err() == nil; try++ {
		z := m.regroup(ctx, s, best, random)
		if failed++; z.likelihood > best.likelihood && !z.agrees(&best, s.K) {
			best, failed = z, 0
		}
	}
	return best, ctx.Err()
}

// likeliest prefers the earlier of two partitions that are equally likely but for rounding.
func likeliest(found []Partition) Partition {
	best := found[0]
	for _, z := range found[1:] {
		if z.likelihood > best.likelihood+1e-9*math.Abs(best.likelihood) {
			best = z
		}
	}
	return best
}

func (m *model) refineStarts(ctx context.Context, s Search, joint Embedding) ([]Partition, error) {
	var found []Partition
	try := func(name string, points Matrix) error {
		clusters, err := kmeans.Cluster(ctx, points, kmeans.Problem{K: s.K, Restarts: startRestarts, Seed: s.Seed})
		if err != nil {
			return err
		}
		m.assign(ctx, clusters.Labels, s.K)
		z := m.refine(ctx, s)
		z.Start = name
		found = append(found, z)
		return ctx.Err()
	}
	s.Progress("starting from DC-MASE")
	if err := try("DC-MASE", joint.Vectors); err != nil || s.K == 1 {
		return found, err
	}
	guess := blurred(joint.Vectors, s.Seed)
	for _, start := range m.starts() {
		s.Progress("starting from " + start.name)
		points := start.embed(ctx, s.Rough(), guess)
		ontoSphere(points)
		if err := try(start.name, points); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// refine steps until the probabilities settle, or a community would lose its
// last node. A partition that lacks one from the outset has no likelihood.
func (m *model) refine(ctx context.Context, s Search) Partition {
	z, steps, settled := mostLikely(m.q), 0, false
	for ; steps < s.MaxSteps && !settled && ctx.Err() == nil; steps++ {
		p := m.posterior(ctx)
		next := mostLikely(p)
		if !next.full(s.K) {
			for i, label := range z.Labels {
				z.Confidence[i] = p.Row(i)[label]
			}
			settled = true
			break
		}
		z, settled = next, m.step(ctx, p) < s.Tolerance
	}
	z.Steps, z.Converged, z.likelihood = steps, settled, m.bound()
	if !z.full(s.K) {
		z.likelihood = math.Inf(-1)
	}
	return z
}

// regroup splits every community and merges back to as many. That undoes what
// no single node's move can: two communities held as one, and another in two.
func (m *model) regroup(ctx context.Context, s Search, from Partition, random *rand.Rand) Partition {
	m.split(ctx, from.Labels, s.K, random)
	m.relax(ctx, s, splitSteps)
	for m.q.Cols > s.K && ctx.Err() == nil {
		m.merge(ctx)
		m.relax(ctx, s, mergeSteps)
	}
	if ctx.Err() != nil {
		return from
	}
	z := m.refine(ctx, s)
	z.Start = from.Start
	return z
}
