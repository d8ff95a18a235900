// Package result writes a fit as a folder of CSV files, and reads it back.
package result

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/internal/parallel"
)

// Format is the version of the folder's layout.
const Format = 2

// A Result is a fit and how it came about.
type Result struct {
	Fit *tenmix.Fit
	Run Run
	// Holdout is the error on hidden cells; nil if none were.
	Holdout *inspect.Validation
	// Places holds the coordinates of nodes, by label; it may be nil.
	Places map[string]Place
}

// Check fails unless r holds a fit whose parts go together.
func (r *Result) Check() error {
	if r == nil {
		return errors.New("there is no result")
	}
	return r.Fit.Check()
}

// A Run is what is needed to repeat a fit, and how long it took.
type Run struct {
	Version string `json:"version,omitempty"` // of tenmix
	// Call is the command line, word by word.
	Call   []string `json:"call,omitempty"`
	Inputs []string `json:"inputs,omitempty"`
	// Reading says how the input was read.
	Reading []string `json:"reading,omitempty"`
	// Layout holds the tensorio.Options that read more files like the inputs.
	Layout    json.RawMessage `json:"layout,omitempty"`
	Seed      uint64          `json:"seed"`
	Tolerance float64         `json:"tol,omitempty"`
	MaxSweeps int             `json:"max_sweeps,omitempty"`
	Seconds   Seconds         `json:"seconds"`
}

// Seconds times the stages of a run.
type Seconds struct {
	Read float64 `json:"read"`
	// Fit runs from the tensor being open to the memberships being known.
	Fit    float64 `json:"fit"`
	Errors float64 `json:"errors,omitempty"`
	Report float64 `json:"report,omitempty"`
}

// A File is one file of a folder.
type File struct {
	Name  string
	Write func(context.Context, io.Writer) error
}

// Write saves r and any more files as the folder dir, which appears whole or not
// at all. It replaces an earlier result and nothing else: see [Check].
// It returns the text of result.json, which is written last.
func Write(ctx context.Context, dir string, r *Result, more ...File) (text []byte, err error) {
	defer parallel.Recover(&err)
	if err := r.Check(); err != nil {
		return nil, err
	}
	fit := r.Fit
	ix := index{
		Format: Format, Command: fit.Model, Method: fit.Method, Family: fit.Family, Explained: fit.Explained, Sweeps: fit.Sweeps, Converged: fit.Converged,
		Rescaling: fit.Rescaling, Noise: fit.Noise, Holdout: r.Holdout,
		Nodes: fit.Nodes, Notes: listed(fit.Diagnostics.Notes()), Warnings: listed(fit.Diagnostics.Warnings()),
		Diagnostics: append(tenmix.Diagnostics{}, fit.Diagnostics...),
	}
	files := slices.Clone(more) // first, as a report is drawn by one thread
	for k, stem := range Stems(fit) {
		m := &fit.Modes[k]
		ix.Modes = append(ix.Modes, modeIndex{
			Name: m.Name, Size: len(m.Labels), Rank: m.Rank, Pure: listed(m.Pure), Stem: stem,
			Spectrum: m.Spectrum, NoiseEdge: m.NoiseEdge, RankRule: m.RankRule, Gains: m.Gains, Shares: m.Shares, OneScale: m.OneScale,
		})
		files = append(files, modeFiles(m, stem)...)
	}
	for _, mode := range fit.Core.Modes {
		ix.CoreModes = append(ix.CoreModes, mode.Name)
	}
	files = append(files, coreFiles(fit)...)
	if fit.Network != nil {
		files = append(files, networkFiles(fit)...)
	}
	if fit.Timeline != nil {
		files = append(files, timelineFiles(fit.Modes[0].Labels, fit.Timeline)...)
	}
	if r.Places != nil {
		files = append(files, PlacesFile(r))
	}
	for _, file := range files {
		ix.Files = append(ix.Files, file.Name)
	}
	last := File{indexName, func(_ context.Context, w io.Writer) (err error) {
		ix.Run = r.Run // only now: writing a file may add to its seconds
		text, err = ix.write(w)
		return err
	}}
	if err := replace(ctx, dir, files, last); err != nil {
		return nil, err
	}
	return text, nil
}

// Read opens the result in dir.
func Read(dir string) (*Result, error) { return ReadContext(context.Background(), dir) }

// ReadContext is [Read] under a context.
func ReadContext(ctx context.Context, dir string) (_ *Result, err error) {
	defer parallel.Recover(&err)
	ix, err := readIndex(dir)
	if err != nil {
		return nil, err
	}
	fit := &tenmix.Fit{
		Model: ix.Command, Method: ix.Method, Family: ix.Family, Explained: ix.Explained, Sweeps: ix.Sweeps, Converged: ix.Converged,
		Rescaling: ix.Rescaling, Noise: ix.Noise, Nodes: ix.Nodes, Diagnostics: append(tenmix.Diagnostics(nil), ix.Diagnostics...),
	}
	from := folder{dir, ix.Files}
	for _, mode := range ix.Modes {
		m := tenmix.ModeFit{
			Name: mode.Name, Rank: mode.Rank, Pure: unlisted(mode.Pure),
			Spectrum: mode.Spectrum, NoiseEdge: mode.NoiseEdge, RankRule: mode.RankRule, Gains: mode.Gains, Shares: mode.Shares, OneScale: mode.OneScale,
		}
		if err := from.readMode(ctx, &m, mode.Stem, mode.Size); err != nil {
			return nil, err
		}
		fit.Modes = append(fit.Modes, m)
	}
	if err := from.readCore(ctx, ix, fit); err != nil {
		return nil, err
	}
	if err := from.readNetwork(ctx, fit); err != nil {
		return nil, err
	}
	if err := from.readTimeline(ctx, fit); err != nil {
		return nil, err
	}
	migrate(ix, fit)
	if err := from.validate(fit); err != nil {
		return nil, err
	}
	places, err := from.readPlaces(ctx)
	if err != nil {
		return nil, err
	}
	return &Result{Fit: fit, Run: ix.Run, Holdout: ix.Holdout, Places: places}, nil
}
