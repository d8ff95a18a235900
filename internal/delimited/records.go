package delimited

import "strings"

// Records gives the rows of a text in any order, and so to any thread.
type Records struct {
	dialect Dialect
	text    string
	starts  []int // of each row, and then the end of the text
}

// Records finds where the rows of a text start. It passes over empty lines.
func (d Dialect) Records(text string) Records {
	r := Records{d, text, make([]int, 0, strings.Count(text, "\n")+2)}
	s, anyQuote := NewSplitter(d, text, 1), strings.Contains(text, `"`)
	var fields []string
	for s.at < len(text) && s.err == nil {
		if !isLineEnd(text[s.at]) {
			r.starts = append(r.starts, s.at)
		}
		if anyQuote {
			fields = s.split(fields[:0])
		} else if n := strings.IndexByte(text[s.at:], '\n'); n >= 0 {
			s.at += n
		} else {
			break
		}
		s.endLine()
	}
	r.starts = append(r.starts, len(text))
	return r
}

// Count returns the number of rows.
func (r Records) Count() int { return len(r.starts) - 1 }

// From returns the rows from the given one on.
func (r Records) From(row int) Records { return Records{r.dialect, r.text, r.starts[row:]} }

// Line returns the number, from 1, of the line on which a row starts.
func (r Records) Line(row int) int { return 1 + CountLines(r.text[:r.starts[row]]) }

// Fields appends a row's fields: none if its quotes are amiss.
func (r Records) Fields(dst []string, row int) []string {
	s := NewSplitter(r.dialect, r.text[r.starts[row]:], 1)
	dst, _ = s.Next(dst)
	return dst
}
