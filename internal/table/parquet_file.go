package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A Part is one of the Parquet files of a table.
type Part struct {
	Name string // for messages; empty for a lone file
	File *io.SectionReader
	// Keys are columns that have one value in all of the part, as a partitioned folder's path gives them.
	Keys []Key
}

// A Key is a column's name and its value.
type Key struct{ Name, Value string }

// column puts a time back in the zone that it had in the data frame: Arrow writes it to the path in UTC.
func (k Key) column(zoneName string) (parquetColumn, error) {
	zone, err := loadZone(zoneName)
	if err != nil {
		return parquetColumn{}, err
	}
	text := []byte(k.Value)
	if t, err := time.Parse(time.DateTime+"Z0700", k.Value); err == nil && zoneName != "" {
		text = appendTime(nil, t.In(zone))
	}
	return parquetColumn{name: k.Name, made: func(b []byte, _ int) []byte { return append(b, text...) }}, nil
}

type parquetFile struct {
	*parquet.File
	Part
	columns []parquetColumn
	indexed bool
}

// openPart puts pandas's index first, as its CSV files have it, and the keys before all that has a name.
func openPart(part Part, wholeMatrix bool) (_ *parquetFile, err error) {
	defer survive(&err)
	f := &parquetFile{Part: part}
	if f.File, err = parquet.OpenFile(part.File, part.File.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	notes, _ := f.Lookup("pandas")
	schema, _ := f.Lookup("ARROW:schema")
	pandas, arrow := readFrame(notes), readArrowSchema(schema)
	var keys, index, others []parquetColumn
	for _, path := range f.Schema().Columns() {
		leaf, _ := f.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			continue
		}
		name := strings.Join(path, ".")
		c, err := newParquetColumn(leaf, cmp.Or(arrow.calendarOf(path), pandas.calendarOf(name)))
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", name, err)
		}
		if !strings.HasPrefix(name, "__index_level_") {
			c.name = name
		}
		if pandas.indexes(name) {
			index = append(index, c)
		} else {
			others = append(others, c)
		}
	}
	lacksRowNames := wholeMatrix && len(others) > 0 && others[0].number != nil
	if c, ok := pandas.rangeIndex(f.NumRows()); ok && (c.name != "" || lacksRowNames) {
		index = append(index, c)
	}
	f.indexed = len(index) > 0 && len(part.Keys) == 0
	stored := slices.Concat(index, others)
	if len(index) == 1 && index[0].name == "" {
		keys, stored = index, stored[1:]
	}
	for _, key := range part.Keys {
		c, err := key.column(pandas.calendarOf(key.Name).zone)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", key.Name, err)
		}
		if at := slices.IndexFunc(stored, c.isNamesake); at >= 0 {
			c = stored[at]
			stored = slices.Delete(stored, at, at+1)
		}
		keys = append(keys, c)
	}
	if f.columns = slices.Concat(keys, stored); len(f.columns) == 0 {
		return nil, errors.New("the file has no column of plain values")
	}
	return f, nil
}

func (c parquetColumn) isNamesake(other parquetColumn) bool { return c.name == other.name }

// conform puts the columns in the order of another file's. Unnamed ones that it lacks are left out.
func (f *parquetFile) conform(model *parquetFile) error {
	rest, ordered := f.columns, make([]parquetColumn, len(model.columns))
	for i, c := range model.columns {
		switch at := slices.IndexFunc(rest, c.isNamesake); {
		case at >= 0:
			ordered[i] = rest[at]
			rest = slices.Delete(rest, at, at+1)
		case c.name == "":
			ordered[i].made = func(b []byte, _ int) []byte { return b }
		default:
			return fmt.Errorf("it lacks the column %q, which %s has", c.name, model.Name)
		}
	}
	if at := slices.IndexFunc(rest, func(c parquetColumn) bool { return c.name != "" }); at >= 0 {
		return fmt.Errorf("it has the column %q, which %s lacks", rest[at].name, model.Name)
	}
	f.columns = ordered
	return nil
}

// locate puts the name of a part, if it has one, before an error.
func (p Part) locate(err error) error {
	if p.Name == "" || err == nil {
		return err
	}
	return fmt.Errorf("%s: %w", p.Name, err)
}

// emptyPage returns the number of rows in a column chunk's data page, if all are null and it has no bytes for
// values. Java's writer marks such a page as compressed, and parquet-go fails to decompress nothing.
func (f *parquetFile) emptyPage(group, column, page int) (nulls int, ok bool) {
	chunk := &f.Metadata().RowGroups[group].Columns[column].MetaData
	start := cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)
	pages := bufio.NewReader(io.NewSectionReader(f.Part.File, start, chunk.TotalCompressedSize))
	for decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)); ; {
		var header format.PageHeader
		if decoder.Decode(&header) != nil {
			return 0, false
		}
		if header.Type != format.DictionaryPage {
			page--
		}
		if v2 := header.DataPageHeaderV2.V; page < 0 {
			levels := v2.DefinitionLevelsByteLength + v2.RepetitionLevelsByteLength
			return int(v2.NumNulls), header.Type == format.DataPageV2 && v2.NumNulls == v2.NumValues && header.CompressedPageSize == levels
		}
		if _, err := pages.Discard(int(header.CompressedPageSize)); err != nil {
			return 0, false
		}
	}
}
