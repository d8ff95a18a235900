// Bench races tenmix against what a user would run instead, in Python. It
// checks the answers, and prints median times, peak memory and ratios beside
// the goals. A wrong answer or a failed run is an error; a missed goal is not.
//
//	go run ./bench -python PYTHON -races dense,sparse
//
// PYTHON needs numpy, scipy, pandas, pyarrow, scikit-learn and tensorly.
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
)

func main() {
	log.SetFlags(0)
	if err := bench(); err != nil {
		log.Fatal(err)
	}
}

func bench() error {
	var t track
	flag.StringVar(&t.python, "python", "python3", "the Python that runs the peers")
	flag.StringVar(&t.dir, "work", filepath.Join(os.TempDir(), "tenmix-bench"), "the folder that keeps the inputs, about 13 GB for all")
	rounds := flag.Int("rounds", 3, "runs of each runner")
	names := flag.String("races", strings.Join(namesOf(allRaces("")), ","), "the races to run")
	flights := flag.String("flights", "../shared/data/us-flights/flights.csv.gz", "the US flights of 2016 to 2021")
	prepareOnly := flag.Bool("prepare", false, "build tenmix and make the inputs, but run no race")
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 1 {
		return errors.New("bench takes only flags, and at least 1 round; see -help")
	}
	races, err := choose(allRaces(*flights), strings.Split(*names, ","))
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := t.prepare(ctx, races); err != nil || *prepareOnly {
		return err
	}
	fmt.Print(header)
	var failures []error
	var mean meanRatio
	for _, r := range races {
		standings, err := t.run(ctx, r, *rounds)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("race %s: %w", r.name, err))
		}
		for _, s := range standings {
			fmt.Print(s.row(r))
			mean.add(s, r)
			if !s.verdict.sound {
				failures = append(failures, fmt.Errorf("race %s: the answer does not stand against that of %s", r.name, s.peer.name))
			}
		}
	}
	fmt.Print(mean)
	return errors.Join(failures...)
}

func namesOf(races []race) (names []string) {
	for _, r := range races {
		names = append(names, r.name)
	}
	return names
}

func choose(races []race, names []string) (chosen []race, err error) {
	known := namesOf(races)
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no race %q; the races are %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, races[i])
	}
	return chosen, nil
}
