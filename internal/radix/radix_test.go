package radix

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestSortIsStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask, ignored := rapid.Uint64().Draw(t, "mask"), rapid.IntRange(0, 64).Draw(t, "ignored")
		keys := rapid.SliceOf(rapid.Uint64()).Draw(t, "keys")
		records := Make(len(keys))
		for i, key := range keys {
			records[i] = Record{spread(key, mask), uint64(i)}
		}
		want := slices.Clone(records)
		slices.SortStableFunc(want, func(a, b Record) int { return cmp.Compare(a.Key>>ignored, b.Key>>ignored) })
		if got := Sort(records, Make(len(keys)), ignored); !slices.Equal(got, want) {
			t.Fatalf("got %x, want %x", got, want)
		}
	})
}

// spread spreads a key, which rapid draws mostly small, over the bits outside a mask.
func spread(key, mask uint64) uint64 { return key * 0x9e3779b97f4a7c15 &^ mask }
