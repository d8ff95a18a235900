package tensorio_test

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/xuri/excelize/v2"

	"github.com/tenmix/tenmix/tensorio"
)

func TestParquetTypes(t *testing.T) {
	type row struct {
		Name  string    `parquet:"name"`
		Tags  []string  `parquet:"tags,list"`
		Day   int32     `parquet:"day,date"`
		Time  time.Time `parquet:"time,timestamp(microsecond)"`
		Code  uint32    `parquet:"code"`
		Price int64     `parquet:"price,decimal(2:10)"`
		Share *float32  `parquet:"share,optional"`
		Sold  bool      `parquet:"sold"`
		Index int64     `parquet:"__index_level_0__"`
	}
	var file strings.Builder
	noon, half := time.Date(2021, 3, 4, 12, 30, 0, 0, time.UTC), float32(0.5)
	if err := parquet.Write(&file, []row{
		{"007", []string{"a", "b"}, 18690, noon, 4e9, -1250, &half, true, 5},
		{"NA", nil, 18690, noon, 4e9, -9900, nil, false, 9},
	}, parquet.KeyValueMetadata("pandas", `{"index_columns": ["__index_level_0__", "sold"]}`)); err != nil {
		t.Fatal(err)
	}
	table := files{"t.parquet": file.String()}
	run(t, []example{
		{"a decimal by date", table, options{Modes: list("name day"), Values: list("price")}, "name[007 NA] day[2021-03-04]: 007,2021-03-04=-12.5 NA,2021-03-04=-99"},
		{"a null", table, options{Modes: list("name code"), Values: list("share")}, "name[007 NA] code[4000000000]: 007,4000000000=0.5 NA,4000000000=NaN"},
		{"a truth by time", table, options{Modes: list("time code"), Values: list("sold")}, "time[2021-03-04 12:30:00] code[4000000000]: 2021-03-04 12:30:00,4000000000=1"},
		{"a code for missing", table, options{Modes: list("name code"), Values: list("price"), NA: list("-99")}, "name[007 NA] code[4000000000]: 007,4000000000=-12.5 NA,4000000000=NaN"},
		{"a condition on the value", table, options{Modes: list("name code"), Values: list("price"), Where: where("price", ">", "-20")}, "name[007] code[4000000000]: 007,4000000000=-12.5"},
		{"the index comes first", table, options{Modes: list("?")}, "error: the columns: sold, column2, name, day,"},
		{"in a stream", files{"t.gz": gzipped(file.String())}, options{Modes: list("name code"), Values: list("sold")}, "name[007 NA] code[4000000000]: 007,4000000000=1"},
		{"cut short", files{"t.parquet": file.String()[:200]}, options{}, "error: t.parquet: the file is cut short"},
	})
}

func TestParquetPagesWithAndWithoutNulls(t *testing.T) {
	type row struct {
		A     string   `parquet:"a,dict"`
		B     int64    `parquet:"b"`
		Plain *float64 `parquet:"plain,optional"`
		Coded *float64 `parquet:"coded,optional,dict"`
	}
	var file strings.Builder
	rows := make([]row, 6000)
	for i := range rows {
		rows[i] = row{A: "label " + strconv.Itoa(i/60), B: int64(i % 60)}
		if i%2500 != 0 {
			rows[i].Plain, rows[i].Coded = new(float64(i)), new(float64(i))
		}
	}
	if err := parquet.Write(&file, rows, parquet.PageBufferSize(1000), parquet.MaxRowsPerRowGroup(3500)); err != nil {
		t.Fatal(err)
	}
	x, _, err := tensorio.ReadFrom(t.Context(), "t.parquet", strings.NewReader(file.String()), options{Values: list("plain coded")})
	if err != nil || x.Count() != 2*len(rows) {
		t.Fatal(x, err)
	}
	for at, v := range x.Stored() {
		if i := 60*at[0] + at[1]; v != float64(i) && i%2500 != 0 || math.IsNaN(v) != (i%2500 == 0) {
			t.Fatalf("the cell at %v is %v", at, v)
		}
	}
}

