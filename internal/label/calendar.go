package label

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/internal/number"
)

// A Calendar reads dates that are written in one way, with or without a time
// of day. A time is taken as the clock showed it, whatever its zone.
type Calendar struct {
	format  string   // as the user gave it
	layouts []string // or else of the date alone, in the manner of package time
}

// spellings holds the ways to write a date. Layouts that can share a column are together.
var spellings = [][]string{
	{"2006-1-2", "2006-1", "2006/1/2", "2006/1", "2006.1.2"},
	{"20060102"},
	{"2/1/2006", "2-1-2006", "2/1/06", "1/2006"},
	{"1/2/2006", "1-2-2006", "1/2/06", "1/2006"},
	{"2.1.2006", "2.1.06"},
	{
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "02Jan2006", "Jan 2, 2006", "January 2, 2006",
		"Jan 2006", "January 2006", "Jan-2006", "Jan-06", "2006-Jan", "2006 Jan",
	},
	{"Jan", "January"},
}

// quarters matches 2021Q3 and Q3 2021, which stand for the first day of the quarter.
var quarters = regexp.MustCompile(`^(?:(\d{4})[ -]?[Qq]([1-4])|[Qq]([1-4])[ /-]?(\d{4}))$`)

var clocks = []string{"15:04:05", "15:04", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04:05 MST", "15:04Z07:00", "3:04:05 PM", "3:04 PM"}

// ParseDates reads labels as dates, and returns the calendar that reads them. A format
// is that of strptime, "unix" for seconds since 1970, or "excel" for days since
// 1900. With none, it finds the one way to read all, and fails if there are two.
func ParseDates(labels []string, format string) ([]time.Time, Calendar, error) {
	candidates := []Calendar{{format: format}}
	if format == "" {
		candidates = nil
		for _, layouts := range spellings {
			candidates = append(candidates, Calendar{layouts: layouts})
		}
	}
	best, dates := candidates[0], candidates[0].parseWhile(labels)
	for _, c := range candidates[1:] {
		others := c.parseWhile(labels)
		if len(others) > len(dates) {
			best, dates = c, others
			continue
		}
		for i := 0; len(others) == len(labels) && i < len(labels); i++ {
			if !others[i].Equal(dates[i]) {
				return nil, c, message.Errorf("%q may have its day or its month first; say which with {date-format}, such as %%d/%%m/%%Y or %%m/%%d/%%Y", labels[i])
			}
		}
	}
	if len(dates) < len(labels) {
		return nil, best, message.Errorf("%q is not a date in a known form; give its form with {date-format}, such as %%d/%%m/%%Y, unix or excel", labels[len(dates)])
	}
	return dates, best, nil
}

// parseWhile reads labels up to the first that is not a date.
func (c Calendar) parseWhile(labels []string) (dates []time.Time) {
	for _, label := range labels {
		date, ok := c.Parse(label)
		if !ok {
			break
		}
		dates = append(dates, date)
	}
	return dates
}

// Parse reads a date.
func (c Calendar) Parse(s string) (date time.Time, ok bool) {
	const day, excelEpoch = 86400, -25569 // 1899-12-30, in days since 1970
	switch c.format {
	case "":
		return c.parseLayouts(s)
	case "unix", "excel":
		seconds, ok := number.Plain.Parse(s)
		if c.format == "excel" {
			seconds = math.Round((seconds + excelEpoch) * day)
		}
		const year9999 = 253402300799
		return time.Unix(int64(math.Floor(seconds)), 0).UTC(), ok && math.Abs(seconds) <= year9999
	}
	date, err := timefmt.Parse(s, c.format)
	_, offset := date.Zone()
	return date.Add(time.Duration(offset) * time.Second).UTC(), err == nil
}

func (c Calendar) parseLayouts(s string) (date time.Time, ok bool) {
	if c.layouts[0] == spellings[0][0] {
		if date, ok := parseISO(s); ok {
			return date, true
		}
	}
	if len(s) <= len("2021-Q3") && quarters.MatchString(s) {
		quarter := quarters.FindStringSubmatch(s)
		year, err := time.Parse("2006", quarter[1]+quarter[4])
		return year.AddDate(0, 3*int((quarter[2] + quarter[3])[0]-'1'), 0), err == nil
	}
	var clock time.Time
	if colon := strings.IndexByte(s, ':'); colon >= 0 {
		gap := strings.LastIndexAny(s[:colon], " T")
		if clock, ok = parseAny(clocks, strings.TrimSuffix(s[gap+1:], "Z")); !ok || gap < 0 {
			return date, false
		}
		s = s[:gap]
	}
	date, ok = parseAny(c.layouts, s)
	return time.Date(date.Year(), date.Month(), date.Day(), clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), time.UTC), ok
}

func parseAny(layouts []string, s string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
