package score

import "gonum.org/v1/gonum/mat"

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
func (t table) matched() float64 {
	if len(t.estimated) == 0 {
		return 0
	}
	counts := mat.NewDense(len(t.estimated), len(t.known), nil)
	row, column := number(t.estimated), number(t.known)
	for cell, count := range t.both {
		counts.Set(row[cell[0]], column[cell[1]], float64(count))
	}
	var shared mat.Matrix = counts
	if len(row) > len(column) {
		shared = counts.T()
	}
	right := 0.0
	for i, j := range assign(shared) {
		right += shared.At(i, j)
	}
	return right
}

// number numbers the communities from 0, in any order.
func number(sizes map[int]int) map[int]int {
	numbers := make(map[int]int, len(sizes))
	for community := range sizes {
		numbers[community] = len(numbers)
	}
	return numbers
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
