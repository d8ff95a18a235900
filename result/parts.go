package result

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

// A part is one of a mode's files, with a row for each node.
type part struct {
	name    string
	columns func(m *tenmix.ModeFit) []string
	get     func(m *tenmix.ModeFit) *mat.Dense // nil if the fit lacks the part
	set     func(m *tenmix.ModeFit, values *mat.Dense)
}

var parts = []part{
	matrixPart("memberships", pureNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Memberships }),
	matrixPart("errors", pureNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Errors }),
	matrixPart("covariances", pairNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Covariances }),
	matrixPart("loadings", loadingNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Loadings }),
	{
		name:    "scales",
		columns: named("scale"),
		get: func(m *tenmix.ModeFit) *mat.Dense {
			if m.Scales == nil {
				return nil
			}
			return mat.NewDense(len(m.Scales), 1, m.Scales)
		},
		set: func(m *tenmix.ModeFit, values *mat.Dense) { m.Scales = values.RawMatrix().Data },
	},
	{name: "communities", columns: named("community", "confidence"), get: getCommunities, set: setCommunities},
}

func matrixPart(name string, columns func(*tenmix.ModeFit) []string, field func(*tenmix.ModeFit) **mat.Dense) part {
	return part{
		name: name, columns: columns,
		get: func(m *tenmix.ModeFit) *mat.Dense { return *field(m) },
		set: func(m *tenmix.ModeFit, values *mat.Dense) { *field(m) = values },
	}
}

func pureNames(m *tenmix.ModeFit) []string    { return m.Pure }
func loadingNames(m *tenmix.ModeFit) []string { return tenmix.LoadingNames(m.Rank) }

// pairNames numbers the entries of a packed covariance: v1_1, v1_2, v2_2, v1_3, ...
func pairNames(m *tenmix.ModeFit) []string {
	var names []string
	for b := 1; b <= m.Rank; b++ {
		for a := 1; a <= b; a++ {
			names = append(names, fmt.Sprintf("v%d_%d", a, b))
		}
	}
	return names
}

func named(columns ...string) func(*tenmix.ModeFit) []string {
	return func(*tenmix.ModeFit) []string { return columns }
}

// getCommunities numbers communities from 1, as files do.
func getCommunities(m *tenmix.ModeFit) *mat.Dense {
	if m.Communities == nil {
		return nil
	}
	values := mat.NewDense(len(m.Communities), 2, nil)
	for i, community := range m.Communities {
		if community < 0 {
			values.SetRow(i, []float64{math.NaN(), math.NaN()})
		} else {
			values.SetRow(i, []float64{float64(community + 1), m.Confidence[i]})
		}
	}
	return values
}

func setCommunities(m *tenmix.ModeFit, values *mat.Dense) {
	m.Confidence, m.Communities = mat.Col(nil, 1, values), slices.Repeat([]int{-1}, len(m.Labels))
	for i := range m.Communities {
		if number := values.At(i, 0); 1 <= number && number <= float64(m.Rank) {
			m.Communities[i] = int(number) - 1
		}
	}
}

func (p part) file(stem string) string { return p.name + "_" + stem + ".csv" }

func modeFiles(m *tenmix.ModeFit, stem string) []File {
	var files []File
	for _, p := range parts {
		if values := p.get(m); values != nil {
			files = append(files, File{p.file(stem), func(w io.Writer) error {
				t := table{append([]string{m.Name}, p.columns(m)...), [][]string{m.Labels}, mat.DenseCopyOf(values).RawMatrix().Data}
				return t.write(w)
			}})
		}
	}
	return files
}

func (f folder) readMode(m *tenmix.ModeFit, stem string, size int) error {
	for _, p := range parts {
		t, err := f.readTable(p.file(stem), func(int) int { return 1 })
		if err != nil {
			return err
		} else if t == nil {
			continue
		}
		if m.Labels == nil {
			m.Labels = t.labels[0]
		}
		if size == 0 || t.rows() != size || m.Rank > size || !slices.Equal(t.header[1:], p.columns(m)) || !slices.Equal(t.labels[0], m.Labels) {
			return f.altered(p.file(stem))
		}
		p.set(m, mat.NewDense(size, t.width(), t.values))
	}
	return nil
}

func (f folder) altered(name string) error {
	return fmt.Errorf("%s does not match the rest of its result; was it edited?", filepath.Join(f.dir, name))
}

const coreName = "core.csv"

func coreFile(core tenmix.Core) File {
	return File{coreName, func(w io.Writer) error {
		t := coreTable(core)
		return t.write(w)
	}}
}

func coreTable(core tenmix.Core) table {
	t, run := table{values: core.Values}, len(core.Values)
	for _, mode := range core.Modes {
		run /= len(mode.Labels)
		column := make([]string, len(core.Values))
		for i := range column {
			column[i] = mode.Labels[i/run%len(mode.Labels)]
		}
		t.header, t.labels = append(t.header, mode.Name), append(t.labels, column)
	}
	t.header = append(t.header, "value")
	return t
}

func (f folder) readCore() (tenmix.Core, error) {
	t, err := f.readTable(coreName, func(columns int) int { return columns - 1 })
	if t == nil {
		return tenmix.Core{}, err
	}
	core, cells := tenmix.Core{Values: t.values}, 1.0
	for k, column := range t.labels {
		mode, seen := tensor.Mode{Name: t.header[k]}, map[string]bool{}
		for _, label := range column {
			if !seen[label] {
				mode.Labels, seen[label] = append(mode.Labels, label), true
			}
		}
		core.Modes, cells = append(core.Modes, mode), cells*float64(len(mode.Labels))
	}
	if cells == 0 || cells != float64(t.rows()) || !slices.EqualFunc(coreTable(core).labels, t.labels, slices.Equal) {
		return tenmix.Core{}, f.altered(coreName)
	}
	return core, nil
}
