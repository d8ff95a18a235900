package result

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
)

// A list is a CSV file with a row for each of any number of events, whose columns may be labels or numbers.
type list struct {
	name   string
	header []string
}

func (l list) file(rows [][]string) File {
	return File{l.name, func(_ context.Context, w io.Writer) error {
		text := appendRow(nil, l.header, nil)
		for _, row := range rows {
			text = appendRow(text, row, nil)
		}
		_, err := w.Write(text)
		return err
	}}
}

// readText returns one of the result's files whole.
func (f folder) readText(name string) (string, error) {
	file, err := os.OpenInRoot(f.dir, name)
	if err != nil {
		return "", fmt.Errorf("the result %s is not whole: %w", f.dir, err)
	}
	text, err := io.ReadAll(file)
	return string(text), errors.Join(err, file.Close())
}

func (f folder) readList(l list, take func(*record)) error {
	text, err := f.readText(l.name)
	if err != nil {
		return err
	}
	rows := delimited.Dialect{Separator: ',', Exact: true}.Records(text)
	if !strings.HasSuffix(text, "\n") || rows.Count() == 0 || !slices.Equal(rows.Fields(nil, 0), l.header) {
		return f.altered(l.name)
	}
	for row := 1; row < rows.Count(); row++ {
		r := record{fields: rows.Fields(nil, row)}
		if len(r.fields) != len(l.header) {
			return f.altered(l.name)
		}
		for j, field := range r.fields {
			r.fields[j] = unescape(field)
		}
		if take(&r); r.faulty {
			return f.altered(l.name)
		}
	}
	return nil
}

// A record gives the fields of a row one by one, and notes whether any was not what it should be.
type record struct {
	fields []string
	faulty bool
}

func (r *record) next() (field string) {
	field, r.fields = r.fields[0], r.fields[1:]
	return field
}

func (r *record) number() float64 {
	v, err := strconv.ParseFloat(r.next(), 64)
	r.faulty = r.faulty || err != nil || math.IsNaN(v-v)
	return v
}

// community counts from 0, where files count from 1.
func (r *record) community() int {
	c, err := strconv.Atoi(r.next())
	r.faulty = r.faulty || err != nil
	return c - 1
}

func (r *record) place(places map[string]int) int {
	place, known := places[r.next()]
	r.faulty = r.faulty || !known
	return place
}

func placesOf(labels []string) map[string]int {
	places := make(map[string]int, len(labels))
	for place, label := range labels {
		places[label] = place
	}
	return places
}
