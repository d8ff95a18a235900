package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/score"
	"github.com/tenmix/tenmix/tensorio"
)

// A track is where the peers, the data and the scratch files are.
type track struct{ python, shared, dir string }

// A network is a table of edges, and one of its nodes' true groups.
type network struct{ name, edges, truth string }

func (t track) realNetworks() (networks []network, err error) {
	dir := filepath.Join(t.shared, "data", "real")
	rows, err := readRows(filepath.Join(dir, "baselines.csv"))
	for _, row := range rows {
		networks = append(networks, network{row[0], filepath.Join(dir, row[0], "data.csv.gz"), filepath.Join(dir, row[0], "truth.csv")})
	}
	return networks, err
}

const drawScript = `import sys, numpy as np
sys.path.insert(0, sys.argv[1])
from designs import many_communities
pairs, groups = many_communities(1, int(sys.argv[2]), float(sys.argv[3]))
np.savetxt(sys.argv[4], pairs, "%d", ",", header="source,target", comments="")
np.savetxt(sys.argv[5], list(enumerate(groups)), "%d", ",", header="label,group", comments="")`

// manyCommunities draws networks like those of Lancichinetti, Fortunato and Radicchi.
func (t track) manyCommunities(ctx context.Context, nodes int) (networks []network, err error) {
	for _, mixing := range []string{"0.2", "0.4", "0.55"} {
		n := network{fmt.Sprintf("%d nodes, mixing %s", nodes, mixing), filepath.Join(t.dir, mixing+".csv"), filepath.Join(t.dir, mixing+".truth")}
		if _, err := t.runPython(ctx, "-c", drawScript, filepath.Join(t.shared, "sketches"), fmt.Sprint(nodes), mixing, n.edges, n.truth); err != nil {
			return nil, err
		}
		networks = append(networks, n)
	}
	return networks, nil
}

func (t track) runPython(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, t.python, append([]string{"-B"}, args...)...)
	cmd.Stderr = os.Stderr
	return cmd.Output()
}

// A lap is the adjusted Rand index of an answer, and the seconds of its fit; 0 if it had none of its own.
type lap struct{ index, seconds float64 }

func (l lap) String() string {
	if l.seconds == 0 {
		return fmt.Sprintf(" %.3f |", l.index)
	}
	return fmt.Sprintf(" %.3f, %.2g s |", l.index, l.seconds)
}

// An entry is a row of a table.
type entry struct {
	groups, chosen int
	laps           []lap
}

func (t track) run(ctx context.Context, n network, peers []string) (e entry, err error) {
	x, err := tensorio.ReadFile(n.edges, tensorio.Options{Network: true})
	if err != nil {
		return e, err
	}
	nodes := x.Modes[x.Nodes[0]].Labels
	truth, err := readGroups(n.truth, nodes)
	if err != nil {
		return e, err
	}
	index := func(communities []int) float64 {
		errors, _ := score.Communities(communities, truth) // both list the same nodes
		return errors.ARI
	}
	e.groups = slices.Max(truth) + 1
	for _, k := range []int{0, e.groups} {
		began := time.Now()
		fit, err := tenmix.Communities(ctx, x, tenmix.Options{Ranks: []int{k}, Threads: 1})
		if err != nil {
			return e, err
		}
		seconds := time.Since(began).Seconds()
		if e.laps = append(e.laps, lap{index(fit.Modes[0].Communities), seconds}); k == 0 {
			var best lap
			for _, level := range fit.Network.Levels {
				best.index = max(best.index, index(level.Communities))
			}
			e.chosen, e.laps = fit.Modes[0].Rank, append(e.laps, best)
		}
	}
	for _, peer := range peers {
		communities, seconds, err := t.runPeer(ctx, peer, n, nodes)
		if err != nil {
			return e, fmt.Errorf("%s: %w", peer, err)
		}
		e.laps = append(e.laps, lap{index(communities), seconds})
	}
	return e, nil
}

func (t track) runPeer(ctx context.Context, peer string, n network, nodes []string) (communities []int, seconds float64, err error) {
	answer := filepath.Join(t.dir, "answer.csv")
	printed, err := t.runPython(ctx, filepath.Join(t.shared, "peers", "networks.py"), peer, n.edges, answer)
	if err != nil {
		return nil, 0, err
	}
	var took struct{ Seconds float64 }
	if err := json.Unmarshal(printed, &took); err != nil {
		return nil, 0, err
	}
	communities, err = readGroups(answer, nodes)
	return communities, took.Seconds, err
}

// readGroups numbers the groups of the nodes that a table puts in exactly one. The others get -1.
func readGroups(path string, nodes []string) ([]int, error) {
	rows, err := readRows(path)
	names, numbers := map[string][]string{}, map[string]int{}
	for _, row := range rows {
		names[row[0]] = append(names[row[0]], row[1])
	}
	groups := slices.Repeat([]int{-1}, len(nodes))
	for i, node := range nodes {
		if own := names[node]; len(own) == 1 {
			if _, known := numbers[own[0]]; !known {
				numbers[own[0]] = len(numbers)
			}
			groups[i] = numbers[own[0]]
		}
	}
	return groups, err
}

// readRows leaves out the header.
func readRows(path string) ([][]string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	return rows[min(1, len(rows)):], err
}
