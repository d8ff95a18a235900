package tensorio_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tenmix/tenmix/internal/message"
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
		if _, err := tensorio.ReadFile(path, opts); err == nil || !strings.Contains(message.Of(err).Spell(message.AsFlag), want) {
			t.Errorf("with %d bytes: got %v, want %q", memory, err, want)
		}
	}
}

func TestAHeaderIsEnoughToRefuseATensorThatCannotBeBuilt(t *testing.T) {
	check(t, files{"t.tns": "3 100000\n10000 10000 100\n1 1 1 1\n"}, options{Memory: 4.5e6}, "error: a tensor of 100000 listed cells would need 5.6 MB")
}

func TestTheFirstErrorIsTheOneReported(t *testing.T) {
	good, many := strings.Repeat("x,p,1\n", 1500), make(files)
	for i := range 20 {
		many[fmt.Sprintf("t%02d.csv", i)] = "a,b,v\nx,p,1\n" + strings.Repeat("y,p,2\nz,p,none\n", i/7)
	}
	above := options{Where: where("b", ">", "0")}
	run(t, []example{
		{"a value, then a label", csv("a,b,v / " + good + "x,p,none / ,p,1"), options{}, `error: t.csv:1502: column "v"`},
		{"a later mode, then an earlier", csv("a,b,v / " + good + "x,,1 / ,p,1"), options{}, `error: t.csv:1502: column "b"`},
		{"a label, then a short row", csv("a,b,v / " + good + ",p,1 / x,p"), options{}, `error: t.csv:1502: column "a"`},
		{"a value, then a quote", csv("a,b,v / " + good + `x,p,none / "x`), options{}, `error: t.csv:1502: column "v"`},
		{"a value, then a condition", csv("a,b,v / x,1,1 / x,0,none / x,2,none / x,q,1"), above, `error: t.csv:4: column "v"`},
		{"a condition, then a value", csv("a,b,v / x,1,1 / x,q,1 / x,2,none"), above, `error: t.csv:3: column "b"`},
		{"files", many, options{}, `error: t07.csv:4: column "v"`},
	})
}

func TestAPairBothWaysIsFoundAmongManyOneWay(t *testing.T) {
	for name, step := range map[string]int{"sparse": 29, "dense": 1} {
		var edges strings.Builder
		for i := range 600 / (1 + 3/step) {
			for j := i%step + 1; j < i; j += step {
				fmt.Fprintf(&edges, "n%d,n%d\nn%d,n%d\n", i, j, i, i)
			}
		}
		read := func(more string) error {
			rows := slices.Compact(slices.Sorted(strings.Lines(edges.String() + more)))
			_, _, err := tensorio.ReadFrom(t.Context(), name, strings.NewReader("a,b\n"+strings.Join(rows, "")), options{Nodes: list("a b")})
			return err
		}
		if err := read("n0,n1\n"); err == nil || !strings.Contains(err.Error(), "no pair") {
			t.Errorf("%s, one way: %v", name, err)
		}
		if err := read("y,z\nz,y\n"); err != nil {
			t.Errorf("%s, with one pair both ways: %v", name, err)
		}
	}
}

func TestTimesFallInTheirBinsHoweverTheyAreWritten(t *testing.T) {
	log := csv("a,time / x,2021-03-04 23:59:59 / x,2021-03-04T23:00:01Z / x,2021-03-04 23:30:00.25 / x,2021-03-05 00:00:00 / x,2021-03-05")
	by := func(width string) options { return options{Bins: []tensorio.Bin{{Mode: "time", Width: width}}} }
	run(t, []example{
		{"day", log, by("day"), "a[x] time[2021-03-04 2021-03-05]: x,2021-03-04=3 x,2021-03-05=2"},
		{"hour", log, by("hour"), "a[x] time[2021-03-04 23:00 2021-03-05 00:00]: x,2021-03-04 23:00=3 x,2021-03-05 00:00=2"},
		{"no such time", csv("a,time / x,2021-03-04 10:00:00 / x,2021-03-04 10:61:00"), by("day"), `error: "2021-03-04 10:61:00" is not a date`},
	})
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
