package result

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/internal/delimited"
	"github.com/tenmix/tenmix/internal/memory"
	"github.com/tenmix/tenmix/internal/parallel"
	"github.com/tenmix/tenmix/tensor"
)

var errEdited = errors.New("does not match the rest of its result; was it edited?")

// A layout is what is known of a table before it is read.
type layout struct {
	modes int      // 0 for all columns but the last
	first []string // the labels of the first mode, or nil
}

// parseTable parses on all threads. The table shares no memory with the text.
func parseTable(ctx context.Context, text string, known layout) (*table, error) {
	all := delimited.Dialect{Separator: ',', Exact: true}.Records(text)
	if all.Count() == 0 || len(all.Fields(nil, 0)) < 2 {
		return nil, errors.New("the header is missing")
	}
	header := all.Fields(nil, 0)
	t, labelled := new(table), cmp.Or(known.modes, len(header)-1)
	for j, field := range header {
		if name := strings.Clone(unescape(field)); j < labelled {
			t.modes = append(t.modes, tensor.Mode{Name: name})
		} else {
			t.columns = append(t.columns, name)
		}
	}
	body := all.From(1)
	// Each cell takes a byte at least, so a false header cannot ask for much memory.
	if t.columns == nil || body.Count()*len(header) > len(text) || !t.findLabels(body, known.first) {
		return nil, errEdited
	}
	t.values = memory.Make[float64](t.rows() * len(t.columns))
	errs := make([]error, t.pieces())
	err := parallel.For(ctx, len(errs), func(piece int) { errs[piece] = t.parseRows(body, piece) })
	return t, cmp.Or(err, cmp.Or(errs...))
}

// findLabels takes each mode's labels from the rows in which the modes before it
// have their first. It reports whether the combinations are as many as the rows.
func (t *table) findLabels(body delimited.Records, first []string) bool {
	if body.Count() == 0 {
		return first == nil
	}
	var fields []string
	top, stride := body.Fields(nil, 0), 1
	for k := len(t.modes) - 1; k >= 0; k-- {
		labels := first
		if k > 0 || first == nil {
			labels = nil
			for row := 0; row < body.Count(); row += stride {
				if fields = body.Fields(fields[:0], row); len(fields) <= k || !slices.Equal(fields[:k], top[:k]) {
					break
				}
				labels = append(labels, strings.Clone(unescape(fields[k])))
			}
		}
		if t.modes[k].Labels, stride = labels, stride*len(labels); stride == 0 {
			return false
		}
	}
	return stride == body.Count()
}

func (t *table) parseRows(body delimited.Records, piece int) (err error) {
	var fields []string
	labels := make([]string, len(t.modes))
	for i, end := t.span(piece); i < end; i++ {
		fields = body.Fields(fields[:0], i)
		if t.label(labels, i); len(fields) != len(labels)+len(t.columns) || !slices.EqualFunc(fields[:len(labels)], labels, stands) {
			return fmt.Errorf("line %d %w", body.Line(i), errEdited)
		}
		numbers := t.row(i)
		for j, field := range fields[len(labels):] {
			if field == "" {
				numbers[j] = math.NaN()
			} else if numbers[j], err = strconv.ParseFloat(field, 64); err != nil || math.IsNaN(numbers[j]) || math.IsInf(numbers[j], 0) {
				return fmt.Errorf("line %d: %q is not a number", body.Line(i), field)
			}
		}
	}
	return nil
}

func stands(field, label string) bool { return unescape(field) == label }
