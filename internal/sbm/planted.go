package sbm

import (
	"context"
	"math"

	"github.com/tenmix/tenmix/internal/partition"
)

// planted is the planted partition model. An edge stays in the community of its first node or, with the
// chance of mixing, goes anywhere; either way it ends at a node in proportion to its degree.
//
// Its likelihood is a sum over communities, and a node can gain only among its neighbours'.
// So a sweep costs the edges, whatever the number of communities.
// Its methods leave it to the caller to check ctx.
type planted struct {
	graph
	volume, mixing float64
	seed           uint64
	sizeTerms      []float64 // n log n, by a community's nodes
}

// evenMixing is where its estimate starts.
const evenMixing = 0.5

func newPlanted(g graph, seed uint64) *planted {
	p := &planted{graph: g, mixing: evenMixing, seed: seed, sizeTerms: make([]float64, g.size()+1)}
	for i, part := range g.parts {
		p.volume, p.sizeTerms[i+1] = p.volume+part.volume, xLogX(float64(i+1))
	}
	return p
}

// A community is a part with its terms of the log likelihood.
type community struct {
	part
	logLift float64 // what an edge gains by lying inside
	score   float64 // that of all such edges, and the term of the labels' prior
}

func (p *planted) scored(c part) community {
	if c.nodes == 0 || c.volume <= 0 {
		return community{part: c, score: p.sizeTerms[c.nodes]}
	}
	logLift := math.Log(1 + (1-p.mixing)*p.volume/(p.mixing*c.volume))
	return community{c, logLift, c.inside*logLift + p.sizeTerms[c.nodes]}
}

// joining returns what the union of a and b gains, with so many edges between them.
// It is -Inf where a bound that takes no logarithm shows that this is under the least.
func (p *planted) joining(a, b *community, between, least float64) float64 {
	// The lift is (v + reach) / v at a volume of v, and 2x / (2 + x) ≤ log(1 + x) ≤ x. It is tight unless b is much the larger.
	reach := (1 - p.mixing) * p.volume / p.mixing
	logLift := a.logLift + b.volume/(a.volume+reach) - b.volume/(a.volume+b.volume/2)
	if (a.inside+b.inside+between)*logLift+p.sizeTerms[a.nodes+b.nodes]-a.score-b.score < least {
		return math.Inf(-1)
	}
	return p.scored(a.joined(b.part, between)).score - a.score - b.score
}

func (p *planted) communities(parts []part) []community {
	communities := make([]community, len(parts))
	for c, part := range parts {
		communities[c] = p.scored(part)
	}
	return communities
}

// agglomerate is the Louvain method on this likelihood: nodes move, and then whole groups of them, in two rounds. The first
// goes by a guide with the same nodes. No move parts two communities that were joined too early. So while there is
// time and it helps, each community falls into the pieces that its own edges give, as in the Leiden
// method, and the rounds start from those. The second keeps apart what either the first or the best so far does.
func (p *planted) agglomerate(ctx context.Context, guide graph) (best Partition) {
	const cellCost = 600 // of two rounds, in products
	try := *p
	first := newPlanted(guide, p.seed).round(ctx, guide, partition.Identity(p.size()))
	try.measure(&first, try.newMover(p.graph, first.Labels).parts())
	for tries := min(spareWork/(cellCost*(len(p.index)+1)), startSteps); ; tries-- {
		z := try.round(ctx, p.graph, common(first.Labels, best.Labels))
		if !z.beats(&best) {
			return best
		} else if tries == 0 {
			return z
		}
		best, try.seed = z, try.seed+1
		first = try.round(ctx, p.inside(z.Labels), partition.Identity(p.size()))
	}
}

// round moves the nodes from some labels along the edges of g, and then ever larger groups of them along all edges.
func (p *planted) round(ctx context.Context, g graph, labels []int) (z Partition) {
	z.Labels = partition.Identity(p.size())
	for whole := p.graph; ; g, labels = whole, partition.Identity(z.K) {
		m := p.newMover(g, labels)
		m.move(ctx, false)
		labels = m.result()
		if z.K = renumber(labels); z.K == g.size() || ctx.Err() != nil {
			z.K = g.size()
			p.measure(&z, whole.parts)
			return z
		}
		whole, z.Labels = whole.contracted(ctx, labels, z.K), composed(z.Labels, labels)
	}
}

// measure fits the mixing to the communities of z by EM, and sets its gain and cost.
func (p *planted) measure(z *Partition, communities []part) {
	const steps = 20
	edges, sizes := p.volume/2, make([]float64, len(communities))
	p.mixing = evenMixing
	for range steps {
		stayed := 0.0
		for _, c := range communities {
			stayed += c.inside * (1 - p.mixing) / (1 - p.mixing + p.mixing*c.volume/p.volume)
		}
		p.mixing = (max(0, edges-stayed) + 1) / (edges + 2)
	}
	z.Gain = edges * math.Log(p.mixing)
	for c, part := range communities {
		z.Gain, sizes[c] = z.Gain+part.inside*p.scored(part).logLift, float64(part.nodes)
	}
	z.Cost = labelCost(sizes)
}

// refine moves the nodes of z, and gives each the probability of its community, given the others'.
func (p *planted) refine(ctx context.Context, z Partition) Partition {
	m := p.newMover(p.graph, z.Labels)
	p.measure(&z, m.parts())
	m.communities = p.communities(m.parts())
	m.move(ctx, true)
	z.Labels, z.Confidence, z.Converged = m.result(), m.confidence(ctx), true
	p.measure(&z, m.parts())
	return z
}
