package sbm

import (
	"cmp"
	"math"
	"slices"
)

// A curve is partitions into ever more communities, the first into one. One without labels only measures the curve.
type curve []Partition

// logBayesFactor is the log odds by which more communities must be more likely.
const logBayesFactor = 3

// likeliest goes up the curve, to each partition that clearly beats the last it took.
func (c curve) likeliest() Partition {
	best := c[0]
	for _, z := range c {
		if z.evidence() > best.evidence()+logBayesFactor {
			best = z
		}
	}
	return best
}

// evidence returns the greatest with at most k communities. Between two partitions it goes by the logarithm of k.
func (c curve) evidence(k float64) (best float64) {
	for i, z := range c[1:] {
		next := max(best, z.evidence())
		if last := float64(c[i].K); float64(z.K) > k {
			return best + (next-best)*math.Log(max(k/last, 1))/math.Log(float64(z.K)/last)
		}
		best = next
	}
	return best
}

// continued adds the finer partitions of another model's curve, with the evidence that they add there.
func (c curve) continued(other curve) curve {
	k := float64(c[len(c)-1].K)
	for _, z := range other {
		if float64(z.K) > k {
			z.Gain += c.evidence(k) - other.evidence(k)
			c = append(c, z)
		}
	}
	return c
}

// marked returns the partitions that clearly beat all coarser ones, the most marked first, and its mark.
//
// Equal communities gain alike at each doubling of their number, until all are found. So a level's mark
// is the least gain for a doubling on the way to it from any coarser level, over the gain of the next doubling.
func (c curve) marked() (levels []Partition, mark float64) {
	// leastGain, half a bit for each node, is added to the latter, so that a faint end does not outdo a strong bend.
	// From half a bit to two, real networks score alike, and the less finds more simulated communities of unequal strength.
	const leastGain = math.Ln2 / 2
	marks, best := map[int]float64{}, 0.0
	for place, z := range c {
		if z.Labels != nil && z.evidence() > best+logBayesFactor {
			best, levels = z.evidence(), append(levels, z)
			k, before := float64(z.K), math.Inf(1)
			for _, coarser := range c[:place] {
				j := float64(coarser.K)
				before = min(before, (best-c.evidence(j))/math.Log2(k/j))
			}
			marks[z.K] = before / (c.evidence(2*k) - best + leastGain*float64(len(z.Labels)))
		}
	}
	if levels == nil {
		return c[:min(len(c), 1)], 0
	}
	slices.SortStableFunc(levels, func(a, b Partition) int { return cmp.Compare(marks[b.K], marks[a.K]) })
	return levels, marks[levels[0].K]
}

// mostLevels bounds the partitions of a result.
const mostLevels = 8

// spaced picks the levels to write: the most marked, the finest, and then by their marks those least like any picked.
func spaced(marked []Partition) []Partition {
	picked := []Partition{marked[0]}
	if finest := slices.MaxFunc(marked, func(a, b Partition) int { return a.K - b.K }); finest.K > marked[0].K {
		picked = append(picked, finest)
	}
	for _, apart := range []float64{2, math.Sqrt2, 1} {
		for _, z := range marked {
			near := func(p Partition) bool { return float64(max(p.K, z.K)) <= apart*float64(min(p.K, z.K)) }
			if len(picked) < mostLevels && !slices.ContainsFunc(picked, near) {
				picked = append(picked, z)
			}
		}
	}
	return picked
}

// nested returns z and the other levels from coarse to fine, each bent to hold the next.
func (c *Counts) nested(z Partition, others []Partition) []Partition {
	slices.SortFunc(others, func(a, b Partition) int { return cmp.Compare(a.K, b.K) })
	levels := []Partition{z}
	for _, other := range slices.Backward(others) {
		if finer := &levels[0]; other.K < finer.K {
			coarse := Partition{Labels: composed(finer.Labels, finer.within(&other))}
			if coarse.K = renumber(coarse.Labels); coarse.K > 1 && coarse.K < finer.K {
				levels = slices.Insert(levels, 0, coarse)
			}
		}
	}
	for _, other := range others {
		if coarser := &levels[len(levels)-1]; other.K > coarser.K {
			if fine := c.divided(coarser, &other); fine.K > coarser.K {
				levels = append(levels, fine)
			}
		}
	}
	return levels
}

// divided returns the communities of fine, each cut back to the one of coarse that has most of it.
// A node left out joins the part of its own coarse community to which it has most edges, or else the largest.
func (c *Counts) divided(coarse, fine *Partition) Partition {
	hosts, largest := fine.within(coarse), coarse.within(fine)
	z := Partition{Labels: slices.Clone(fine.Labels)}
	var reach rowSum
	for i, home := range coarse.Labels {
		if hosts[fine.Labels[i]] == home {
			continue
		}
		reach.reset(fine.K)
		others, weights := c.pool.row(i)
		for cell, j := range others {
			if part := fine.Labels[j]; hosts[part] == home {
				reach.add(int32(part), weights.at(cell))
			}
		}
		if z.Labels[i] = reach.largest(); z.Labels[i] < 0 {
			if z.Labels[i] = largest[home]; hosts[largest[home]] != home {
				z.Labels[i] = fine.K + home
			}
		}
	}
	z.K = renumber(z.Labels)
	return z
}
