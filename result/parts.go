package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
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
	{name: "communities", columns: named("community", "confidence"), get: getCommunities, set: setCommunities},
	matrixPart("errors", pureNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Errors }),
	matrixPart("weights", pureNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Weights }),
	matrixPart("covariances", pairNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Covariances }),
	matrixPart("loadings", loadingNames, func(m *tenmix.ModeFit) **mat.Dense { return &m.Loadings }),
	columnPart("scales", "scale", func(m *tenmix.ModeFit) *[]float64 { return &m.Scales }),
	columnPart("bursts", "scale", func(m *tenmix.ModeFit) *[]float64 { return &m.EventScales }),
	columnPart("stability", "stability", func(m *tenmix.ModeFit) *[]float64 { return &m.Stability }),
}

func matrixPart(name string, columns func(*tenmix.ModeFit) []string, field func(*tenmix.ModeFit) **mat.Dense) part {
	return part{
		name: name, columns: columns,
		get: func(m *tenmix.ModeFit) *mat.Dense { return *field(m) },
		set: func(m *tenmix.ModeFit, values *mat.Dense) { *field(m) = values },
	}
}

func columnPart(name, column string, field func(*tenmix.ModeFit) *[]float64) part {
	return part{
		name: name, columns: named(column),
		get: func(m *tenmix.ModeFit) *mat.Dense {
			if *field(m) == nil {
				return nil
			}
			return mat.NewDense(len(*field(m)), 1, *field(m))
		},
		set: func(m *tenmix.ModeFit, values *mat.Dense) { *field(m) = values.RawMatrix().Data },
	}
}

func pureNames(m *tenmix.ModeFit) []string { return m.Pure }

func loadingNames(m *tenmix.ModeFit) []string {
	if m.Loadings != nil {
		return tenmix.LoadingNames(min(m.Rank, m.Loadings.RawMatrix().Cols))
	}
	return tenmix.LoadingNames(m.Rank)
}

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

// WriteNodes writes a mode's memberships, or else its communities or its loadings, in the form of their file.
func WriteNodes(ctx context.Context, w io.Writer, m *tenmix.ModeFit) error {
	if m != nil {
		if files := modeFiles(&tenmix.ModeFit{
			Name: m.Name, Labels: m.Labels, Rank: m.Rank, Pure: m.Pure, Memberships: m.Memberships, Communities: m.Communities, Confidence: m.Confidence, Loadings: m.Loadings,
		}, ""); files != nil {
			return files[0].Write(ctx, w)
		}
	}
	return errors.New("there are no nodes to write")
}

func modeFiles(m *tenmix.ModeFit, stem string) []File {
	var files []File
	for _, p := range parts {
		if values := p.get(m); values != nil {
			files = append(files, (&table{oneMode(m.Name, m.Labels), p.columns(m), rowByRow(values)}).file(p.file(stem)))
		}
	}
	return files
}

// rowByRow returns a matrix's values, and copies them only if its rows lie apart.
func rowByRow(m *mat.Dense) []float64 {
	if raw := m.RawMatrix(); raw.Stride == raw.Cols {
		return raw.Data
	}
	return mat.DenseCopyOf(m).RawMatrix().Data
}

func (f folder) readMode(ctx context.Context, m *tenmix.ModeFit, stem string, size int) error {
	for _, p := range parts {
		t, err := f.readTable(ctx, p.file(stem), layout{1, m.Labels})
		if err != nil {
			return err
		} else if t == nil {
			continue
		}
		if size == 0 || t.rows() != size || m.Rank > size {
			return f.altered(p.file(stem))
		}
		m.Labels = t.modes[0].Labels
		values := mat.NewDense(size, len(t.columns), t.values)
		if p.name == "loadings" { // a network's may stop short of its rank
			m.Loadings = values
		}
		if !slices.Equal(t.columns, p.columns(m)) {
			return f.altered(p.file(stem))
		}
		p.set(m, values)
	}
	return nil
}
