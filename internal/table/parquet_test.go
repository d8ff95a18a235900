package table

import (
	"bytes"
	"encoding/base64"
	"io"
	"os"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// FuzzParquetNotes puts any Arrow schema and any notes of pandas's in a sound file. Its rows must stay whole.
func FuzzParquetNotes(f *testing.F) {
	for _, name := range []string{"periods", "arrow", "struct"} {
		text, err := os.ReadFile("../../tensorio/testdata/" + name + ".parquet")
		if err != nil {
			f.Fatal(err)
		}
		file, err := parquet.OpenFile(bytes.NewReader(text), int64(len(text)))
		if err != nil {
			f.Fatal(err)
		}
		notes, _ := file.Lookup("pandas")
		encoded, _ := file.Lookup("ARROW:schema")
		schema, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(schema, notes)
	}
	f.Add([]byte{}, `{"index_columns": [{"name": "n", "start": 4, "stop": 8, "step": 2}], "columns": [{"field_name": "M", "numpy_type": "period[W-WED]"}]}`)
	type row struct {
		Month int64 `parquet:"M"`
		Time  int64 `parquet:"oslo,timestamp"`
	}
	f.Fuzz(func(t *testing.T, schema []byte, notes string) {
		var file bytes.Buffer
		err := parquet.Write(&file, []row{{-1, -1}, {613, 1635643800000}},
			parquet.KeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(schema)), parquet.KeyValueMetadata("pandas", notes))
		if err != nil {
			t.Fatal(err)
		}
		table, err := OpenParquet(true, Part{File: io.NewSectionReader(bytes.NewReader(file.Bytes()), 0, int64(file.Len()))})
		if err != nil {
			return
		}
		if head := table.Head(); len(head) != 3 || head[1].Filled() < 2 || head[2].Filled() != len(head[0].Fields) {
			t.Errorf("the rows are %v", head)
		}
	})
}
