package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// flights sets both papers' analyses of US flights beside the output of the authors' code.
func flights(ctx context.Context, l *lab) error {
	path, found := l.find("us-flights/flights.csv.gz")
	if !found {
		return nil
	}
	x, err := tensorio.ReadFile(path, tensorio.Options{})
	if err != nil {
		return err
	}
	memberships, err := l.flightMemberships(ctx, x)
	if err != nil {
		return err
	}
	if x, err = tensorio.ReadFile(path, tensorio.Options{Network: true}); err != nil {
		return err
	}
	communities, err := l.flightCommunities(ctx, x)
	if err != nil {
		return err
	}
	return l.show(memberships, communities)
}

func (l *lab) flightMemberships(ctx context.Context, x *tensor.Tensor) (*table, error) {
	t := newTable("flights-mixed", "Mode", "The authors' pure nodes", "Ours", "Largest difference in a share")
	fit, err := tenmix.Mixed(ctx, x, tenmix.Options{Ranks: effort(l, nil, []int{3, 3, 4}), Method: tenmix.Paper, NoErrors: true})
	if err != nil {
		return nil, err
	}
	for _, m := range fit.Modes {
		theirs, err := readRecords(l.flightAnswer("memberships_" + m.Name))
		if err != nil {
			return nil, err
		}
		difference, err := largestDifference(&m, theirs)
		if err != nil {
			return nil, err
		}
		t.add(m.Name, strings.Join(theirs[0][1:], ", "), strings.Join(m.Pure, ", "), fmt.Sprintf("%.0e", difference))
	}
	return t, nil
}

// largestDifference compares memberships with a file of them. It is NaN if their pure nodes differ.
func largestDifference(m *tenmix.ModeFit, file [][]string) (largest float64, err error) {
	if !slices.Equal(m.Pure, file[0][1:]) {
		return math.NaN(), nil
	}
	for _, row := range file[1:] {
		shares, err := numbers(row[1:])
		if err != nil {
			return 0, err
		}
		i := slices.Index(m.Labels, row[0])
		if i < 0 {
			return 0, fmt.Errorf("mode %s has no node %q", m.Name, row[0])
		}
		largest = max(largest, floats.Distance(m.Memberships.RawRowView(i), shares, math.Inf(1)))
	}
	return largest, nil
}

func (l *lab) flightCommunities(ctx context.Context, x *tensor.Tensor) (*table, error) {
	theirs, err := readGroups(l.flightAnswer("dcmase_communities"), x.Modes[x.Nodes[0]].Labels)
	if err != nil {
		return nil, err
	}
	fits, err := fitNetwork(ctx, x, theirs, paperAndAuto(4)...)
	if err != nil {
		return nil, err
	}
	t := newTable("flights-communities", "Method", "Airports placed otherwise than by the authors", "Adjusted Rand index")
	for i, method := range []string{"`paper`", "`auto`"} {
		t.add(method, fmt.Sprintf("%.0f of %d", fits[i].Misclustering*float64(len(theirs)), len(theirs)), fmt.Sprintf("%.3f", fits[i].ARI))
	}
	return t, nil
}

func (l *lab) flightAnswer(name string) string {
	return filepath.Join(l.data, "us-flights", "expected", name+".csv")
}
