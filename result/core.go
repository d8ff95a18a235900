package result

import (
	"context"

	"github.com/tenmix/tenmix"
)

const coreName = "core.csv"

func coreFile(core tenmix.Core) File {
	return (&table{core.Modes, []string{"value"}, core.Values}).file(coreName)
}

// readCore takes the modes' names from the index if that lists them, as the header may have changed one.
func (f folder) readCore(ctx context.Context, names []string) (tenmix.Core, error) {
	t, err := f.readTable(ctx, coreName, layout{modes: len(names)})
	if t == nil {
		return tenmix.Core{}, err
	}
	if t.rows() == 0 || len(t.columns) != 1 {
		return tenmix.Core{}, f.altered(coreName)
	}
	for k, name := range names {
		t.modes[k].Name = name
	}
	return tenmix.Core{Modes: t.modes, Values: t.values}, nil
}
