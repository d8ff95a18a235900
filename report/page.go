package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
	"github.com/tenmix/tenmix/result"
)

// A page is all that a report shows. The template reads any of its fields, and
// the charts those that have a name in JSON.
type page struct {
	Fit   *tenmix.Fit `json:"-"`
	Run   result.Run  `json:"-"`
	Modes []*mode     `json:"modes"`
	Core  *core       `json:"core,omitempty"`
	// Layers and Adjacency are set for a network alone, and Layers only if they have an order.
	Layers    *layers    `json:"layers,omitempty"`
	Adjacency *adjacency `json:"adjacency,omitempty"`
	Timeline  *timeline  `json:"timeline,omitempty"`
}

func newPage(r *result.Result) (*page, error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	fit := r.Fit
	p := &page{Fit: fit, Run: r.Run}
	placed := Placed(fit, r.Places)
	for k, stem := range result.Stems(fit) {
		from := fit.Modes[k]
		if from.Memberships == nil && from.Communities == nil && from.Loadings == nil {
			return nil, fmt.Errorf("the result has nothing to show for mode %q", from.Name)
		}
		m := newMode(from, fit.Network)
		m.Index, m.Stem = k, stem
		if slices.Contains(placed, &fit.Modes[k]) {
			m.locate(r.Places)
		}
		p.Modes = append(p.Modes, m)
	}
	paint(p.Modes)
	if len(fit.Core.Modes) >= 2 {
		cut := newCutter(fit, p.Modes)
		if fit.Network != nil {
			p.Layers = newLayers(cut)
		}
		p.Core = newCore(cut, p.Layers != nil)
	}
	if fit.Network != nil {
		p.Adjacency = newAdjacency(fit.Network)
	}
	if fit.Timeline != nil {
		p.Timeline = newTimeline(fit.Timeline, p.Modes[0])
	}
	return p, nil
}

// outlines names the files of outlines that the maps need.
func (p *page) outlines() []string {
	var names []string
	for _, m := range p.Modes {
		if m.Map != nil {
			names = append(names, m.Map.Outlines...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Kind says what was fitted.
func (p *page) Kind() string {
	switch {
	case p.Timeline != nil:
		return "Changes in a network"
	case p.Fit.Network != nil:
		return "Communities of a network"
	case p.Modes[0].Shares != nil:
		return "Mixed memberships"
	case p.Modes[0].Communities != nil:
		return "Blocks"
	}
	return "Tucker decomposition"
}

// Subject names the data: by their files, or else by their modes.
func (p *page) Subject() string {
	if inputs := p.Run.Inputs; len(inputs) > 1 {
		return fmt.Sprintf("%s and %s", display(filepath.Base(inputs[0])), count(len(inputs)-1, "more file"))
	} else if len(inputs) == 1 && inputs[0] != "-" {
		return display(filepath.Base(inputs[0]))
	}
	var names []string
	for _, m := range p.Modes {
		names = append(names, m.Name)
	}
	return strings.Join(names, " × ")
}

// Reading returns how the input was read, as sentences.
func (p *page) Reading() []string { return sentences(p.Run.Reading) }

// Notes returns what the estimator chose, as sentences.
func (p *page) Notes() []string { return sentences(p.Fit.Diagnostics.Notes()) }

// Warnings returns the doubts about the result, as sentences.
func (p *page) Warnings() []string { return sentences(p.Fit.Diagnostics.Warnings()) }

// Command returns the call word by word, as a POSIX shell would take it. It leaves out the
// threads, which change nothing, so that they do not change the page either.
func (p *page) Command() []string {
	var call []string
	for i, word := range p.Run.Call {
		if flag, _, _ := strings.Cut(word, "="); flag != "--threads" && (i == 0 || p.Run.Call[i-1] != "--threads") {
			call = append(call, words.Shell(word))
		}
	}
	return call
}

// A figure is what the template needs to leave room for a chart.
type figure struct {
	Chart string
	Mode  int
	ID    string // also the name of its saved file
}

// newFigure returns a figure of one mode or, with nil, of the whole fit.
func newFigure(chart string, m *mode) figure {
	if m == nil {
		return figure{Chart: chart, ID: chart}
	}
	return figure{chart, m.Index, chart + "_" + strings.ReplaceAll(m.Stem, " ", "-")}
}
