package cli

import (
	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/words"
)

func modeNames(fit *tenmix.Fit) []string {
	names := make([]string, len(fit.Modes))
	for k, m := range fit.Modes {
		names[k] = m.Name
	}
	return names
}

// findMode finds a mode of a fit by its name or its number.
func findMode(fit *tenmix.Fit, ref string) (*tenmix.ModeFit, error) {
	k, err := words.LookUp(ref, modeNames(fit), "modes")
	if err != nil {
		return nil, usageError{err}
	}
	return &fit.Modes[k], nil
}