func TestRarerParquetTypes(t *testing.T) {
	const halfPastNoon = 45_000 * time.Second
	for name, c := range map[string]struct {
		node  parquet.Node
		value parquet.Value
		want  string
	}{
		"a decimal in bytes": {parquet.Decimal(1, 4, parquet.FixedLenByteArrayType(2)), parquet.FixedLenByteArrayValue([]byte{0xfe, 0xd4}), "-30"},
		"Spark's time":       {parquet.Leaf(parquet.Int96Type), parquet.Int96Value(deprecated.Int96{1e9, 0, 2440589}), "1970-01-02 00:00:01"},
		"a time of day":      {parquet.Time(parquet.Millisecond), parquet.Int32Value(int32(halfPastNoon.Milliseconds())), "12:30:00"},
		"before 1970":        {parquet.Timestamp(parquet.Millisecond), parquet.Int64Value(-1500), "1969-12-31 23:59:58.5"},
		"a large id":         {parquet.Uint(64), parquet.Int64Value(-1), "18446744073709551615"},
	} {
		t.Run(name, func(t *testing.T) {
			var file strings.Builder
			w := parquet.NewWriter(&file, parquet.NewSchema("", parquet.Group{"a": c.node, "b": parquet.String()}))
			_, err := w.WriteRows([]parquet.Row{{c.value.Level(0, 0, 0), parquet.ValueOf("p").Level(0, 0, 1)}})
			if err := errors.Join(err, w.Close()); err != nil {
				t.Fatal(err)
			}
			check(t, files{"t.parquet": file.String()}, options{}, "a["+c.want+"] b[p]: "+c.want+",p=1")
		})
	}
}

// workbook writes sheets of rows. Its floats are shown rounded, and its times as short dates.
func workbook(t *testing.T, sheets ...[][]any) files {
	t.Helper()
	book := excelize.NewFile()
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	dated, failed := book.NewStyle(&excelize.Style{NumFmt: 14})
	errs := []error{err, failed}
	for i, rows := range sheets {
		sheet := "Sheet" + strconv.Itoa(i+1)
		_, err := book.NewSheet(sheet)
		errs = append(errs, err)
		for line, row := range rows {
			for column, value := range row {
				at := string(rune('A'+column)) + strconv.Itoa(line+1)
				errs = append(errs, book.SetCellValue(sheet, at, value))
				switch value.(type) {
				case float64:
					errs = append(errs, book.SetCellStyle(sheet, at, at, rounded))
				case time.Time:
					errs = append(errs, book.SetCellStyle(sheet, at, at, dated))
				}
			}
		}
	}
	var file strings.Builder
	if err := errors.Join(append(errs, book.Write(&file), book.Close())...); err != nil {
		t.Fatal(err)
	}
	return files{"t.xlsx": file.String()}
}

func TestADamagedWorkbookIsNeverMisread(t *testing.T) {
	whole := workbook(t, [][]any{{"a", "b", "v"}, {"x", "p", 1.0}, {"y", "p", 2.0}})["t.xlsx"]
	sheet := strings.Index(whole, "xl/worksheets/sheet1.xml")
	for at := sheet; at < sheet+400; at += 3 {
		damaged := []byte(whole)
		damaged[at] ^= 1
		x, _, err := tensorio.ReadFrom(t.Context(), "t.xlsx", bytes.NewReader(damaged), options{})
		if err == nil && spell(x) != "a[x y] b[p]: x,p=1 y,p=2" {
			t.Errorf("with byte %d damaged: %s", at, spell(x))
		}
	}
}

func TestWorkbooks(t *testing.T) {
	day := time.Date(2021, 3, 4, 0, 0, 0, 0, time.UTC)
	long := [][]any{{"a", "day", "v"}, {"x", day, 1234.567}, {"y", day}}
	const want = "a[x y] day[2021-03-04]: x,2021-03-04=1234.567 y,2021-03-04=NaN"
	tall := long[:1:1]
	for range 1200 {
		tall = append(tall, []any{"x", day, 1.0})
	}
	run(t, []example{
		{"values as held, dates as dates", workbook(t, long), options{}, want},
		{"dates below the head", workbook(t, tall), options{Repeats: "sum"}, "a[x] day[2021-03-04]: x,2021-03-04=1200"},
		{"dates for names", workbook(t, [][]any{{nil, day, day.AddDate(0, 1, 0)}, {"x", 1.5, 2.5}}), options{Matrix: true}, "row[x] column[2021-03-04 2021-04-04]: x,2021-03-04=1.5 x,2021-04-04=2.5"},
		{"notes first", workbook(t, [][]any{{"Notes"}, {"None"}}, long), options{}, want},
		{"two tables", workbook(t, tall[:3], long), options{}, "error: choose among Sheet1, Sheet2 with --sheet"},
		{"one of two tables", workbook(t, tall[:3], long), options{Sheet: "sheet2"}, want},
		{"a word far down", workbook(t, append(long, nil, []any{"z", day, "none"})), options{}, `error: t.xlsx:5: column "v": "none"`},
	})
}
