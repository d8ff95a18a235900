// Reading times one call of tensorio.Read, for race.py. It takes the options as
// JSON and then the files, and prints the seconds and the shape as JSON.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/tenmix/tenmix/tensorio"
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	options := flag.String("options", "{}", "the fields of tensorio.Options, as JSON")
	profile := flag.String("cpuprofile", "", "a file for a profile")
	flag.Parse()
	var opts tensorio.Options
	if err := json.Unmarshal([]byte(*options), &opts); err != nil {
		return err
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	began := time.Now()
	x, _, err := tensorio.Read(context.Background(), flag.Args(), opts)
	if err != nil {
		return err
	}
	lap := struct {
		Seconds float64 `json:"seconds"`
		Shape   []int   `json:"shape"`
	}{time.Since(began).Seconds(), x.Shape()}
	return errors.Join(json.NewEncoder(os.Stdout).Encode(lap), x.Close())
}
