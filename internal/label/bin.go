package label

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// periods names the period of the calendar in which a date falls.
var periods = map[string]func(time.Time) string{
	"hour":    func(t time.Time) string { return t.Format("2006-01-02 15:00") },
	"day":     func(t time.Time) string { return t.Format(time.DateOnly) },
	"month":   func(t time.Time) string { return t.Format("2006-01") },
	"quarter": func(t time.Time) string { return fmt.Sprintf("%04d-Q%d", t.Year(), (t.Month()+2)/3) },
	"year":    func(t time.Time) string { return t.Format("2006") },
	"week": func(t time.Time) string {
		year, week := t.ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	},
}

// CheckWidth fails unless width is a positive number or names a period.
func CheckWidth(width string) error {
	if w, err := strconv.ParseFloat(width, 64); periods[width] != nil || err == nil && w > 0 && !math.IsInf(w, 0) {
		return nil
	}
	return fmt.Errorf("the width %q is not a positive number, hour, day, week, month, quarter or year", width)
}

// Bin returns the bin of each label: for a period, the one that holds the date;
// for a numeric width, the largest multiple of it that is not above the number.
func Bin(labels []string, width, dateFormat string) ([]string, error) {
	if err := CheckWidth(width); err != nil {
		return nil, err
	}
	if period := periods[width]; period != nil {
		return binDates(labels, period, dateFormat)
	}
	numbers, stray := Numbers(labels)
	if stray >= 0 {
		return nil, fmt.Errorf("%q is not a number; dates are binned by hour, day, week, month, quarter or year", labels[stray])
	}
	w, _ := strconv.ParseFloat(width, 64)
	_, decimals, _ := strings.Cut(strconv.FormatFloat(w, 'f', -1, 64), ".")
	bins, names := make([]string, len(labels)), make(map[float64]string)
	for i, v := range numbers {
		// 0.3/0.1 falls just short of 3, by no more than three roundings.
		const roundings = 4e-16
		n := v / w
		start := w*math.Floor(n+math.Abs(n)*roundings) + 0 // which makes 0 of -0
		if bins[i] = names[start]; bins[i] == "" {
			bins[i] = strconv.FormatFloat(start, 'f', len(decimals), 64)
			names[start] = bins[i]
		}
	}
	return bins, nil
}

func binDates(labels []string, period func(time.Time) string, format string) ([]string, error) {
	dates, _, err := ParseDates(labels, format)
	if err != nil {
		return nil, err
	}
	bins, names := make([]string, len(labels)), make(map[time.Time]string)
	for i, date := range dates {
		hour := date.Truncate(time.Hour)
		if bins[i] = names[hour]; bins[i] == "" {
			bins[i] = period(date)
			names[hour] = bins[i]
		}
	}
	return bins, nil
}

// Coarsen returns a function that cuts from a time what its bin does not depend
// on, so that a long log has few labels. It is nil unless the width is a period.
func Coarsen(width string) func(label string) string {
	kept := len(time.DateOnly)
	switch {
	case periods[width] == nil:
		return nil
	case width == "hour":
		kept = len("2006-01-02 15:04")
	}
	return func(label string) string {
		if day, _, ok := cutClock(label); ok && day[4] == '-' {
			return label[:kept]
		}
		return label
	}
}
