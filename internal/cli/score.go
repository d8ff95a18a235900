package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/result"
	"github.com/tenmix/tenmix/score"
)

func newScoreCommand(t *terminal) *cobra.Command {
	var (
		only   string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "score DIR TRUTH",
		Short: "Measure a result against a known answer",
		Long: `Measure a result against a known answer.

TRUTH is a folder from 'tenmix simulate', any other result, or a table of label and group.`,
		Example: `  tenmix simulate blocks --size 40,30,20 --out truth
  tenmix blocks truth/data.npy --out fit
  tenmix score fit truth`,
		Args: cobra.ExactArgs(2),
	}
	cmd.Flags().StringVar(&only, "mode", "", "score only this `mode` of the result")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the scores as JSON")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		estimate, err := result.Read(args[0])
		if err != nil {
			return err
		}
		truth, err := readTruth(args[1])
		if err != nil {
			return err
		}
		pairs, err := pairModes(estimate.Fit, truth, only)
		if err != nil {
			return usageError{err}
		}
		var scores struct {
			Modes []modeScore `json:"modes"`
		}
		var summary strings.Builder
		for _, pair := range pairs {
			s, err := pair.score(t)
			if err != nil {
				return fmt.Errorf("mode %q: %w", pair.estimate.Name, err)
			}
			scores.Modes = append(scores.Modes, s)
			summary.WriteString(s.summary())
		}
		if asJSON {
			return t.json(scores)
		}
		return t.print(summary.String())
	}
	return cmd
}

func readTruth(path string) (*tenmix.Fit, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		truth, err := result.Read(path)
		if err != nil {
			return nil, err
		}
		return truth.Fit, nil
	}
	groups, err := readGroups(path)
	return &tenmix.Fit{Modes: []tenmix.ModeFit{groups}}, err
}

// A modePair is a mode of a result, and its truth.
type modePair struct{ estimate, truth *tenmix.ModeFit }

// pairModes finds the truth of each mode, or only of the one named.
func pairModes(estimate, truth *tenmix.Fit, only string) ([]modePair, error) {
	var (
		pairs []modePair
		names []string
	)
	for k := range estimate.Modes {
		mode := &estimate.Modes[k]
		names = append(names, mode.Name)
		known := truthOf(k, estimate, truth)
		if only != "" && len(truth.Modes) == 1 {
			known = &truth.Modes[0]
		}
		if known != nil && (only == "" || strings.EqualFold(only, mode.Name)) {
			pairs = append(pairs, modePair{mode, known})
		}
	}
	switch {
	case pairs != nil:
		return pairs, nil
	case len(truth.Modes) == 1:
		return nil, fmt.Errorf("say with --mode which mode the truth is for: %s", strings.Join(names, ", "))
	case only != "":
		return nil, fmt.Errorf("the result and the truth share no mode %q; the result has %s", only, strings.Join(names, ", "))
	}
	return nil, fmt.Errorf("the truth has %d modes, and none is among the result's: %s", len(truth.Modes), strings.Join(names, ", "))
}

// truthOf pairs modes by name, and failing that by position. The mode "node"
// stands for two modes of the data, whose truth is the same.
func truthOf(k int, estimate, truth *tenmix.Fit) *tenmix.ModeFit {
	name := estimate.Modes[k].Name
	if known := truth.Mode(name); known != nil {
		return known
	}
	unclaimed := func(known tenmix.ModeFit) bool { return estimate.Mode(known.Name) == nil }
	if len(truth.Modes) == len(estimate.Modes) && unclaimed(truth.Modes[k]) {
		return &truth.Modes[k]
	}
	if first := slices.IndexFunc(truth.Modes, unclaimed); name == "node" && first >= 0 {
		return &truth.Modes[first]
	}
	return nil
}

// A modeScore holds the scores that a mode and its truth allow.
type modeScore struct {
	Name  string `json:"name"`
	Nodes int    `json:"nodes"` // those in both

	MaxRowError   *float64 `json:"max_row_error,omitempty"`
	MeanRowError  *float64 `json:"mean_row_error,omitempty"`
	Misclustering *float64 `json:"misclustering,omitempty"`
	ARI           *float64 `json:"ari,omitempty"`
	TwoToInfinity *float64 `json:"loadings_l2inf,omitempty"`
	Sine          *float64 `json:"loadings_sine,omitempty"`
}

