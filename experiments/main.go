// Experiments measures the estimators on data with a known answer, and draws
// the tables and figures of the docs.
//
//	go run ./experiments                 # all of them
//	go run ./experiments -quick rates    # one, on a few small draws
//	go run ./experiments -out docs       # redraw the docs in place
//
// Every draw is seeded, so a run repeats to the last digit.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"
)

// An experiment answers one question, with tables and figures.
type experiment struct {
	name, question string
	run            func(context.Context, *lab) error
}

var experiments = []experiment{
	{"rates", "How does the error fall with the size, and is it spread over the rows?", rates},
	{"linearity", "Is the error linear in the noise?", linearity},
	{"threshold", "At what noise does each start break down?", threshold},
	{"hooi", "Do the tensor paper's simulations repeat?", hooi},
	{"layers", "Do the network paper's repeat, by number of layers?", byLayers},
	{"degree", "Do they repeat by average degree?", byDegree},
	{"flights", "Do both analyses of US flights repeat?", flights},
	{"accuracy", "By how much does the default estimator beat the published one?", againstPaper},
	{"ranks", "How often are the ranks chosen right?", chosenRanks},
	{"calibration", "Do the standard errors and compare keep their promises?", calibration},
	{"gaps", "What do missing cells cost?", gaps},
	{"blocks", "How many nodes does blocks miscluster?", blocks},
	{"networks", "How many nodes does communities miscluster in the paper's six designs?", networkDesigns},
	{"network-ranks", "How often does communities choose the right number?", networkRanks},
	{"network-real", "How well does communities find the known groups of real networks?", realNetworks},
}

func main() {
	log.SetFlags(0)
	l := lab{screen: os.Stdout}
	flag.BoolVar(&l.quick, "quick", false, "take a few small draws, to see that everything runs")
	flag.StringVar(&l.out, "out", filepath.Join("experiments", "out"), "the folder for tables and figures")
	flag.StringVar(&l.data, "data", filepath.Join("..", "shared", "data"), "the folder of real data and published results")
	flag.Usage = usage
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := l.run(ctx, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func usage() {
	log.Print("usage: go run ./experiments [flags] [experiment...]\n\n")
	for _, e := range experiments {
		log.Printf("  %-14s %s", e.name, e.question)
	}
	log.Println()
	flag.PrintDefaults()
}

// run carries out the named experiments, or with no names all of them.
func (l *lab) run(ctx context.Context, names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	for _, e := range chosen {
		began := time.Now()
		if err := e.run(ctx, l); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
		log.Printf("%s took %.1f s", e.name, time.Since(began).Seconds())
	}
	return nil
}

func choose(names []string) (chosen []experiment, err error) {
	if len(names) == 0 {
		return experiments, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(experiments, func(e experiment) bool { return e.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no experiment %q; -help lists them", name)
		}
		chosen = append(chosen, experiments[i])
	}
	return chosen, nil
}
