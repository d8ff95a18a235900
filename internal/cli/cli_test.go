package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// runLine runs a command line in this process.
func runLine(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return (&terminal{in: stdin, out: stdout, err: stderr}).run(ctx, args)
}

func TestExitStatuses(t *testing.T) {
	t.Chdir(t.TempDir())
	interrupted, interrupt := context.WithCancel(t.Context())
	interrupt()
	for call, want := range map[string]int{
		"demo --ranks 1":            0,
		"mixed absent.csv":          1,
		"mixed":                     2,
		"mixd a.csv":                2,
		"demo --ranks 0":            2,
		"demo --ranks 3,3":          2,
		"demo --ranks 3,3,99":       2,
		"demo --method best":        2,
		"demo --tol 0":              2,
		"demo --threads -1":         2,
		"mixed a.csv --transform x": 2,
	} {
		if got := runLine(t.Context(), strings.Fields(call), nil, io.Discard, io.Discard); got != want {
			t.Errorf("tenmix %s exits with %d, want %d", call, got, want)
		}
	}

	index := filepath.Join("demo.tenmix", "result.json")
	before, _ := os.ReadFile(index)
	var said strings.Builder
	status := runLine(interrupted, []string{"demo"}, nil, io.Discard, &said)
	if after, err := os.ReadFile(index); status != 1 || !strings.Contains(said.String(), "interrupted") || err != nil || string(after) != string(before) {
		t.Errorf("an interrupted run exits with %d, says %q, and leaves %v", status, said.String(), err)
	}
}

func TestDefaultFolder(t *testing.T) {
	for input, want := range map[string]string{
		"data/flights.csv.gz": "flights", "run-0.5.npy": "run-0.5", "-": "stdin", ".hidden": ".hidden", "a.parquet": "a", "plain": "plain",
	} {
		if got := defaultFolder([]string{input}); got != want+".tenmix" {
			t.Errorf("%s gives %s", input, got)
		}
	}
}
