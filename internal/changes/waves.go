package changes

import (
	"math"
	"slices"
)

// estimateHazards fits one rate of moves to the ordinary steps, and one to each wave: a step
// at which far more nodes move. It reports whether the rate and the waves have settled.
func (m *tracker) estimateHazards() (settled bool) {
	layers, old := m.Len(), m.waves
	isWave := func(waves []point, t int) bool {
		return slices.ContainsFunc(waves, func(w point) bool { return w.at == t })
	}
	moves, exposures := make([]float64, layers), make([]float64, layers)
	for t := 1; t < layers; t++ {
		for i, life := range m.lives {
			if life.from < t && t < life.to {
				moves[t], exposures[t] = moves[t]+float64(m.moving[t][i]), exposures[t]+m.steps[t]
			}
		}
	}
	// The prior is one move in one further step.
	ordinary := func(waves []point) (moved, exposure float64) {
		moved, exposure = 1, float64(m.Nodes)
		for t := range moves {
			if !isWave(waves, t) {
				moved, exposure = moved+moves[t], exposure+exposures[t]
			}
		}
		return moved, exposure
	}

	moved, exposure := ordinary(old)
	before := m.rate
	rates, gains := make([]float64, layers), make([]float64, layers)
	for t := 1; t < layers; t++ {
		usual := moved / exposure
		if !isWave(old, t) {
			usual = (moved - moves[t]) / (exposure - exposures[t])
		}
		rates[t], gains[t] = m.surplus(t, min(usual*m.steps[t], mostHazard))
	}
	// A wave casts a shadow on the steps around it, until it has its own hazard. So a run of strong steps gives only its strongest.
	m.waves = nil
	for t, strongest := 1, (point{}); t <= layers; t++ {
		w := point{at: t, p: 1}
		if t < layers && (min(t, layers-t) >= shortest || layers < FewestLayers) {
			w.p = corrected(math.Erfc(math.Sqrt(gains[t]))/2, layers)
		}
		switch {
		case w.p > level && strongest.at > 0:
			m.waves, strongest = append(m.waves, strongest), point{}
		case w.p > level:
		case isWave(old, t):
			m.waves = append(m.waves, w)
		case gains[t] > gains[strongest.at]:
			strongest = w
		}
	}
	slices.SortFunc(m.waves, func(a, b point) int { return a.at - b.at })

	moved, exposure = ordinary(m.waves)
	m.setRate(moved / exposure)
	for _, w := range m.waves {
		m.hazards[w.at] = rates[w.at]
	}
	const slightly = 1.1
	return max(m.rate/before, before/m.rate) < slightly && slices.EqualFunc(old, m.waves, func(a, b point) bool { return a.at == b.at })
}

func (m *tracker) setRate(rate float64) {
	m.rate, m.hazards = rate, make([]float64, m.Len())
	for t, step := range m.steps {
		m.hazards[t] = min(rate*step, mostHazard)
	}
}

// mostHazard leaves a node some chance of staying.
const mostHazard = 0.9

// surplus returns the likeliest hazard of step t, if it is above the usual one, and what it gains in log likelihood.
// The likelihood of a node is linear in the hazard, so its probability of a move gives it for all others.
func (m *tracker) surplus(t int, usual float64) (hazard, gain float64) {
	const halvings = 12
	type line struct{ atZero, slope float64 }
	var lines []line
	for i, life := range m.lives {
		if life.from < t && t < life.to {
			moving := float64(m.moving[t][i])
			staying := (1 - moving) / (1 - m.hazards[t])
			lines = append(lines, line{staying, moving/m.hazards[t] - staying})
		}
	}
	rises := func(hazard float64) bool {
		slope := 0.0
		for _, l := range lines {
			slope += l.slope / (l.atZero + hazard*l.slope)
		}
		return slope > 0
	}
	if !rises(usual) {
		return usual, 0
	}
	low, high := usual, mostHazard
	for range halvings {
		if middle := math.Sqrt(low * high); rises(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	for _, l := range lines {
		gain += math.Log((l.atZero + low*l.slope) / (l.atZero + usual*l.slope))
	}
	return low, max(gain, 0)
}
