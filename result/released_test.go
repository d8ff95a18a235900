package result

import (
	"os"
	"path/filepath"
	"testing"
)

// A folder that a release wrote must open whole: written again, every table is the same.
func TestReleasedFoldersOpenWhole(t *testing.T) {
	tables, _ := filepath.Glob("testdata/format1/*/*.csv")
	if len(tables) == 0 {
		t.Fatal("there are no released folders")
	}
	for _, table := range tables {
		r, err := Read(filepath.Dir(table))
		if err != nil {
			t.Fatal(err)
		}
		again := filepath.Join(t.TempDir(), "again")
		write(t, again, r)
		want, _ := os.ReadFile(table)
		if got, err := os.ReadFile(filepath.Join(again, filepath.Base(table))); err != nil || string(got) != string(want) {
			t.Errorf("%s came back as:\n%s\n(%v)", table, got, err)
		}
	}
}
