package result

import (
	"context"
	"errors"

	"github.com/tenmix/tenmix"
)

const coreName = "core.csv"

func coreFiles(fit *tenmix.Fit) []File {
	if fit.Network != nil && fit.Network.Means != nil {
		return []File{sparseCoreFile(fit)}
	} else if fit.Core.Values == nil {
		return nil
	}
	return []File{(&table{fit.Core.Modes, []string{"value"}, fit.Core.Values}).file(coreName)}
}

// readCore takes the modes' names from the index if that lists them, as the header may have changed one.
func (f folder) readCore(ctx context.Context, ix *index, fit *tenmix.Fit) error {
	t, err := f.readTable(ctx, coreName, layout{modes: len(ix.CoreModes)})
	if errors.Is(err, errEdited) && fit.Model.OfNetwork() {
		fit.Network = new(tenmix.NetworkFit)
		return f.readSparseCore(ix.CoreModes, fit)
	} else if t == nil || err != nil {
		return err
	}
	if t.rows() == 0 || len(t.columns) != 1 {
		return f.altered(coreName)
	}
	for k, name := range ix.CoreModes {
		t.modes[k].Name = name
	}
	fit.Core = tenmix.Core{Modes: t.modes, Values: t.values}
	return nil
}
