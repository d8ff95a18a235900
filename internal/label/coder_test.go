package label

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestACoderGivesTheCodesOfADictionary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		labels := rapid.SliceOfN(rapid.StringMatching(`[0-2]{0,3}|[0-9x/]{1,9}`), 0, 300).Draw(t, "labels")
		var c Coder
		var d Dictionary
		got := make([]int32, len(labels))
		for i, label := range labels {
			got[i], _ = c.Token(label)
		}
		if c.Settle(got, 1); !slices.Equal(got, d.Codes(labels)) || !slices.Equal(c.Labels, d.Labels) {
			t.Fatalf("codes %v of %q, want %v", got, c.Labels, d.Codes(labels))
		}
	})
}
