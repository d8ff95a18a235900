package score

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// CommunityErrors are the errors of a partition.
type CommunityErrors struct {
	// Misclustering is the share of nodes in the wrong community, under the
	// one-to-one matching of communities that makes it least.
	Misclustering float64
	// ARI is the adjusted Rand index of Hubert and Arabie: 1 for the same
	// partition, and 0 on average for a random one.
	ARI float64
}

// Communities compares two lists of each node's community. A negative
// community is blank; in the estimate, such a node is misclustered, and alone.
func Communities(estimate, truth []int) (CommunityErrors, error) {
	if err := checkSizes(len(estimate), len(truth)); err != nil {
		return CommunityErrors{}, err
	}
	t := crossTabulate(estimate, truth)
	if t.nodes == 0 {
		return CommunityErrors{}, errNoTruth
	}
	return CommunityErrors{Misclustering: 1 - t.matched()/float64(t.nodes), ARI: t.adjustedRand()}, nil
}

// A table counts nodes by estimated community, by true community, and by both.
type table struct {
	nodes            int
	estimated, known map[int]int
	both             map[[2]int]int
}

func crossTabulate(estimate, truth []int) table {
	t := table{estimated: map[int]int{}, known: map[int]int{}, both: map[[2]int]int{}}
	for i, known := range truth {
		if known < 0 {
			continue
		}
		t.nodes++
		t.known[known]++
		if estimated := estimate[i]; estimated >= 0 {
			t.estimated[estimated]++
			t.both[[2]int{estimated, known}]++
		}
	}
	return t
}

// matched counts the nodes that the best matching of communities gets right.
func (t table) matched() (right float64) {
	for estimated, known := range t.matching() {
		right += float64(t.both[[2]int{estimated, known}])
	}
	return right
}

// matching pairs estimated communities with true ones, so that the most nodes agree.
func (t table) matching() map[int]int {
	if len(t.estimated) == 0 {
		return nil
	}
	rows, columns := slices.Sorted(maps.Keys(t.estimated)), slices.Sorted(maps.Keys(t.known))
	counts, pairs := mat.NewDense(len(rows), len(columns), nil), map[int]int{}
	for cell, count := range t.both {
		i, _ := slices.BinarySearch(rows, cell[0])
		j, _ := slices.BinarySearch(columns, cell[1])
		counts.Set(i, j, float64(count))
	}
	if len(rows) > len(columns) {
		for j, i := range assign(counts.T()) {
			pairs[rows[i]] = columns[j]
		}
		return pairs
	}
	for i, j := range assign(counts) {
		pairs[rows[i]] = columns[j]
	}
	return pairs
}

// Matched returns the estimate with each community given the number of its match in the truth, or -1 if it has none.
func Matched(estimate, truth []int) ([]int, error) {
	if err := checkSizes(len(estimate), len(truth)); err != nil {
		return nil, err
	}
	pairs, matched := crossTabulate(estimate, truth).matching(), slices.Repeat([]int{-1}, len(estimate))
	for i, community := range estimate {
		if known, found := pairs[community]; found {
			matched[i] = known
		}
	}
	return matched, nil
}

func (t table) adjustedRand() float64 {
	both, estimated, known := pairsWithin(t.both), pairsWithin(t.estimated), pairsWithin(t.known)
	if both == max(estimated, known) {
		return 1 // the formula is 0/0 for two equal, trivial partitions
	}
	expected := estimated * known / float64(pairs(t.nodes))
	return (both - expected) / ((estimated+known)/2 - expected)
}

// pairsWithin counts the pairs of nodes that share a group.
func pairsWithin[Group comparable](sizes map[Group]int) float64 {
	sum := 0
	for _, n := range sizes {
		sum += pairs(n)
	}
	return float64(sum)
}

func pairs(n int) int { return n * (n - 1) / 2 }
