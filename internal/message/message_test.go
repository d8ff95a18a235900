package message

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
)

func TestEachInterfaceSpellsTheOptions(t *testing.T) {
	inner := Errorf("%q is odd; raise {max-sweeps}, or try {standardize=%s}", "{ranks}", "Wildlife Species")
	err := errors.Join(fmt.Errorf("a.csv: %w", Errorf("{modes}: %w", inner)), io.EOF)
	for got, want := range map[string]string{
		err.Error():           `a.csv: Options.Modes: "{ranks}" is odd; raise Options.MaxSweeps, or try Options.Standardize "Wildlife Species"` + "\nEOF",
		Of(err).Spell(AsFlag): `a.csv: --modes: "{ranks}" is odd; raise --max-sweeps, or try --standardize 'Wildlife Species'` + "\nEOF",
	} {
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if !errors.Is(err, inner) {
		t.Error("the cause is lost")
	}
}

func TestWhatHoldsForSeveralModesIsSaidOnce(t *testing.T) {
	var d Diagnostics
	for _, mode := range []string{"a", "b", "b", "c"} {
		d.Note("even", mode, "all is even")
	}
	d.Warn("odd", "", "lower {ranks}")
	if got := slices.Concat(d.Notes(), d.Spell(AsFlag).Warnings()); !slices.Equal(got, []string{"in a, b and c, all is even", "lower --ranks"}) || !d.Has("odd") || d.Has("none") {
		t.Errorf("got %q", got)
	}
}
