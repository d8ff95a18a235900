package label

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// Dates returns the labels as dates, or nil if they are not. A quarter or a week,
// as [Bin] writes it, stands for its first day.
func Dates(labels []string) []time.Time {
	if dates, _, err := ParseDates(labels, ""); err == nil {
		return dates
	}
	var dates []time.Time
	for _, label := range labels {
		date, ok := parseWeek(label)
		if !ok {
			return nil
		}
		dates = append(dates, date)
	}
	return dates
}

func parseWeek(label string) (time.Time, bool) {
	var year, n int
	if _, err := fmt.Sscanf(label, "%4d-W%d", &year, &n); err == nil {
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		date := fourth.AddDate(0, 0, 7*(n-1)-int(fourth.Weekday()+6)%7)
		return date, periods["week"](date) == label
	}
	return time.Time{}, false
}

// Times places labels on a line: as numbers or, if they are dates, as milliseconds since 1970. It is nil unless all are the one or the other.
func Times(labels []string) (times []float64, dates bool) {
	if numbers, stray := Numbers(labels); stray < 0 {
		if slices.ContainsFunc(numbers, func(v float64) bool { return math.IsInf(v, 0) || math.IsNaN(v) }) {
			return nil, false
		}
		return numbers, false
	}
	for _, date := range Dates(labels) {
		times = append(times, float64(date.UnixMilli()))
	}
	return times, times != nil
}
