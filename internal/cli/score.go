package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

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

TRUTH is a folder from 'tenmix simulate', any other result, or a table of label and group.
Against a table it shows how each group falls among the communities, and against a result the nodes that differ.`,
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
		if truth.Method == truthMethod && truth.Modes[0].Memberships != nil && estimate.Fit.Modes[0].Shares == tenmix.PartOfCounts {
			asPartsOfCounts(truth)
		}
		pairs, err := pairModes(estimate.Fit, truth, only)
		if err != nil {
			return usageError{err}
		}
		var scores []modeScore
		var summary strings.Builder
		for _, pair := range pairs {
			s, err := pair.score(t, truth.Method)
			if err != nil {
				return fmt.Errorf("mode %q: %w", pair.estimate.Name, err)
			}
			scores = append(scores, s)
			summary.WriteString(s.summary())
		}
		if asJSON {
			return printJSON(t, byMode[modeScore]{scores})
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

	// Groups is set against a table of labels, and Differing against another fit.
	Groups    *crossTable `json:"groups,omitempty"`
	Differing []string    `json:"differing,omitempty"`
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
	return text + s.Groups.summary() + differences(s.Differing)
}

func (p modePair) score(t *terminal, against tenmix.Method) (modeScore, error) {
	ours, theirs := p.commonNodes()
	if len(ours) == 0 {
		return modeScore{}, errors.New("none of its labels is in the truth")
	}
	if n := len(p.estimate.Labels); len(ours) < n {
		t.note(fmt.Sprintf("mode %q: %d of its %d nodes are not in the truth, and are left out", p.estimate.Name, n-len(ours), n))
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
	switch {
	case estimate.Communities == nil || truth.Communities == nil || against == truthMethod:
	case against == "":
		s.Groups = newCrossTable(p, &estimate, &truth)
	default:
		matched, err := score.Matched(estimate.Communities, truth.Communities)
		for place, community := range matched {
			if community != truth.Communities[place] {
				s.Differing = append(s.Differing, p.estimate.Labels[ours[place]])
			}
		}
		return s, err
	}
	return s, nil
}
