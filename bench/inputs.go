package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/simulate"
)

// An input is a file that races read.
type input struct {
	file  string
	write writeFunc
	truth func(ofCounts bool) (answer, error) // nil for real data
}

type writeFunc func(context.Context, io.Writer) error

// fileName changes with the design, so that the cache never serves an old one.
func fileName[D simulate.Design | simulate.NetworkDesign](name string, design D, extension string) string {
	return fmt.Sprintf("%s-%08x%s", name, crc32.ChecksumIEEE(fmt.Appendf(nil, "%v", design)), extension)
}

// A storage is how a simulated array lies in its file. Sparse counts are always a table.
type storage int

const (
	float64s storage = iota
	float32s
	fortran // float64s, the first index running fastest
)

func tensorInput(name string, d simulate.Design, stored storage) input {
	extension := ".npy"
	switch {
	case d.Cells > 0:
		extension = ".csv"
	case stored == fortran: // its bytes are those of the array with its modes reversed
		d.Shape, d.Ranks = reversed(d.Shape), reversed(d.Ranks)
	}
	return input{
		file: fileName(name, d, extension),
		write: func(ctx context.Context, w io.Writer) error {
			m, err := simulate.Mixed(d)
			if err != nil {
				return err
			}
			switch {
			case d.Cells > 0:
				return shuffled(ctx, w, m.WriteCSV)
			case stored == float32s:
				return m.WriteNPY(ctx, w, simulate.Float32)
			case stored == fortran:
				return inFortranOrder(ctx, w, m)
			}
			return m.WriteNPY(ctx, w, simulate.Float64)
		},
		truth: func(ofCounts bool) (answer, error) {
			m, err := simulate.Mixed(d)
			if err != nil {
				return answer{}, err
			}
			truth := trueMemberships(m, ofCounts)
			if stored == fortran {
				slices.Reverse(truth.modes)
			}
			return truth, nil
		},
	}
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// inFortranOrder writes the model's array under a header that reverses its modes.
func inFortranOrder(ctx context.Context, w io.Writer, m *simulate.Model) error {
	var array bytes.Buffer
	if err := m.WriteNPY(ctx, &array, simulate.Float64); err != nil {
		return err
	}
	header, _ := array.ReadString('\n')
	tuple := func(shape []int) string { return "(" + joined(shape, ", ") + ")" }
	header = strings.NewReplacer("False", "True", "}", "} ", tuple(m.Design.Shape), tuple(reversed(m.Design.Shape))).Replace(header)
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(header), &array))
	return err
}

func joined(numbers []int, separator string) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", separator)
}

func networkInput(name string, d simulate.NetworkDesign) input {
	return input{
		file: fileName(name, d, ".csv"),
		write: func(ctx context.Context, w io.Writer) error {
			m, err := simulate.Network(d)
			if err != nil {
				return err
			}
			return shuffled(ctx, w, m.WriteCSV)
		},
		truth: func(bool) (answer, error) {
			m, err := simulate.Network(d)
			if err != nil {
				return answer{}, err
			}
			return trueCommunities(m.Communities), nil
		},
	}
}

func unzippedInput(name, path string) input {
	return input{file: name + ".csv", write: func(_ context.Context, w io.Writer) error {
		zipped, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		table, err := gzip.NewReader(bytes.NewReader(zipped))
		if err != nil {
			return err
		}
		_, err = io.Copy(w, table)
		return err
	}}
}

// shuffled writes a table with its rows in random order. The simulator's own
// order would spare the runners a sort that users' files need.
func shuffled(ctx context.Context, w io.Writer, write writeFunc) error {
	var table bytes.Buffer
	if err := write(ctx, &table); err != nil {
		return err
	}
	lines := slices.Collect(bytes.Lines(table.Bytes()))
	rows := lines[1:]
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	_, err := w.Write(bytes.Join(lines, nil))
	return err
}

// warm reads the input through, so that no runner waits for the disk.
func (in input) warm(dir string) error {
	file, err := os.Open(filepath.Join(dir, in.file))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, file)
	return errors.Join(err, file.Close())
}

// cache writes the input into dir, whole or not at all, unless it is there.
func (in input) cache(ctx context.Context, dir string) error {
	path := filepath.Join(dir, in.file)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	// Without the sync, the disk would still be busy during the first race.
	if err := errors.Join(in.write(ctx, file), file.Sync(), file.Close()); err != nil {
		return errors.Join(fmt.Errorf("making %s: %w", in.file, err), os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
