package cli

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

// inputs holds one table as users save it; its README explains cases.csv.
const inputs = "testdata/inputs"

// A call is what one command line did.
type call struct {
	status         int
	stdout, stderr string
}

func callTenmix(t *testing.T, args ...string) call {
	t.Helper()
	var stdout, stderr strings.Builder
	status := runLine(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return call{status, stdout.String(), stderr.String()}
}

// mustDecode returns the JSON that a successful call printed.
func mustDecode[T any](t *testing.T, c call) (answer T) {
	t.Helper()
	if c.status != 0 {
		t.Fatalf("exit status %d:\n%s", c.status, c.stderr)
	}
	if err := json.Unmarshal([]byte(c.stdout), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func mustReadCSV(t *testing.T, path string) [][]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// A membershipTable is a mode's memberships as the command wrote them. An empty cell is NaN.
type membershipTable struct {
	labels []string
	shares map[string][]float64
}

// fitMemberships runs a fit, and returns the memberships of its modes.
func fitMemberships(t *testing.T, args ...string) []membershipTable {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	answer := mustDecode[struct{ Modes []struct{ Stem string } }](t, callTenmix(t, append(args, "--json", "--out", out)...))
	tables := make([]membershipTable, len(answer.Modes))
	for k, mode := range answer.Modes {
		tables[k].shares = make(map[string][]float64)
		for _, row := range mustReadCSV(t, filepath.Join(out, "memberships_"+mode.Stem+".csv"))[1:] {
			tables[k].labels = append(tables[k].labels, row[0])
			for _, field := range row[1:] {
				share, err := strconv.ParseFloat(field, 64)
				if err != nil {
					share = math.NaN()
				}
				tables[k].shares[row[0]] = append(tables[k].shares[row[0]], share)
			}
		}
	}
	return tables
}

// distance is the largest difference between the rows of two tables that have
// the given labels, under the best order of the communities.
func (m membershipTable) distance(other membershipTable, theirs []string) float64 {
	best, rank := math.Inf(1), len(m.shares[m.labels[0]])
	for _, order := range combin.Permutations(rank, rank) {
		worst := 0.0
		for i, label := range m.labels {
			for c, d := range order {
				worst = max(worst, math.Abs(m.shares[label][c]-other.shares[theirs[i]][d]))
			}
		}
		best = min(best, worst)
	}
	return best
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	clean := filepath.Join(inputs, "clean.csv")
	reference := fitMemberships(t, "mixed", "--ranks", "3,2,2", clean)
	inFileOrder := make([][]string, len(reference))
	for _, row := range mustReadCSV(t, clean)[1:] {
		for k := range inFileOrder {
			if !slices.Contains(inFileOrder[k], row[k]) {
				inFileOrder[k] = append(inFileOrder[k], row[k])
			}
		}
	}
	for _, c := range mustReadCSV(t, filepath.Join(inputs, "cases.csv"))[1:] {
		t.Run(c[0], func(t *testing.T) {
			paths, err := filepath.Glob(filepath.Join(inputs, c[0]))
			if err != nil || len(paths) == 0 {
				t.Fatalf("no files: %v", err)
			}
			args := append(strings.Fields(c[1]), paths...)
			if message, fails := strings.CutPrefix(c[2], "error: "); fails {
				checkRefusal(t, args, message)
				return
			}
			kind, byPosition := strings.CutSuffix(c[2], "-values")
			tables := fitMemberships(t, args...)
			if len(tables) != len(reference) {
				t.Fatalf("%d modes, want %d", len(tables), len(reference))
			}
			for k, table := range tables {
				theirs := reference[k].labels
				if !slices.Equal(table.labels, theirs) {
					if !byPosition || len(table.labels) != len(theirs) {
						t.Fatalf("labels %q, want %q", table.labels, theirs)
					}
					theirs = inFileOrder[k]
				}
				if d := table.distance(reference[k], theirs); !(d <= map[string]float64{"same": 1e-5, "close": 0.05}[kind]) {
					t.Errorf("mode %d is %g from the reference", k+1, d)
				}
			}
		})
	}
}

func checkRefusal(t *testing.T, args []string, message string) {
	t.Helper()
	folder := t.TempDir()
	c := callTenmix(t, append(args, "--quiet", "--out", filepath.Join(folder, "out"))...)
	if c.status == 0 || !strings.Contains(c.stderr, message) {
		t.Errorf("exit status %d and %q; want a failure that mentions %q", c.status, c.stderr, message)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("the failure left %v", left)
	}
}
