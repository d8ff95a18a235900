package result

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/inspect"
	"github.com/tenmix/tenmix/tensor"
)

const indexName = "result.json"

// index is the content of result.json.
type index struct {
	Format      int                 `json:"format"`
	Command     tenmix.Model        `json:"command"`
	Method      tenmix.Method       `json:"method"`
	Family      tenmix.Family       `json:"family,omitempty"`
	Modes       []modeIndex         `json:"modes"`
	CoreModes   []string            `json:"core_modes,omitempty"`
	Nodes       []int               `json:"nodes,omitempty"`
	Rescaling   tensor.Rescaling    `json:"rescaling,omitzero"`
	Noise       *tenmix.Noise       `json:"noise,omitempty"`
	Holdout     *inspect.Validation `json:"holdout,omitempty"`
	Explained   float64             `json:"explained"`
	Sweeps      int                 `json:"sweeps"`
	Converged   bool                `json:"converged"`
	Notes       []string            `json:"notes"`
	Warnings    []string            `json:"warnings"`
	Diagnostics tenmix.Diagnostics  `json:"diagnostics,omitzero"`
	Run
	// Files lists the folder's other files. Those not listed are the user's.
	Files []string `json:"files"`
}

type modeIndex struct {
	Name      string         `json:"name"`
	Size      int            `json:"size"`
	Rank      int            `json:"rank"`
	Pure      []string       `json:"pure"`
	Stem      string         `json:"stem"`
	Spectrum  []float64      `json:"spectrum,omitempty"`
	NoiseEdge float64        `json:"noise_edge,omitempty"`
	RankRule  string         `json:"rule,omitempty"`
	Gains     []float64      `json:"gains,omitempty"`
	Shares    tenmix.Meaning `json:"shares,omitempty"`
	OneScale  bool           `json:"anchored"`
}

func (ix *index) write(w io.Writer) (text []byte, err error) {
	if text, err = json.MarshalIndent(ix, "", "  "); err == nil {
		text = append(text, '\n')
		_, err = w.Write(text)
	}
	return text, err
}

// listed keeps an empty list from being written as null.
func listed(words []string) []string { return append([]string{}, words...) }

// unlisted undoes listed.
func unlisted(words []string) []string { return append([]string(nil), words...) }

func readIndex(dir string) (*index, error) {
	path := filepath.Join(dir, indexName)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a tenmix result: %w", dir, err)
	}
	var ix index
	switch err := json.Unmarshal(text, &ix); {
	case err != nil:
		return nil, fmt.Errorf("%s is not a tenmix result: %w", path, err)
	case ix.Format < 1 || ix.Command == "" || len(ix.Modes) == 0:
		return nil, fmt.Errorf("%s is not a tenmix result", path)
	case ix.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this tenmix reads up to %d; upgrade tenmix", path, ix.Format, Format)
	}
	return &ix, nil
}
