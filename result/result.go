// Package result writes a fit as a folder of CSV files, and reads it back.
package result

import (
	"context"
	"io"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensorio"
)

// Format is the version of the folder's layout.
const Format = 1

// A Result is a fit and how it came about.
type Result struct {
	Fit *tenmix.Fit
	Run Run
	// Places holds the coordinates of nodes, by label; it may be nil.
	Places map[string]tensorio.Place
}

// A Run is what is needed to repeat a fit, and how long it took.
type Run struct {
	Version string `json:"version,omitempty"` // of tenmix
	// Call is the command line, word by word.
	Call   []string `json:"call,omitempty"`
	Inputs []string `json:"inputs,omitempty"`
	// Reading says how the input was read.
	Reading   []string `json:"reading,omitempty"`
	Seed      uint64   `json:"seed"`
	Tolerance float64  `json:"tol,omitempty"`
	MaxSweeps int      `json:"max_sweeps,omitempty"`
	Seconds   Seconds  `json:"seconds"`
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
	Write func(io.Writer) error
}

// Write saves r and any more files as the folder dir, which appears whole or not
// at all. It replaces an earlier result and nothing else: see [Check].
// It returns the text of result.json, which is written last.
func Write(ctx context.Context, dir string, r *Result, more ...File) ([]byte, error) {
	fit := r.Fit
	ix := index{
		Format: Format, Command: fit.Model, Method: fit.Method, Explained: fit.Explained, Sweeps: fit.Sweeps, Converged: fit.Converged,
		Notes: listed(fit.Notes), Warnings: listed(fit.Warnings),
	}
	files := slices.Clone(more) // first, as a report is drawn by one thread
	for k, stem := range Stems(fit) {
		m := &fit.Modes[k]
		ix.Modes = append(ix.Modes, modeIndex{
			Name: m.Name, Size: len(m.Labels), Rank: m.Rank, Pure: listed(m.Pure), Stem: stem,
			Spectrum: m.Spectrum, NoiseEdge: m.NoiseEdge, RankRule: m.RankRule, Anchored: m.Anchored,
		})
		files = append(files, modeFiles(m, stem)...)
	}
	if fit.Core.Values != nil {
		for _, mode := range fit.Core.Modes {
			ix.CoreModes = append(ix.CoreModes, mode.Name)
		}
		files = append(files, coreFile(fit.Core))
	}
	if fit.Network != nil {
		files = append(files, networkFiles(fit)...)
	}
	if r.Places != nil {
		files = append(files, PlacesFile(r))
	}
	for _, file := range files {
		ix.Files = append(ix.Files, file.Name)
	}
	var text []byte
	last := File{indexName, func(w io.Writer) (err error) {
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
func Read(dir string) (*Result, error) {
	ix, err := readIndex(dir)
	if err != nil {
		return nil, err
	}
	fit := &tenmix.Fit{
		Model: ix.Command, Method: ix.Method, Explained: ix.Explained, Sweeps: ix.Sweeps, Converged: ix.Converged,
		Notes: unlisted(ix.Notes), Warnings: unlisted(ix.Warnings),
	}
	from := folder{dir, ix.Files}
	for _, mode := range ix.Modes {
		m := tenmix.ModeFit{
			Name: mode.Name, Rank: mode.Rank, Pure: unlisted(mode.Pure),
			Spectrum: mode.Spectrum, NoiseEdge: mode.NoiseEdge, RankRule: mode.RankRule, Anchored: mode.Anchored,
		}
		if err := from.readMode(&m, mode.Stem, mode.Size); err != nil {
			return nil, err
		}
		fit.Modes = append(fit.Modes, m)
	}
	if fit.Core, err = from.readCore(ix.CoreModes); err != nil {
		return nil, err
	}
	if fit.Network, err = from.readNetwork(&fit.Modes[0]); err != nil {
		return nil, err
	}
	places, err := from.readPlaces()
	if err != nil {
		return nil, err
	}
	return &Result{Fit: fit, Run: ix.Run, Places: places}, nil
}
