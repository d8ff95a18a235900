package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/simulate"
)

func answerOf(t *testing.T, file, text string) answer {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	a, err := readAnswer(dir, []string{"m"})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestJudges(t *testing.T) {
	soft := func(rows string) answer { return answerOf(t, "memberships_m.csv", "m,a,b\n"+rows) }
	hard := func(rows string) answer { return answerOf(t, "communities_node.csv", "node,community\n"+rows) }
	shares, groups := soft("0,1,0\n1,0,1\n2,0.3,0.7\n"), hard("0,1\n1,1\n2,2\n")
	network := input{truth: func(bool) (answer, error) { return trueCommunities([]int{0, 0, 1}), nil }}
	for name, c := range map[string]struct {
		judge        judge
		ours, theirs answer
		sound        bool
	}{
		"rows and columns in another order": {agree, soft("2,0.7,0.3\n1,1,0\n0,0,1\n"), shares, true},
		"other shares":                      {agree, soft("0,1,0\n1,0,1\n2,0.31,0.69\n"), shares, false},
		"a blank row":                       {agree, soft("0,1,0\n1,0,1\n2,,\n"), shares, false},
		"renamed communities":               {agree, hard("2,1\n0,2\n1,2\n"), groups, true},
		"a node left out":                   {agree, hard("0,1\n1,1\n"), groups, false},
		"nearer the truth":                  {noWorse, groups, hard("0,1\n1,2\n2,2\n"), true},
		"further from the truth":            {noWorse, hard("0,1\n1,2\n2,2\n"), groups, false},
	} {
		if v, err := c.judge(c.ours, c.theirs, network); err != nil || v.sound != c.sound {
			t.Errorf("%s: verdict %+v, error %v", name, v, err)
		}
	}
}

func TestRowShowsMediansBesideGoals(t *testing.T) {
	laps := func(megabytes float64, seconds ...float64) (laps []lap) {
		for _, s := range seconds {
			laps = append(laps, lap{seconds: map[clock]float64{theFit: s, wholeRun: 99}, megabytes: megabytes})
		}
		return laps
	}
	s := standing{peer{"numpy", 3}, laps(600, 9, 1, 2), laps(900, 6, 8), verdict{false, "why"}}
	got := strings.Join(strings.Fields(s.row(race{name: "dense", clock: theFit, memory: 500})), " ")
	if want := "dense fit numpy 2.000 7.000 3.5x 3x met 600 900 500 MISSED WRONG: why"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestShufflingKeepsTheHeaderAndTheRows(t *testing.T) {
	m, err := simulate.Network(simulate.NetworkDesign{Layers: 1})
	if err != nil {
		t.Fatal(err)
	}
	var plain, mixed bytes.Buffer
	if err := errors.Join(m.WriteCSV(t.Context(), &plain), shuffled(t.Context(), &mixed, m.WriteCSV)); err != nil {
		t.Fatal(err)
	}
	before, after := strings.Fields(plain.String()), strings.Fields(mixed.String())
	if before[0] != after[0] || slices.Equal(before, after) {
		t.Error("the header moved, or the rows did not")
	}
	slices.Sort(before)
	slices.Sort(after)
	if !slices.Equal(before, after) {
		t.Error("the rows changed")
	}
}

func TestOnlyWholeInputsAreCached(t *testing.T) {
	dir, writes := t.TempDir(), 0
	in := input{file: "data.csv", write: func(context.Context, io.Writer) error {
		if writes++; writes == 1 {
			return io.ErrShortWrite
		}
		return nil
	}}
	for _, want := range []error{io.ErrShortWrite, nil, nil} {
		if err := in.cache(t.Context(), dir); !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	if writes != 2 {
		t.Errorf("the input was written %d times, want 2", writes)
	}
}
