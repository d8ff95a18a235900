package table

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // Windows and slim containers have no zones of their own
)

// sinceEpoch returns the time so many units after 1970 began.
func sinceEpoch(n int64, unit time.Duration) time.Time {
	if unit >= time.Second {
		return time.Unix(n*int64(unit/time.Second), 0)
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(n/perSecond, n%perSecond*int64(unit))
}

// loadZone takes a name such as Europe/Oslo, or an offset such as +01:00. With none it gives UTC.
func loadZone(name string) (*time.Location, error) {
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.Parse(layout, strings.TrimPrefix(name, "UTC")); err == nil {
			_, offset := t.Zone()
			return time.FixedZone(name, offset), nil
		}
	}
	if strings.EqualFold(name, "utc") || name == "Z" {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(strings.TrimPrefix(name, "dateutil/"))
	if err != nil {
		return nil, fmt.Errorf("the time zone %q is not known; save the times as text", name)
	}
	return zone, nil
}

// appendTime writes a time as its zone's clocks showed it, in ISO 8601, and midnight as the date
// alone. One that they show for the second time, having been put back, has its offset too.
func appendTime(b []byte, t time.Time) []byte {
	const layout = time.DateTime + ".999999999"
	if t.Location() != time.UTC {
		start, _ := t.ZoneBounds()
		_, before := start.Add(-time.Second).Zone()
		if _, offset := t.Zone(); !start.IsZero() && t.Sub(start) < time.Duration(before-offset)*time.Second {
			return t.AppendFormat(b, layout+"-07:00")
		}
	}
	if hour, minute, second := t.Clock(); hour+minute+second+t.Nanosecond() == 0 {
		return t.AppendFormat(b, time.DateOnly)
	}
	return t.AppendFormat(b, layout)
}
