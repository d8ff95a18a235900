package tensorio_test

import (
	"archive/zip"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

type (
	options = tensorio.Options
	files   map[string]string // content by name
)

// An example is files, how they are read, and either the tensor as [spell]
// writes it or "error: " and a part of the message.
type example struct {
	name  string
	files files
	opts  options
	want  string
}

func run(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) { check(t, e.files, e.opts, e.want) })
	}
}

func check(t *testing.T, given files, opts options, want string) *tensorio.Description {
	t.Helper()
	paths := given.save(t)
	x, about, err := tensorio.Read(t.Context(), paths, opts)
	if part, fails := strings.CutPrefix(want, "error: "); err != nil {
		if !fails || !strings.Contains(message.Of(err).Spell(message.AsFlag), part) {
			t.Fatalf("\n got error: %v\nwant %s", err, want)
		}
		return nil
	}
	if got := spell(x); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
	if err := x.Close(); err != nil {
		t.Error(err)
	}
	checkProcesses(t, paths, opts)
	return about
}

// written returns a file of testdata, which another program wrote.
func written(t *testing.T, name string) files {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return files{name: string(content)}
}

// save writes the files, and returns the paths of those that are not a network's rosters.
func (f files) save(t testing.TB) (paths []string) {
	t.Helper()
	folder := t.TempDir()
	for _, name := range slices.Sorted(maps.Keys(f)) {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(f[name]), 0o600); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "_nodes.txt") && !strings.HasSuffix(name, "_layers.txt") && !strings.HasSuffix(name, "_layout.txt") {
			paths = append(paths, path)
		}
	}
	return paths
}

// spell writes a small tensor out: its modes, with a star on the nodes, and
// then its cells that are not 0, whatever its storage.
func spell(x *tensor.Tensor) string {
	var modes, cells []string
	places := [][]int{nil}
	for k, mode := range x.Modes {
		modes = append(modes, fmt.Sprint(mode.Name, mode.Labels))
		if slices.Contains(x.Nodes, k) {
			modes[k] = "*" + modes[k]
		}
		var longer [][]int
		for _, place := range places {
			for i := range mode.Labels {
				longer = append(longer, append(slices.Clone(place), i))
			}
		}
		places = longer
	}
	stored := make(map[string]float64)
	for at, v := range x.Stored() {
		stored[fmt.Sprint(at)] = v
	}
	for _, place := range places {
		v, ok := stored[fmt.Sprint(place)]
		if !ok && x.Absent() == tensor.Missing {
			v = math.NaN()
		}
		labels := make([]string, len(place))
		for k, i := range place {
			labels[k] = x.Modes[k].Labels[i]
		}
		if v != 0 {
			cells = append(cells, strings.Join(labels, ",")+"="+strconv.FormatFloat(v, 'f', -1, 64))
		}
	}
	return strings.Join(modes, " ") + ": " + strings.Join(cells, " ")
}

func list(words string) []string { return strings.Fields(words) }

func where(column string, op tensorio.Op, values ...string) []tensorio.Condition {
	return []tensorio.Condition{{Column: column, Op: op, Values: values}}
}

// Writes to a strings.Builder do not fail.

func gzipped(text string) string {
	var file strings.Builder
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return file.String()
}

func zipped(members files) string {
	var file strings.Builder
	w := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, _ := w.Create(name)
		_, _ = io.WriteString(member, members[name])
	}
	_ = w.Close()
	return file.String()
}
