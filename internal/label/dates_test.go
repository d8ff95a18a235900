package label

import (
	"strings"
	"testing"
	"time"
)

func TestDatesReadsDaysAndPeriods(t *testing.T) {
	for labels, want := range map[string]string{
		"2020-1 2020-12":    "2020-01-01 2020-12-01",
		"2019-Q4 2020-Q1":   "2019-10-01 2020-01-01",
		"2020-W01 2020-W53": "2019-12-30 2020-12-28",
		"2020-Q5":           "",
		"2021-W53":          "",
		"2020-01 soon":      "",
	} {
		var days []string
		for _, date := range Dates(strings.Fields(labels)) {
			days = append(days, date.Format(time.DateOnly))
		}
		if got := strings.Join(days, " "); got != want {
			t.Errorf("%s: got %q, want %q", labels, got, want)
		}
	}
}