func (s modeScore) summary() string {
	text := fmt.Sprintf("%s: %d nodes\n", s.Name, s.Nodes)
	if s.MaxRowError != nil {
		text += fmt.Sprintf("  memberships  largest row error %.3g, mean %.3g\n", *s.MaxRowError, *s.MeanRowError)
	}
	if s.Misclustering != nil {
		text += fmt.Sprintf("  communities  %.3g%% misclustered, adjusted Rand index %.3f\n", 100**s.Misclustering, *s.ARI)
	}
	if s.Sine != nil {
		text += fmt.Sprintf("  loadings     l2,inf distance %.3g, sine of the largest angle %.3g\n", *s.TwoToInfinity, *s.Sine)
	}
	return text
}

func (p modePair) score(t *terminal) (modeScore, error) {
	ours, theirs := p.commonNodes()
	if len(ours) == 0 {
		return modeScore{}, errors.New("none of its labels is in the truth")
	}
	if n := len(p.estimate.Labels); len(ours) < n {
		t.note("mode %q: %d of its %d nodes are not in the truth, and are left out", p.estimate.Name, n-len(ours), n)
	}
	estimate, truth := selectNodes(p.estimate, ours), selectNodes(p.truth, theirs)
	s := modeScore{Name: p.estimate.Name, Nodes: len(ours)}

	if estimate.Memberships != nil && truth.Memberships != nil {
		errs, err := score.Memberships(estimate.Memberships, truth.Memberships)
		if err != nil {
			return s, err
		}
		s.MaxRowError, s.MeanRowError = &errs.Max, &errs.Mean
	}
	if estimate.Communities != nil && truth.Communities != nil && (p.estimate.Communities != nil || p.truth.Communities != nil) {
		errs, err := score.Communities(estimate.Communities, truth.Communities)
		if err != nil {
			return s, err
		}
		s.Misclustering, s.ARI = &errs.Misclustering, &errs.ARI
	}
	if estimate.Loadings != nil && truth.Loadings != nil {
		errs, err := score.Loadings(estimate.Loadings, truth.Loadings)
		if err != nil {
			return s, err
		}
		s.TwoToInfinity, s.Sine = &errs.Max, &errs.Sine
	}
	if s.MaxRowError == nil && s.Misclustering == nil && s.Sine == nil {
		return s, errors.New("one side has only loadings, and the other has none")
	}
	return s, nil
}

// commonNodes returns the rows of the labels that both sides have.
func (p modePair) commonNodes() (ours, theirs []int) {
	rows := make(map[string]int, len(p.truth.Labels))
	for j, label := range p.truth.Labels {
		rows[label] = j
	}
	for i, label := range p.estimate.Labels {
		if j, ok := rows[label]; ok {
			ours, theirs = append(ours, i), append(theirs, j)
		}
	}
	return ours, theirs
}

// selectNodes keeps some rows of what can be scored. Where a mode has only
// memberships, a node's community is that of its largest share.
func selectNodes(mode *tenmix.ModeFit, rows []int) tenmix.ModeFit {
	kept := tenmix.ModeFit{Memberships: selectRows(mode.Memberships, rows), Loadings: selectRows(mode.Loadings, rows)}
	for _, i := range rows {
		switch {
		case mode.Communities != nil:
			kept.Communities = append(kept.Communities, mode.Communities[i])
		case mode.Memberships == nil:
			return kept
		case math.IsNaN(mode.Memberships.At(i, 0)):
			kept.Communities = append(kept.Communities, -1)
		default:
			kept.Communities = append(kept.Communities, floats.MaxIdx(mode.Memberships.RawRowView(i)))
		}
	}
	return kept
}

func selectRows(m *mat.Dense, rows []int) *mat.Dense {
	if m == nil {
		return nil
	}
	kept := mat.NewDense(len(rows), m.RawMatrix().Cols, nil)
	for to, from := range rows {
		kept.SetRow(to, m.RawRowView(from))
	}
	return kept
}
