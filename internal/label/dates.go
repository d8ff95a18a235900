package label

import (
	"fmt"
	"time"
)

// Dates returns the labels as dates, or nil if they are not. A quarter or a week,
// as [Bin] writes it, stands for its first day.
func Dates(labels []string) []time.Time {
	parse := parsePeriod
	if calendar, err := NewCalendar(labels, ""); err == nil {
		parse = calendar.Parse
	}
	var dates []time.Time
	for _, label := range labels {
		date, ok := parse(label)
		if !ok {
			return nil
		}
		dates = append(dates, date)
	}
	return dates
}

func parsePeriod(label string) (time.Time, bool) {
	var year, n int
	if _, err := fmt.Sscanf(label, "%4d-Q%d", &year, &n); err == nil {
		date := time.Date(year, time.Month(3*n-2), 1, 0, 0, 0, 0, time.UTC)
		return date, periods["quarter"](date) == label
	}
	if _, err := fmt.Sscanf(label, "%4d-W%d", &year, &n); err == nil {
		fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
		date := fourth.AddDate(0, 0, 7*(n-1)-int(fourth.Weekday()+6)%7)
		return date, periods["week"](date) == label
	}
	return time.Time{}, false
}
