package tensorio_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tenmix/tenmix/tensorio"
)

func TestParquetLabelsAsPandasAndArrowShowThem(t *testing.T) {
	for file, columns := range map[string]map[string]string{
		"periods.parquet": {
			"Y": "1969,2021", "Q": "1969Q4,2021Q1", "Q-MAR": "1970Q3,2021Q4", "M": "1969-11,2021-02", "W": "1969-11-03,2021-02-08", "W-WED": "1969-10-30,2021-02-11",
			"D": "1969-11-05,2021-02-13", "B": "1969-11-05,2021-02-15", "h": "1969-11-05 05:00:00,2021-02-13 05:00:00", "s": "1969-11-05 05:06:07,2021-02-13 05:06:07",
		},
		"arrow.parquet": {
			"oslo":   "2021-10-31 02:30:00,2021-10-31 02:30:00+01:00,2021-11-01",
			"offset": "2021-10-30 19:30:00,2021-10-30 20:30:00,2021-10-31 18:00:00",
			"month":  "2021-01,2021-02",
			"id":     "-0.05,0,123456789012345678901.1",
		},
	} {
		for column, want := range columns {
			x, err := tensorio.ReadFile(filepath.Join("testdata", file), options{Modes: []string{column, "a"}, Values: list("count")})
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(x.Modes[0].Labels, ","); got != want {
				t.Errorf("%s: got %s, want %s", column, got, want)
			}
		}
	}
}

func TestAZoneInAStruct(t *testing.T) {
	check(t, written(t, "struct.parquet"), options{}, "event.when[2021-01-31 23:30:00] a[x]: 2021-01-31 23:30:00,x=1")
}

func TestWhatPandasNotesOfAFrame(t *testing.T) {
	type (
		named struct {
			A string
			V int64
		}
		bare     struct{ U, V int64 }
		filtered struct {
			A     string
			V     int64
			Index int64 `parquet:"__index_level_0__"`
		}
	)
	const (
		sliced = `{"index_columns": [{"kind": "range", "name": null, "start": 5, "stop": 6, "step": 1}]}`
		zoned  = `{"index_columns": ["__index_level_0__"], "columns": [{"field_name": "when", "metadata": {"timezone": "America/New_York"}}]}`
	)
	names := files{"t.parquet": frameOf(t, sliced, named{"x", 3})}
	numbers := files{"t.parquet": frameOf(t, sliced, bare{2, 3})}
	part := frameOf(t, zoned, filtered{"x", 3, 7})
	run(t, []example{
		{"a range names rows", numbers, options{Matrix: true}, "row[5] column[U V]: 5,U=2 5,V=3"},
		{"but not those that have names", names, options{Matrix: true}, "row[x] column[V]: x,V=3"},
		{"and is no column of a table", names, options{Modes: list("1 2"), Values: list("count")}, "A[x] V[3]: x,3=1"},
		{
			"partitions by a zoned time, with an index", files{"when=2021-02-01 04%3A30%3A00.000000Z/0.parquet": part, "when=2021-02-01 05%3A00%3A00.000000Z/0.parquet": part},
			options{Bins: []tensorio.Bin{{Mode: "when", Width: "month"}}}, "when[2021-01 2021-02] A[x]: 2021-01,x=3 2021-02,x=3",
		},
	})
}

func TestAnEmptyParquetPage(t *testing.T) {
	check(t, written(t, "empty-page.parquet"), options{Values: list("v w")}, "a[x y] b[p] variable[v w]: x,p,v=NaN x,p,w=1 y,p,v=NaN y,p,w=2")
}

func parquetOf[Row any](t *testing.T, rows ...Row) string {
	t.Helper()
	return frameOf(t, "", rows...)
}

// frameOf returns a Parquet file with pandas's notes.
func frameOf[Row any](t *testing.T, notes string, rows ...Row) string {
	t.Helper()
	var file strings.Builder
	if err := parquet.Write(&file, rows, parquet.KeyValueMetadata("pandas", notes)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAPartitionedFolderIsOneTable(t *testing.T) {
	type (
		row struct {
			Item  string `parquet:"item,dict"`
			Units int64  `parquet:"units"`
		}
		turned struct {
			Units float64 `parquet:"units"`
			Item  string  `parquet:"item,dict"`
		}
		other struct {
			Item string `parquet:"item"`
		}
	)
	sales := files{
		"run=1/city=New%20York/part-0.parquet": parquetOf(t, row{"tea", 1}), "run=1/city=New%20York/000001_0": parquetOf(t, row{"figs", 2}),
		"run=1/city=007/part-0.parquet": parquetOf(t, turned{3.5, "tea"}), "run=1/city=007/part-1.parquet": parquetOf[other](t),
	}
	const want = "city[007 New York] item[figs tea]: 007,tea=3.5 New York,figs=2 New York,tea=1"
	opts := options{Absent: "zero", Values: list("units")}
	check(t, sales, opts, want)

	folder := func() string { return filepath.Dir(filepath.Dir(slices.Max(sales.save(t)))) }
	sales["run=1/_SUCCESS"], sales["run=1/city=007/.part-0.parquet.crc"] = "", "x"
	if x, err := tensorio.ReadFile(folder(), opts); err != nil || spell(x) != want {
		t.Errorf("%v, %v", x, err)
	}
	checkProcesses(t, []string{folder()}, opts)
	for name, c := range map[string]struct{ content, want string }{
		"run=1/city=Bern/part-0.parquet": {parquetOf(t, other{"tea"}), `lacks the column "units"`},
		"run=1/city=Bern/part-0.csv":     {"item,units\n", "is not a Parquet file"},
		"run=1/_delta_log/0.json":        {"{}", "hold its old rows too"},
	} {
		sales[name] = c.content
		if _, err := tensorio.ReadFile(folder(), opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s: %v", name, err)
		}
		delete(sales, name)
	}
}
