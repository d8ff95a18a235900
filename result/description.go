package result

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/tensor"
)

const flowsName = "flows.csv"

func profilesName(stem string) string { return "profiles_" + stem + ".csv" }

// DescriptionFiles returns flows.csv and the profiles of a fit, to be written with it.
func DescriptionFiles(fit *tenmix.Fit, d *inspect.Description) (files []File) {
	if d == nil || fit.Check() != nil {
		return nil
	}
	files = append(files, File{flowsName, func(ctx context.Context, w io.Writer) error { return writeFlows(ctx, w, &d.Flows) }})
	for s, stem := range Stems(fit)[:min(len(fit.Modes), len(d.Profiles))] {
		files = append(files, File{profilesName(stem), func(ctx context.Context, w io.Writer) error { return writeProfiles(ctx, w, d.Profiles[s]) }})
	}
	return files
}

func writeFlows(ctx context.Context, w io.Writer, flows *inspect.Flows) error {
	t := &table{modes: flows.Modes, columns: []string{"total"}}
	return writeRows(ctx, w, t.header(), len(flows.Totals), func(labels []string, i int) float64 {
		t.label(labels, flows.Totals[i].Cell)
		return flows.Totals[i].Value
	})
}

func writeProfiles(ctx context.Context, w io.Writer, profiles []inspect.Profile) error {
	header := appendRow(nil, []string{"community", "mode", "label", "mean", "overall"}, nil)
	for _, p := range profiles {
		t := &table{modes: []tensor.Mode{{Labels: p.Communities}, {Labels: []string{p.Other.Name}}, p.Other}, columns: []string{"mean", "overall"}}
		for j := range p.Communities {
			for i, overall := range p.Overall {
				t.values = append(t.values, p.Means.At(i, j), overall)
			}
		}
		if err := t.writeUnder(ctx, w, header); err != nil {
			return err
		}
		header = nil
	}
	return nil
}

// ReadDescription opens the flows and profiles of the result in dir, whose fit is given. It returns nil if there are none.
// [Read] leaves them out, as they can be several times the size of the fit.
func ReadDescription(dir string, fit *tenmix.Fit) (*inspect.Description, error) {
	ix, err := readIndex(dir)
	if err = cmp.Or(err, fit.Check()); err != nil || !slices.Contains(ix.Files, flowsName) {
		return nil, err
	}
	f, d := folder{dir, ix.Files}, &inspect.Description{Flows: inspect.Flows{Modes: inspect.FlowModes(fit)}}
	if err := f.readFlows(&d.Flows); err != nil {
		return nil, err
	}
	modes := fit.DataModes()
	for s, stem := range Stems(fit) {
		if !slices.Contains(ix.Files, profilesName(stem)) {
			break
		}
		own := 0
		for fit.ModeAt(own) != &fit.Modes[s] {
			own++
		}
		profiles, err := f.readProfiles(profilesName(stem), fit.Modes[s].CommunityNames(), slices.Delete(slices.Clone(modes), own, own+1))
		if err != nil {
			return nil, err
		}
		d.Profiles = append(d.Profiles, profiles)
	}
	return d, nil
}

func (f folder) readFlows(flows *inspect.Flows) error {
	text, err := f.readText(flowsName)
	if err != nil {
		return err
	}
	modes, places := slices.Clone(flows.Modes), make([]map[string]int, len(flows.Modes))
	for k, mode := range modes {
		modes[k].Labels, places[k] = slices.Clip(mode.Labels), map[string]int{}
		for j, label := range mode.Labels {
			places[k][label] = j
		}
	}
	index, totals, sound := parseListed(text, modes, places)
	if !sound || (&table{modes: modes}).rows() != (&table{modes: flows.Modes}).rows() {
		return f.altered(flowsName)
	}
	strides := stridesOf(modes)
	for row, total := range totals {
		flows.Totals = append(flows.Totals, tenmix.Mean{Cell: dims.Offset(index[row*len(modes):], strides), Value: total})
	}
	return nil
}

func (f folder) readProfiles(name string, communities []string, others []tensor.Mode) (profiles []inspect.Profile, err error) {
	text, err := f.readText(name)
	if err != nil {
		return nil, err
	}
	rows, row, sound := delimited.Dialect{Separator: ',', Exact: true}.Records(text), 0, strings.HasSuffix(text, "\n")
	number := func(field string) float64 {
		v, err := strconv.ParseFloat(cmp.Or(field, "NaN"), 64)
		sound = sound && err == nil
		return v
	}
	var fields []string
	for _, other := range others {
		p := inspect.Profile{Communities: communities, Other: other, Means: mat.NewDense(len(other.Labels), len(communities), nil), Overall: make([]float64, len(other.Labels))}
		for j, community := range communities {
			for i, label := range other.Labels {
				if row++; row >= rows.Count() {
					return nil, f.altered(name)
				}
				if fields = rows.Fields(fields[:0], row); len(fields) != 5 || unescape(fields[0]) != community || unescape(fields[2]) != label {
					return nil, f.altered(name)
				}
				p.Means.Set(i, j, number(fields[3]))
				p.Overall[i] = number(fields[4])
			}
		}
		profiles = append(profiles, p)
	}
	if !sound || row+1 != rows.Count() {
		return nil, f.altered(name)
	}
	return profiles, nil
}
