package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/simulate"
)

// An answer is what a runner found: for each mode, the nodes' rows by label.
// A row holds memberships or, in a hard answer, starts with a community.
type answer struct {
	hard  bool
	modes []map[string][]float64
	// ofCounts says that a share is a part of its node's counts.
	ofCounts bool
}

// trueMemberships gives them in either meaning of a share.
func trueMemberships(m *simulate.Model, ofCounts bool) (a answer) {
	for k, memberships := range m.Memberships {
		if ofCounts {
			memberships = m.PartsOfCounts(k)
		}
		rows := map[string][]float64{}
		for i := range memberships.RawMatrix().Rows {
			rows[strconv.Itoa(i)] = memberships.RawRowView(i)
		}
		a.modes = append(a.modes, rows)
	}
	return a
}

func trueCommunities(communities []int) answer {
	rows := map[string][]float64{}
	for i, c := range communities {
		rows[strconv.Itoa(i)] = []float64{float64(c)}
	}
	return answer{hard: true, modes: []map[string][]float64{rows}}
}

// readAnswer reads a network's communities if the folder has them, and otherwise
// the communities or memberships of the modes with these stems.
func readAnswer(dir string, stems []string) (a answer, err error) {
	path := func(table, stem string) string { return filepath.Join(dir, table+"_"+stem+".csv") }
	if _, err := os.Stat(path("communities", "node")); err == nil {
		stems = []string{"node"}
	}
	index, _ := os.ReadFile(filepath.Join(dir, "result.json")) // peers write none
	a.ofCounts = bytes.Contains(index, []byte(tenmix.PartOfCounts))
	table := "memberships"
	if _, err := os.Stat(path("communities", stems[0])); err == nil {
		table, a.hard = "communities", true
	}
	for _, stem := range stems {
		rows, err := readRows(path(table, stem))
		if err != nil {
			return answer{}, err
		}
		a.modes = append(a.modes, rows)
	}
	return a, nil
}

// readRows reads a table of labels and numbers, and leaves out its blank rows.
func readRows(path string) (map[string][]float64, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(records) < 2 || len(records[0]) < 2 {
		return nil, fmt.Errorf("%s holds no answer", path)
	}
	rows := map[string][]float64{}
	for _, record := range records[1:] {
		if record[1] == "" {
			continue
		}
		row := make([]float64, len(record)-1)
		for c := range row {
			if row[c], err = strconv.ParseFloat(record[c+1], 64); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		rows[record[0]] = row
	}
	return rows, nil
}

// measure names what [answer.distance] gives.
func (a answer) measure() string {
	if a.hard {
		return "misclustering"
	}
	return "largest row error"
}

// distance is the error of a against a reference, in its worst mode.
func (a answer) distance(reference answer) (float64, error) {
	if a.hard != reference.hard || len(a.modes) != len(reference.modes) {
		return 0, errors.New("the answers are of different kinds")
	}
	compare := rowError
	if a.hard {
		compare = misclustering
	}
	worst := 0.0
	for k, known := range reference.modes {
		var estimate, truth [][]float64
		for label, row := range known {
			estimate, truth = append(estimate, a.modes[k][label]), append(truth, row)
		}
		d, err := compare(estimate, truth)
		if err != nil {
			return 0, err
		}
		worst = max(worst, d)
	}
	return worst, nil
}

func rowError(estimate, truth [][]float64) (float64, error) {
	errs, err := score.Memberships(matrix(estimate), matrix(truth))
	return errs.Max, err
}

// matrix stacks rows, with zeros for those that are nil.
func matrix(rows [][]float64) *mat.Dense {
	width := 1
	for _, row := range rows {
		width = max(width, len(row))
	}
	m := mat.NewDense(len(rows), width, nil)
	for i, row := range rows {
		copy(m.RawRowView(i), row)
	}
	return m
}

func misclustering(estimate, truth [][]float64) (float64, error) {
	errs, err := score.Communities(partition(estimate), partition(truth))
	return errs.Misclustering, err
}

func partition(rows [][]float64) []int {
	communities := make([]int, len(rows))
	for i, row := range rows {
		communities[i] = -1
		if row != nil {
			communities[i] = int(row[0])
		}
	}
	return communities
}

// A judge decides whether tenmix's answer makes its time count.
type judge func(ours, theirs answer, in input) (verdict, error)

type verdict struct {
	sound  bool
	reason string
}

// stopping is how far apart two answers may be for having stopped at different sweeps.
const stopping = 1e-3

// agree is the judge of two runners of the same method, whose answers differ
// only by where each stopped iterating.
func agree(ours, theirs answer, _ input) (verdict, error) {
	d, err := ours.distance(theirs)
	return verdict{d <= stopping, fmt.Sprintf("%s between them %.1e", ours.measure(), d)}, err
}

// noWorse is the judge of different methods, on data whose truth is known.
// Where nodes differ in scale they seek the same memberships, and so may tie.
func noWorse(ours, theirs answer, in input) (verdict, error) {
	errorOf := func(a answer) (float64, error) {
		truth, err := in.truth(a.ofCounts)
		if err != nil {
			return 0, err
		}
		return a.distance(truth)
	}
	our, ourErr := errorOf(ours)
	their, theirErr := errorOf(theirs)
	return verdict{our <= their || !ours.hard && our <= their+stopping, fmt.Sprintf("%s %.2g, the peer's %.2g", ours.measure(), our, their)}, errors.Join(ourErr, theirErr)
}
