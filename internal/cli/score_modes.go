package cli

import (
	"fmt"
	"slices"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
)

// A modePair is a mode of a result, and its truth.
type modePair struct{ estimate, truth *tenmix.ModeFit }

// pairModes finds the truth of each mode, or only of the one named.
func pairModes(estimate, truth *tenmix.Fit, only string) (pairs []modePair, err error) {
	var wanted *tenmix.ModeFit
	if only != "" {
		if wanted, err = findMode(estimate, only); err != nil {
			return nil, err
		}
	}
	for k := range estimate.Modes {
		mode, known := &estimate.Modes[k], truthOf(k, estimate, truth)
		if mode == wanted && len(truth.Modes) == 1 {
			known = &truth.Modes[0]
		}
		if known != nil && (wanted == nil || mode == wanted) {
			pairs = append(pairs, modePair{mode, known})
		}
	}
	switch names := words.List(modeNames(estimate)); {
	case pairs != nil:
		return pairs, nil
	case len(truth.Modes) == 1:
		return nil, fmt.Errorf("say with --mode which mode the truth is for: %s", names)
	case wanted != nil:
		return nil, fmt.Errorf("the truth has no mode %q, only %s", wanted.Name, words.List(modeNames(truth)))
	default:
		return nil, fmt.Errorf("the truth has %d modes, and none is among the result's: %s", len(truth.Modes), names)
	}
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
