package result

import "strings"

// records gives the records of a CSV text in any order, which encoding/csv cannot.
type records struct {
	text   string
	starts []int // of each record, and then the end of the text
}

// findRecords passes over empty lines. A line break ends a record unless a quote is open.
func findRecords(text string) records {
	r := records{text, make([]int, 0, strings.Count(text, "\n")+2)}
	at, open, anyQuote := 0, false, strings.Contains(text, `"`)
	for line := range strings.Lines(text) {
		if !open && line != "\n" && line != "\r\n" {
			r.starts = append(r.starts, at)
		}
		if at += len(line); anyQuote && strings.Count(line, `"`)%2 == 1 {
			open = !open
		}
	}
	r.starts = append(r.starts, at)
	return r
}

func (r records) count() int { return len(r.starts) - 1 }

// line returns the number, from 1, of the line on which a record starts.
func (r records) line(record int) int { return 1 + strings.Count(r.text[:r.starts[record]], "\n") }

// fields appends a record's fields, without their quotes.
func (r records) fields(dst []string, record int) []string {
	rest := r.text[r.starts[record]:r.starts[record+1]]
	for n := len(rest); n > 0 && (rest[n-1] == '\n' || rest[n-1] == '\r'); n-- {
		rest = rest[:n-1]
	}
	for {
		field, end := rest, closingQuote(rest)
		comma := strings.IndexByte(rest[end:], ',')
		if comma >= 0 {
			field, rest = rest[:end+comma], rest[end+comma+1:]
		}
		if end > 0 && end == len(field)-1 {
			field = strings.ReplaceAll(field[1:end], `""`, `"`)
		}
		if dst = append(dst, field); comma < 0 {
			return dst
		}
	}
}

// closingQuote returns the place of the quote that ends the first field, or 0 if that is not quoted.
func closingQuote(text string) int {
	if text == "" || text[0] != '"' {
		return 0
	}
	for at := 1; at < len(text); at++ {
		if strings.HasPrefix(text[at:], `""`) {
			at++
		} else if text[at] == '"' {
			return at
		}
	}
	return 0
}
