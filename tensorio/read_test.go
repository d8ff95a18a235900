package tensorio_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/tensorio"
)

func ExampleReadFrom() {
	table := strings.NewReader("origin,dest,flights\nATL,LAX,9\nLAX,ATL,8\nLAX,SFO,5\n")
	x, about, err := tensorio.ReadFrom(context.Background(), "flights.csv", table, tensorio.Options{Nodes: []string{"origin", "dest"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(x.Modes, about.Value)
	// Output: [{origin [ATL LAX SFO]} {dest [ATL LAX SFO]}] flights
}

func TestCancellingEndsAReadThatIsBlocked(t *testing.T) {
	pipe, input := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(input, "a,b\n") // returns once the reader is under way
		cancel()
	}()
	if _, _, err := tensorio.Read(ctx, []string{"-"}, options{Stdin: pipe}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
	if err := input.Close(); err != nil {
		t.Error(err)
	}
}

// manyRows returns a CSV file of some 2 MB, and its size.
func manyRows(t *testing.T) (path string, size int64) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "cells.csv")
	if err := formats[0].save(path, largeSample(100_000, false)); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, info.Size()
}

func TestProgressAndEarlyRefusal(t *testing.T) {
	path, size := manyRows(t)
	var read int64
	opts := options{Absent: "zero", Progress: func(done, total int64) {
		if done < read || total != size {
			t.Errorf("progress went from %d to %d of %d", read, done, total)
		}
		read = done
	}}
	if _, err := tensorio.ReadFile(path, opts); err != nil || read != size {
		t.Errorf("read %d of %d bytes: %v", read, size, err)
	}
	// The list alone is 2 MB, and the sparse tensor 4.8 MB.
	for memory, want := range map[int64]string{4.5e6: "a tensor of 100000 listed cells would need 5.6 MB", 1e5: "listing about"} {
		read, opts.Memory = 0, memory
		if _, err := tensorio.ReadFile(path, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %d bytes: got %v, want %q", memory, err, want)
		}
	}
}

func TestRowsTakeNoAllocations(t *testing.T) {
	text := "a,b,v\n" + strings.Repeat("a label,\"another, quoted\",0.12345678901234567\n", 100_000)
	allocations := testing.AllocsPerRun(1, func() {
		if _, _, err := tensorio.ReadFrom(t.Context(), "rows", strings.NewReader(text), options{Repeats: "max"}); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 10_000 {
		t.Errorf("%v allocations for 100,000 rows", allocations)
	}
}
