package table

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A frame is what pandas notes of a data frame in a Parquet file. Another writer's is empty.
type frame struct {
	Index   []indexLevel `json:"index_columns"`
	Columns []struct {
		Field    string `json:"field_name"`
		Type     string `json:"numpy_type"`
		Metadata struct{ Timezone string }
	}
}

// An indexLevel is a column, or else a range of numbers that is not stored.
type indexLevel struct {
	column            string
	Name              json.RawMessage
	Start, Stop, Step int64
}

// UnmarshalJSON implements [json.Unmarshaler].
func (l *indexLevel) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &l.column) == nil {
		return nil
	}
	type fields indexLevel
	return json.Unmarshal(text, (*fields)(l))
}

func readFrame(metadata string) (f frame) {
	_ = json.Unmarshal([]byte(metadata), &f) // what can be understood is kept
	return f
}

func (f frame) indexes(column string) bool {
	return slices.ContainsFunc(f.Index, func(l indexLevel) bool { return l.column == column })
}

// rangeIndex returns an index that is a range, unless it only numbers the rows from 0, or is that of other rows.
func (f frame) rangeIndex(rows int64) (c parquetColumn, ok bool) {
	if len(f.Index) != 1 || f.Index[0].Step == 0 {
		return c, false
	}
	l := f.Index[0]
	if json.Unmarshal(l.Name, &c.name) != nil {
		c.name = string(l.Name)
	}
	c.made = func(b []byte, row int) []byte { return strconv.AppendInt(b, l.Start+int64(row)*l.Step, 10) }
	beyond := float64(l.Start+rows*l.Step-l.Stop) / float64(l.Step)
	return c, 0 <= beyond && beyond < 1 && (c.name != "" || l.Start != 0 || l.Step != 1)
}

// calendarOf serves the writers that leave no Arrow schema, such as fastparquet.
func (f frame) calendarOf(column string) (found calendar) {
	for _, c := range f.Columns {
		if c.Field != column {
			continue
		}
		if inner, ok := strings.CutPrefix(c.Type, "period["); ok {
			found.frequency = strings.TrimSuffix(inner, "]")
		}
		found.zone = c.Metadata.Timezone
	}
	return found
}

var (
	frequencyParts = regexp.MustCompile(`^\d*([A-Za-z]+)(?:-([A-Z]{3}))?$`)
	periodUnits    = map[string]time.Duration{
		"h": time.Hour, "H": time.Hour, "min": time.Minute, "T": time.Minute, "s": time.Second, "S": time.Second,
		"ms": time.Millisecond, "L": time.Millisecond, "us": time.Microsecond, "U": time.Microsecond, "ns": time.Nanosecond, "N": time.Nanosecond,
	}
)

// periodWriter writes a period from its ordinal, which counts from the one that holds 1970-01-01. Years, quarters
// and months are as pandas shows them, and any other period is its start.
func periodWriter(frequency string) (func(b []byte, ordinal int64) []byte, error) {
	day := func(b []byte, n int64) []byte { return appendTime(b, time.Unix(86400*n, 0).UTC()) }
	month := func(n int64) time.Time { return time.Date(1970, time.Month(1+n), 1, 0, 0, 0, 0, time.UTC) }
	parts := frequencyParts.FindStringSubmatch(frequency)
	switch {
	case parts == nil:
	case parts[1] == "Y" || parts[1] == "A":
		return func(b []byte, n int64) []byte { return strconv.AppendInt(b, 1970+n, 10) }, nil
	case parts[1] == "Q":
		return func(b []byte, n int64) []byte { return fmt.Appendf(b, "%dQ%d", month(3*n).Year(), n&3+1) }, nil
	case parts[1] == "M":
		return func(b []byte, n int64) []byte { return month(n).AppendFormat(b, "2006-01") }, nil
	case parts[1] == "W":
		// Week 1 of those that end on Sunday starts on Monday, 1969-12-29.
		end := int64(max(0, strings.Index("SUNMONTUEWEDTHUFRISAT", parts[2])/3))
		return func(b []byte, n int64) []byte { return day(b, 7*(n-1)-3+end) }, nil
	case parts[1] == "D":
		return day, nil
	case parts[1] == "B": // five to a week, and 0 is a Thursday
		return func(b []byte, n int64) []byte {
			weekday := ((n+3)%5 + 5) % 5
			return day(b, (n+3-weekday)/5*7+weekday-3)
		}, nil
	case periodUnits[parts[1]] != 0:
		unit := periodUnits[parts[1]]
		return func(b []byte, n int64) []byte { return appendTime(b, sinceEpoch(n, unit).UTC()) }, nil
	}
	return nil, fmt.Errorf("periods of the frequency %q are not known; save them as text, with astype(str)", frequency)
}
