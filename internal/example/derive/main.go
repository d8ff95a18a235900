// Derive writes the demo's data into the current folder, from the npm package vega-datasets.
package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip" // pinned by go.mod, so the bytes do not change with Go's version
	"github.com/parquet-go/parquet-go"
)

const source = "vega-datasets@3.2.1"

func main() {
	if err := derive(); err != nil {
		log.Fatal(err)
	}
}

func derive() error {
	archive, err := fetch()
	if err != nil {
		return fmt.Errorf("fetching %s: %w", source, err)
	}
	flights, err := extract(archive, "package/data/flights-3m.parquet")
	if err != nil {
		return err
	}
	airports, err := extract(archive, "package/data/airports.csv")
	if err != nil {
		return err
	}
	counts, err := count(flights)
	if err != nil {
		return err
	}
	return errors.Join(writeFlights(counts), writeAirports(airports, counts))
}

// fetch returns the package as a gzipped tar archive.
func fetch() (archive []byte, err error) {
	dir, err := os.MkdirTemp("", "derive")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	npm := exec.Command("npm", "pack", "--loglevel=error", source)
	npm.Dir, npm.Stderr = dir, os.Stderr
	name, err := npm.Output()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, strings.TrimSpace(string(name))))
}

func extract(archive []byte, name string) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		file, err := files.Next()
		if err != nil {
			return nil, fmt.Errorf("looking for %s: %w", name, err)
		}
		if file.Name == name {
			return io.ReadAll(files)
		}
	}
}

type cell struct {
	origin, dest string
	hour         int
}

func count(table []byte) (map[cell]int, error) {
	type flight struct {
		Departure   int64  `parquet:"date,optional,timestamp(microsecond:local)"`
		Origin      string `parquet:"origin,optional"`
		Destination string `parquet:"destination,optional"`
	}
	flights, err := parquet.Read[flight](bytes.NewReader(table), int64(len(table)))
	if err != nil {
		return nil, err
	}
	counts := map[cell]int{}
	for _, f := range flights {
		// The times are those of the airport's clock, stored without a zone.
		counts[cell{f.Origin, f.Destination, time.UnixMicro(f.Departure).UTC().Hour()}]++
	}
	return counts, nil
}

func writeFlights(counts map[cell]int) error {
	text := []byte("origin,dest,hour,flights\n")
	for _, c := range slices.SortedFunc(maps.Keys(counts), func(a, b cell) int {
		return cmp.Or(cmp.Compare(a.origin, b.origin), cmp.Compare(a.dest, b.dest), a.hour-b.hour)
	}) {
		text = fmt.Appendf(text, "%s,%s,%d,%d\n", c.origin, c.dest, c.hour, counts[c])
	}
	var file bytes.Buffer
	zipper, err := gzip.NewWriterLevel(&file, gzip.BestCompression)
	if err != nil {
		return err
	}
	_, err = zipper.Write(text)
	if err := errors.Join(err, zipper.Close()); err != nil {
		return err
	}
	return os.WriteFile("flights.csv.gz", file.Bytes(), 0o644)
}

// writeAirports keeps the airports that have flights, from a table whose first
// column is the code and whose last two are the coordinates.
func writeAirports(table []byte, counts map[cell]int) error {
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	if err != nil {
		return err
	}
	served := map[string]bool{}
	for c := range counts {
		served[c.origin], served[c.dest] = true, true
	}
	text := []byte("label,latitude,longitude\n")
	for _, row := range rows {
		if served[row[0]] {
			text = fmt.Appendf(text, "%s,%s,%s\n", row[0], row[len(row)-2], row[len(row)-1])
		}
	}
	return os.WriteFile("airports.csv", text, 0o644)
}
