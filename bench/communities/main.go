// Communities races tenmix, with no flags, against graph-tool, Leiden and Infomap, on networks
// with known groups. All take one thread. It prints each one's adjusted Rand index and seconds.
//
//	go run ./bench/communities -python PYTHON real many
//
// PYTHON needs pandas, graph-tool, leidenalg, igraph and infomap.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
)

func main() {
	log.SetFlags(0)
	if err := bench(); err != nil {
		log.Fatal(err)
	}
}

func bench() (err error) {
	var t track
	flag.StringVar(&t.python, "python", "python3", "the Python that runs the peers")
	flag.StringVar(&t.shared, "shared", filepath.Join("..", "shared"), "the folder with peers/networks.py, sketches/designs.py and data/real")
	peers := flag.String("peers", "", "the peers to race, if not each table's own")
	flag.Parse()
	if t.dir, err = os.MkdirTemp("", "tenmix-communities"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(t.dir)) }()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if flag.NArg() == 0 {
		return errors.New("name the tables: real, many or more")
	}
	for _, name := range flag.Args() {
		networks, rivals, err := t.table(ctx, name)
		if err != nil {
			return err
		}
		if *peers != "" {
			rivals = strings.Split(*peers, ",")
		}
		if err := t.race(ctx, networks, rivals); err != nil {
			return err
		}
	}
	return nil
}

// table returns the networks and the peers of a table.
func (t track) table(ctx context.Context, name string) (networks []network, peers []string, err error) {
	switch name {
	case "real":
		networks, err = t.realNetworks()
		return networks, []string{"leiden", "infomap", "graphtool"}, err
	case "many":
		networks, err = t.manyCommunities(ctx, 10_000)
	case "more":
		networks, err = t.manyCommunities(ctx, 200_000)
	default:
		err = fmt.Errorf("there is no table %q", name)
	}
	return networks, []string{"leiden-igraph", "infomap"}, err
}

// race prints a table in Markdown, with the mean index and the geometric mean time last.
func (t track) race(ctx context.Context, networks []network, peers []string) error {
	columns := slices.Concat([]string{"tenmix", "its best level", "K given"}, peers)
	fmt.Printf("\n| Network | Groups | K | %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", 3+len(columns)))
	indices, seconds := make([][]float64, len(columns)), make([][]float64, len(columns))
	for _, n := range networks {
		e, err := t.run(ctx, n, peers)
		if err != nil {
			return fmt.Errorf("%s: %w", n.name, err)
		}
		fmt.Printf("| %s | %d | %d |", n.name, e.groups, e.chosen)
		for c, l := range e.laps {
			indices[c], seconds[c] = append(indices[c], l.index), append(seconds[c], l.seconds)
			fmt.Print(l)
		}
		fmt.Println()
	}
	fmt.Print("| **mean** | | |")
	for c := range columns {
		fmt.Print(lap{stat.Mean(indices[c], nil), stat.GeometricMean(seconds[c], nil)})
	}
	fmt.Println()
	return nil
}
