package tensorio

import (
	"math"
	"slices"
	"strings"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
	"github.com/tenmix/tenmix/internal/table"
)

var errInfinite = message.Errorf("the value is infinite; on a diagonal, give {diagonal=missing} or {diagonal=zero}")

// parseValues reads the values of a batch, row after row. NaN is a missing one.
func (p *plan) parseValues(b *table.Batch, values []float64) error {
	next := 0
	for row := range b.Len() {
		for _, c := range p.values {
			at := row*b.Width + c
			field, v, ok := b.Fields[at], 0.0, true
			if field == "" && b.Typed != nil {
				v = b.Typed[at].Number
			} else {
				v, ok = p.style.Parse(field)
			}
			switch {
			case !ok && !p.na.isMissing(field):
				return b.Refuse(row, p.inColumn(c, notANumber(field)))
			case !ok || p.na.has(v):
				v = math.NaN()
			case isInfinite(v) && !p.letInfinite:
				return b.Refuse(row, p.inColumn(c, errInfinite))
			}
			values[next] = v
			next++
		}
	}
	return nil
}

func notANumber(field string) error {
	if number.Is(field) && strings.ContainsAny(field, ".,") {
		return message.Errorf("%q is not written like the numbers above it; %s", field, askDecimal)
	}
	return message.Errorf("%.40q is not a number; if it marks a missing value, give it to {na}", field)
}

// setStyle decides how the plan's values are written.
func (r *reader) setStyle(p *plan, g *grid) error {
	p.na, p.letInfinite = r.na, r.Diagonal.replaced()
	if g.plain && r.Decimal == "" {
		p.style = number.Point
		return nil
	}
	const enough = 1000
	var sample []string
	for i := 0; i < len(g.sample) && len(sample) < enough; i++ {
		for _, c := range p.values {
			if field := g.sample[i].Field(c); !g.isMissing(field) {
				sample = append(sample, field)
			}
		}
	}
	var doubt string
	if p.style, doubt = r.style(sample, g.semicolons); doubt != "" {
		return message.Errorf("%q may have a decimal mark or a thousands mark; %s", doubt, askDecimal)
	}
	if p.style == number.Comma {
		r.note("decimal-comma", "numbers have a decimal comma")
	}
	return nil
}

var askDecimal = message.Sprintf("name the decimal mark with {decimal=.} or {decimal=,}")

func (o *Options) style(sample []string, semicolons bool) (style number.Style, doubt string) {
	switch o.Decimal {
	case DecimalPoint:
		return number.Point, ""
	case DecimalComma:
		return number.Comma, ""
	}
	return number.Guess(sample, semicolons)
}

// naMarks are the values that the user has declared missing. A number among
// them stands for its value: -99 marks -99.0 too.
type naMarks struct {
	words   []string
	numbers []float64
}

func newNAMarks(words []string) naMarks {
	na := naMarks{words: words}
	for _, word := range words {
		if v, ok := number.Plain.Parse(word); ok {
			na.numbers = append(na.numbers, v, float64(float32(v)))
		}
	}
	return na
}

// isMissing reports whether a field is declared missing, or is so by custom.
func (na naMarks) isMissing(field string) bool {
	return number.IsMissing(field) || slices.Contains(na.words, field)
}

func (na naMarks) has(v float64) bool { return slices.Contains(na.numbers, v) }
