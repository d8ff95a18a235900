package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const rowFormat = "%-13s %-8s %-9s %8s %8s %7s %-12s %9s %8s %-11s %s\n"

var header = fmt.Sprintf(rowFormat, "race", "clock", "peer", "tenmix s", "peer s", "ratio", "goal", "tenmix MB", "peer MB", "goal", "answer")

// row shows a standing beside the race's goals.
func (s standing) row(r race) string {
	ours, theirs := medianSeconds(s.ours, r.clock), medianSeconds(s.theirs, r.clock)
	ratio, memory := theirs/ours, peakMegabytes(s.ours)
	speedGoal, memoryGoal := fmt.Sprintf("%gx %s", s.peer.goal, outcome(ratio >= s.peer.goal)), "-"
	if r.memory > 0 && memory > 0 {
		memoryGoal = fmt.Sprintf("%d %s", r.memory, outcome(memory < float64(r.memory)))
	}
	answer := "ok: "
	if !s.verdict.sound {
		answer = "WRONG: "
	}
	return fmt.Sprintf(rowFormat, r.name, r.clock, s.peer.name,
		fmt.Sprintf("%.3f", ours), fmt.Sprintf("%.3f", theirs), fmt.Sprintf("%.1fx", ratio), speedGoal,
		fmt.Sprintf("%.0f", memory), fmt.Sprintf("%.0f", peakMegabytes(s.theirs)), memoryGoal, answer+s.verdict.reason)
}

// A meanRatio sums up the fits of the default method that take their peer long enough to matter.
type meanRatio []float64

func (m *meanRatio) add(s standing, r race) {
	const long = 0.1 // seconds
	if theirs := medianSeconds(s.theirs, r.clock); r.clock == theFit && !slices.Contains(r.command, "--method") && theirs > long {
		*m = append(*m, theirs/medianSeconds(s.ours, r.clock))
	}
}

func (m meanRatio) String() string {
	const goal = 4
	if len(m) == 0 {
		return ""
	}
	mean := stat.GeometricMean(m, nil)
	return fmt.Sprintf("\nGeometric mean of %d default fits: %.1fx; %dx %s\n", len(m), mean, goal, outcome(mean >= goal))
}

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}

func medianSeconds(laps []lap, c clock) float64 {
	n := len(laps)
	seconds := make([]float64, n)
	for i, l := range laps {
		seconds[i] = l.seconds[c]
	}
	slices.Sort(seconds)
	return (seconds[(n-1)/2] + seconds[n/2]) / 2
}

func peakMegabytes(laps []lap) (peak float64) {
	for _, l := range laps {
		peak = max(peak, l.megabytes)
	}
	return peak
}
