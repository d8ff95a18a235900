// Package partition works on labels that put each node in one of k communities.
// A node with a negative label is in none.
package partition

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenmix/tenmix/internal/kernel"
)

// Sizes counts the nodes in each community.
func Sizes(labels []int, k int) []int {
	sizes := make([]int, k)
	for _, label := range labels {
		if label >= 0 {
			sizes[label]++
		}
	}
	return sizes
}

// NumberBySize renames the communities by falling size, and then by their first
// node. It returns the old name of each.
func NumberBySize(labels []int, k int) (old []int) {
	sizes, first, names := Sizes(labels, k), make([]int, k), make([]int, k)
	for c := range k {
		old = append(old, c)
	}
	for i, label := range slices.Backward(labels) {
		if label >= 0 {
			first[label] = i
		}
	}
	slices.SortFunc(old, func(a, b int) int { return cmp.Or(sizes[b]-sizes[a], first[a]-first[b], a-b) })
	for name, c := range old {
		names[c] = name
	}
	for i, label := range labels {
		if label >= 0 {
			labels[i] = names[label]
		}
	}
	return old
}

// Softmax turns a node's log odds of each community into probabilities, and returns the log of the odds' sum.
func Softmax(odds []float64) (logSum float64) {
	const negligible = -40
	most, total := slices.Max(odds), 0.0
	for c, v := range odds {
		switch {
		case v == most:
			odds[c] = 1
		case v-most > negligible:
			odds[c] = math.Exp(v - most)
		default:
			odds[c] = 0
		}
		total += odds[c]
	}
	scale := 1 / total
	for c := range odds {
		odds[c] *= scale
	}
	return most + math.Log(total)
}

// Indicators has a row for each label, with a 1 in that label's column.
func Indicators(labels []int, count int) kernel.Matrix {
	z := kernel.NewMatrix(len(labels), count)
	for i, label := range labels {
		if label >= 0 {
			z.Row(i)[label] = 1
		}
	}
	return z
}

// Identity returns the labels that leave n things apart.
func Identity(n int) []int {
	labels := make([]int, n)
	for i := range labels {
		labels[i] = i
	}
	return labels
}
