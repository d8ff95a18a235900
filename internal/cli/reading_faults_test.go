package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// misread holds small files that are easy to read wrongly, and in cases.csv what each must give.
const misread = "testdata/reading"

func TestFilesThatAreEasyToMisread(t *testing.T) {
	for _, c := range mustReadCSV(t, filepath.Join(misread, "cases.csv"))[1:] {
		t.Run(c[0], func(t *testing.T) {
			args := append([]string{"info", filepath.Join(misread, c[0])}, strings.Fields(c[1])...)
			facts := mustDecode[info](t, callTenmix(t, append(args, "--json")...))
			var sizes []string
			for _, mode := range facts.Modes {
				sizes = append(sizes, strconv.Itoa(mode.Size))
			}
			slices.Sort(sizes)
			if !slices.Equal(sizes, slices.Sorted(strings.SplitSeq(c[2], "x"))) || fmt.Sprintf("%.1f", *facts.Sum) != c[3] {
				t.Errorf("the sizes are %s and the sum is %g; want %s and %s", sizes, *facts.Sum, c[2], c[3])
			}
			if shown := callTenmix(t, args...).stdout; !strings.Contains(shown, c[4]) {
				t.Errorf("no label %s in\n%s", c[4], shown)
			}
		})
	}
}

func TestCommunitiesFindTheNodesByTheirNames(t *testing.T) {
	for _, path := range []string{filepath.Join(misread, "from-to.csv.gz"), filepath.Join(misread, "weight-first.csv"), simulated(t, "network --size 60 --layers 2")} {
		c := callTenmix(t, "communities", path, "--no-report", "--out", filepath.Join(t.TempDir(), "out"))
		if c.status != 0 || !strings.Contains(c.stderr, "source and target are the nodes") && !strings.Contains(c.stderr, "from and to are the nodes") {
			t.Errorf("%s: exit status %d\n%s", path, c.status, c.stderr)
		}
	}
}

func TestWildcardsThatTheShellLeft(t *testing.T) {
	if c := callTenmix(t, "info", filepath.Join(inputs, "by-*", "h?.csv")); !strings.Contains(c.stderr, "Read 2 files") {
		t.Error(c.stderr)
	}
	if c := callTenmix(t, "info", "*.nothing"); c.status != 1 || !strings.Contains(c.stderr, "*.nothing: ") {
		t.Error(c.stderr)
	}
}
