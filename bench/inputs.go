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

	"github.com/tenmix/tenmix/simulate"
)

// An input is a file that races read.
type input struct {
	file  string
	write writeFunc
	truth func() (answer, error) // nil for real data
}

type writeFunc func(context.Context, io.Writer) error

// fileName changes with the design, so that the cache never serves an old one.
func fileName[D simulate.Design | simulate.NetworkDesign](name string, design D, extension string) string {
	return fmt.Sprintf("%s-%08x%s", name, crc32.ChecksumIEEE(fmt.Appendf(nil, "%v", design)), extension)
}

func tensorInput(name string, d simulate.Design) input {
	extension := ".npy"
	if d.Cells > 0 {
		extension = ".csv"
	}
	return input{
		file: fileName(name, d, extension),
		write: func(ctx context.Context, w io.Writer) error {
			m, err := simulate.Mixed(d)
			if err != nil {
				return err
			}
			if d.Cells > 0 {
				return shuffled(ctx, w, m.WriteCSV)
			}
			return m.WriteNPY(ctx, w, simulate.Float64)
		},
		truth: func() (answer, error) {
			m, err := simulate.Mixed(d)
			if err != nil {
				return answer{}, err
			}
			return trueMemberships(m.Memberships), nil
		},
	}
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
		truth: func() (answer, error) {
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
