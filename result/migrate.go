package result

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/internal/dims"
	"github.com/tenmix/tenmix/tensor"
)

// Uncoded is the code of a diagnostic from a folder of format 1, which has only its words.
const Uncoded tenmix.Code = "uncoded"

// migrate gives a fit what the index of format 1 left unsaid.
func migrate(ix *index, fit *tenmix.Fit) {
	if ix.Format > 1 {
		return
	}
	for _, note := range ix.Notes {
		code := Uncoded
		if strings.HasPrefix(note, "The residuals hold more structure") {
			code = tenmix.Misfit
		}
		fit.Diagnostics.Note(code, "", "%s", note)
	}
	for _, warning := range ix.Warnings {
		fit.Diagnostics.Warn(Uncoded, "", "%s", warning)
	}
	fit.Nodes = tiedModes(fit)
	fit.Rescaling.Lost = slices.ContainsFunc(ix.Call, func(word string) bool {
		flag, _, _ := strings.Cut(word, "=")
		return flag == "--transform" || flag == "--standardize"
	})
}

// tiedModes finds the two modes of the core that share one of the fit's.
func tiedModes(fit *tenmix.Fit) []int {
	core := fit.Core.Modes
	for b := range core {
		for a := range b {
			if slices.Equal(core[a].Labels, core[b].Labels) && couldBeTied(fit, a, b) {
				return []int{a, b}
			}
		}
	}
	return nil
}

func couldBeTied(fit *tenmix.Fit, a, b int) bool {
	if fit.Model == tenmix.CommunitiesModel {
		return slices.Equal(fit.Core.Modes[a].Labels, tensor.Numbered("", fit.Modes[0].Rank, 1).Labels) && symmetric(fit.Core, a, b)
	}
	modes := slices.Delete(slices.Clone(fit.Core.Modes), b, b+1)
	modes[a].Name = "node"
	return slices.EqualFunc(modes, fit.Modes, func(mode tensor.Mode, m tenmix.ModeFit) bool { return mode.Name == m.Name })
}

// symmetric reports whether swapping two modes leaves the core as it is.
func symmetric(c tenmix.Core, a, b int) bool {
	if !slices.Equal(c.Modes[a].Labels, c.Modes[b].Labels) {
		return false
	}
	n, step := len(c.Modes[a].Labels), dims.Strides((&tensor.Tensor{Modes: c.Modes}).Shape())
	for at, v := range c.Values {
		i, j := at/step[a]%n, at/step[b]%n
		if cmp.Compare(v, c.Values[at+(j-i)*(step[a]-step[b])]) != 0 {
			return false
		}
	}
	return true
}
