package tensorio_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/comm"
	"github.com/tenmix/tenmix/internal/comm/commtest"
	"github.com/tenmix/tenmix/internal/store"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// checkProcesses reads files as three processes. Between them they must hold the
// tensor once, and each must describe all of it.
func checkProcesses(t *testing.T, paths []string, opts options) {
	t.Helper()
	want, about, err := tensorio.Read(t.Context(), paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := want.Close(); err != nil {
			t.Error(err)
		}
	}()
	if census, _ := want.Census(t.Context()); census.Infinite != nil {
		return // processes that list an array's cells refuse this at once, and not at the fit
	}
	outline := func(x *tensor.Tensor, d *tensorio.Description) string {
		if d.Rows == 0 { // arrays are not searched for gaps
			d.Missing = 0
		}
		return fmt.Sprint(x.Modes, x.Nodes, *d)
	}
	wanted, shares := outline(want, about), make([]map[string]uint64, 3)
	commtest.Run(len(shares), func(member comm.Communicator) {
		own := opts
		own.Communicator = member
		x, about, err := tensorio.Read(t.Context(), paths, own)
		if err != nil {
			panic(err) // the others would wait for ever
		}
		if got := outline(x, about); got != wanted {
			t.Errorf("process %d:\n got %s\nwant %s", member.Rank(), got, wanted)
		}
		shares[member.Rank()] = byLabels(x)
		if err := x.Close(); err != nil {
			t.Error(err)
		}
	})
	all, held := make(map[string]uint64), 0
	for _, share := range shares {
		maps.Copy(all, share)
		held += len(share)
	}
	if cells := byLabels(want); held != len(cells) || !maps.Equal(all, cells) {
		t.Errorf("the %d cells of several processes differ from the %d of one process", held, len(cells))
	}
}

func TestTeamsReadEveryFormat(t *testing.T) {
	for _, f := range formats {
		t.Run(f.file, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), f.file)
			if err := f.save(path, randomSample(rand.New(rand.NewPCG(1, 1)), f)); err != nil {
				t.Fatal(err)
			}
			checkProcesses(t, []string{path}, f.opts)
		})
	}
}

func TestTeamsKeepFieldsWholeAndRowsInOrder(t *testing.T) {
	text := "a,b,v\n\"x" + strings.Repeat("\ny", 40) + "\",p,1\nz,p,2\nz,p,3\nz,p,4\nz,p,5\n"
	opts := options{Repeats: tensorio.Last}
	checkProcesses(t, files{"t.csv": text}.save(t), opts)
	checkProcesses(t, files{"t.csv.gz": gzipped(text)}.save(t), opts)
}

// slicesOf returns n arrays of 40 by 40 whole numbers, no two cells alike.
func slicesOf(n int, fortran bool) files {
	arrays := make(files)
	for file := range n {
		values := make([]int32, 40*40)
		for i := range values {
			values[i] = int32(n*i + file)
		}
		arrays[fmt.Sprintf("s%d.npy", 8+file)] = npyFile("<i4", fortran, []int{40, 40}, encode(binary.LittleEndian, values...))
	}
	return arrays
}

func TestArraysTooLargeForMemoryAreStreamed(t *testing.T) {
	for _, arrays := range []files{slicesOf(1, false), slicesOf(1, true), slicesOf(4, false), slicesOf(4, true)} {
		paths, opts := arrays.save(t), options{Transform: tensor.Sqrt}
		want, _, _ := tensorio.Read(t.Context(), paths, opts)
		opts.Memory = 3000
		if _, _, err := tensorio.Read(t.Context(), paths, opts); len(paths) > 1 && (err == nil || !strings.Contains(err.Error(), "even one slice")) {
			t.Errorf("slices that outgrow memory give the error %v", err)
		}
		opts.Memory = 11_000 * int64(len(paths))
		x, _, err := tensorio.Read(t.Context(), paths, opts)
		if err != nil {
			t.Fatal(err)
		}
		if (*store.Tensor)(x).Held() > 0 || !slices.Equal(x.Shape(), want.Shape()) || !maps.Equal(byLabels(x), byLabels(want)) {
			t.Errorf("%d files: %d cells are in memory, or the cells differ", len(paths), (*store.Tensor)(x).Held())
		}
		checkProcesses(t, paths, opts)

		if err := os.Truncate(paths[0], 1000); err != nil {
			t.Fatal(err)
		}
		if _, err := (*store.Tensor)(x).Squares(t.Context()); err == nil || !strings.Contains(err.Error(), "has changed") {
			t.Errorf("a file that was cut during a fit gives the error %v", err)
		}
	}
}
