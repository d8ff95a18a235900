package simulate

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix/internal/dims"
)

// counts lists the non-zero cells of a Poisson tensor, one slice of the first
// mode at a time, and never visits a zero. Independent Poisson cells are the
// same as a Poisson number of events for each block of the core, each of which
// picks its nodes in proportion to their shares in that block.
func (m *Model) counts() list {
	d := &m.Design
	urns := make([][]urn, len(d.Shape)) // by mode and community
	for k := 1; k < len(urns); k++ {
		for c := range d.Ranks[k] {
			urns[k] = append(urns[k], newUrn(mat.Col(nil, c, m.factors[k])))
		}
	}
	return list{parts: d.Shape[0], draw: func(i int, emit func([]int, float64)) {
		s := newStream(d.Seed, forCells, i)
		rates := make([]float64, stride(d.Ranks, 0))
		contract(rates, m.Core, m.factors[0].RawRowView(i))

		var events []int // by row-major position
		block := make([]int, len(d.Ranks))
		for _, rate := range rates {
			for k := 1; k < len(block); k++ {
				rate *= urns[k][block[k]].total()
			}
			for range int(s.poisson(rate)) {
				position := i
				for k := 1; k < len(block); k++ {
					position = position*d.Shape[k] + urns[k][block[k]].draw(s)
				}
				events = append(events, position)
			}
			dims.Advance(block, d.Ranks)
		}

		slices.Sort(events)
		count, at := 0.0, make([]int, len(d.Shape))
		for e, position := range events {
			if count++; e+1 == len(events) || events[e+1] != position {
				emit(locateIn(at, position, d.Shape), count)
				count = 0
			}
		}
	}}
}
