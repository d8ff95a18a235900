package label

import (
	"strings"
	"time"
)

// parseISO reads the commonest forms, 2021-03-04 and 2021-03-04 05:06:07, without trying layouts.
func parseISO(s string) (date time.Time, ok bool) {
	day, clock := s, "00:00:00"
	if len(s) > len(time.DateOnly) {
		if day, clock, ok = cutClock(s); !ok {
			return date, false
		}
	}
	if len(day) != len(time.DateOnly) || day[4] != '-' || day[7] != '-' {
		return date, false
	}
	year, month, n := 100*twoDigits(day)+twoDigits(day[2:]), time.Month(twoDigits(day[5:])), twoDigits(day[8:])
	date = time.Date(year, month, n, twoDigits(clock), twoDigits(clock[3:]), twoDigits(clock[6:]), 0, time.UTC)
	return date, year <= 9999 && month >= time.January && month <= time.December && n >= 1 && n <= 31 && (n <= 28 || date.Day() == n)
}

// cutClock parts ten bytes from a valid time of day that follows them, as in 2021-03-04T05:06:07Z.
func cutClock(s string) (day, clock string, ok bool) {
	if s = strings.TrimSuffix(s, "Z"); len(s) != len(time.DateTime) || s[10] != ' ' && s[10] != 'T' {
		return "", "", false
	}
	day, clock = s[:10], s[11:]
	return day, clock, clock[2] == ':' && clock[5] == ':' && twoDigits(clock) < 24 && twoDigits(clock[3:]) < 60 && twoDigits(clock[6:]) < 60
}

// twoDigits reads the first two bytes, and returns a number too large for any
// part of a date unless they are digits.
func twoDigits(s string) int {
	if tens, ones := s[0]-'0', s[1]-'0'; tens <= 9 && ones <= 9 {
		return int(10*tens + ones)
	}
	return 10_000
}
