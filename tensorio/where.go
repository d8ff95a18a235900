package tensorio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/unicode/norm"

	"github.com/tenmix/tenmix/internal/label"
	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
)

// A Condition keeps the rows whose field in Column is one of Values, is none of
// them, or compares so with the only one, which is a number or a date.
type Condition struct {
	Column string
	Op     Op
	Values []string
}

// An Op is a comparison.
type Op string

// The comparisons.
const (
	Equal    Op = "="
	NotEqual Op = "!="
	Below    Op = "<"
	Above    Op = ">"
	AtMost   Op = "<="
	AtLeast  Op = ">="
)

// String returns the condition as --where takes it.
func (c Condition) String() string { return c.Column + string(c.Op) + strings.Join(c.Values, ",") }

func (c Condition) check() error {
	switch c.Op {
	case Equal, NotEqual:
		return nil
	case Below, Above, AtMost, AtLeast:
		if len(c.Values) == 1 {
			return nil
		}
	}
	return message.Errorf("{where=%s}: give = or != and a list, or <, <=, > or >= and one number or date", c)
}

// A where is a condition in use.
type where struct {
	Condition
	applied atomic.Bool
	found   []atomic.Bool // by value
}

func newWheres(conditions []Condition) []*where {
	wheres := make([]*where, len(conditions))
	for i, c := range conditions {
		wheres[i] = &where{Condition: c, found: make([]atomic.Bool, len(c.Values))}
	}
	return wheres
}

// test returns the condition as a test for fields like those in the sample.
// A missing field is neither below nor above anything.
func (w *where) test(sample []string, r *reader) (func(field string) (bool, error), error) {
	w.applied.Store(true)
	if w.Op == Equal || w.Op == NotEqual {
		return w.membership(), nil
	}
	bound, measure, err := w.scale(slices.DeleteFunc(slices.Clone(sample), r.na.isMissing), r)
	if err != nil {
		return nil, message.Errorf("{where=%s}: %w", w, err)
	}
	return func(field string) (bool, error) {
		v, ok := measure(field)
		if ok && r.na.has(v) || !ok && r.na.isMissing(field) {
			return false, nil
		}
		if !ok {
			return false, message.Errorf("{where=%s} cannot compare %q with %s", w, field, w.Values[0])
		}
		return strings.IndexByte(string(w.Op), "<=>"[1+cmp.Compare(v, bound)]) >= 0, nil
	}, nil
}

// membership compares fields as text, and as numbers where one has a decimal
// point: 2020 matches 2020.0, but 7 does not match 007.
func (w *where) membership() func(field string) (bool, error) {
	values := make([]string, len(w.Values))
	for i, value := range w.Values {
		values[i] = withoutZeroFraction(norm.NFC.String(strings.TrimSpace(value)))
	}
	return func(field string) (bool, error) {
		at := slices.Index(values, withoutZeroFraction(norm.NFC.String(field)))
		if at >= 0 && !w.found[at].Load() {
			w.found[at].Store(true)
		}
		return at >= 0 == (w.Op == Equal), nil
	}
}

func withoutZeroFraction(s string) string {
	if strings.HasSuffix(s, "0") && strings.Contains(s, ".") && number.Is(s) && !strings.ContainsAny(s, "eE") {
		return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
	}
	return s
}

// scale puts the bound and the fields on one line, of numbers or of seconds.
func (w *where) scale(sample []string, r *reader) (bound float64, measure func(field string) (float64, bool), err error) {
	if bound, ok := number.Plain.Parse(w.Values[0]); ok {
		style, doubt := r.style(sample, false)
		if doubt != "" {
			return 0, nil, message.Errorf("%q can be read in two ways; %s", doubt, askDecimal)
		}
		return bound, style.Parse, nil
	}
	bounds, _, err := label.ParseDates(w.Values, "")
	if err != nil {
		return 0, nil, fmt.Errorf("%q is neither a number nor a date such as 2021-06-30", w.Values[0])
	}
	_, calendar, err := label.ParseDates(sample, r.DateFormat)
	return float64(bounds[0].Unix()), func(field string) (float64, bool) {
		date, ok := calendar.Parse(field)
		return float64(date.Unix()), ok
	}, err
}

// filterModes applies the conditions that no column of a table has served, and
// tells of values that matched nothing.
func (r *reader) filterModes(ctx context.Context, l *listing) error {
	for _, w := range r.wheres {
		if !w.applied.Load() {
			if err := r.filterMode(ctx, l, w); err != nil {
				return err
			}
		}
		for i, value := range w.Values {
			if (w.Op == Equal || w.Op == NotEqual) && !w.found[i].Load() {
				r.warn("unmatched-filter", "{where=%s}: no row has %q", w, value)
			}
		}
	}
	if len(r.wheres) > 0 && l.rows() == 0 {
		return message.Errorf("no row passes {where} %q", r.Where)
	}
	return nil
}

func (r *reader) filterMode(ctx context.Context, l *listing, w *where) error {
	k, err := l.find(w.Column)
	if err != nil {
		return message.Errorf("{where}: %w", err)
	}
	labels := l.modes[k].Labels
	keeps, err := w.test(labels, r)
	if err != nil {
		return err
	}
	dropped := make([]bool, len(labels))
	for i, text := range labels {
		keep, err := keeps(text)
		if err != nil {
			return err
		}
		dropped[i] = !keep
	}
	l.dropLabels(ctx, l.twins(k), dropped)
	return nil
}
