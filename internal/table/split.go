package table

import (
	"errors"
	"math/bits"
	"strings"
)

// Spaces is the separator that stands for any run of spaces and tabs.
const Spaces = ' '

// A Dialect says how text is split into fields. A field may be quoted as in
// RFC 4180; a quote anywhere but at a field's start is text like any other.
type Dialect struct {
	Separator byte
	// Comments holds the bytes that mark a line as a comment when they start it.
	Comments string
}

var (
	errOpenQuote  = errors.New("a quote opens here and is never closed")
	errAfterQuote = errors.New(`text follows a closing quote; a quote inside quotes is written ""`)
)

// A splitter cuts text into rows, whose fields point into the text.
type splitter struct {
	Dialect
	text string
	at   int
	line int // of text[at]
	row  Row
	err  error
}

// next moves to the next row that has any text. It returns false at the end,
// or once it has set s.err.
func (s *splitter) next() bool {
	for s.at < len(s.text) {
		s.row.Line = s.line
		if s.isComment(s.text[s.at]) {
			s.at = lineEnd(s.text, s.at)
			s.endLine()
			continue
		}
		filled := s.split()
		if s.err != nil {
			return false
		}
		s.endLine()
		if filled {
			return true
		}
	}
	return false
}

// split reads fields up to the end of the line, and reports whether any has text.
func (s *splitter) split() (filled bool) {
	text, at, fields := s.text, s.at, s.row.Fields[:0]
	for {
		for at < len(text) && s.isPadding(text[at]) {
			at++
		}
		if s.Separator == Spaces && (at == len(text) || isLineEnd(text[at])) {
			break
		}
		var field string
		if at < len(text) && text[at] == '"' {
			if field, at = s.quoted(at); s.err != nil {
				return false
			}
		} else {
			from := at
			at = s.fieldEnd(at)
			field = text[from:at]
			for field != "" && s.isPadding(field[len(field)-1]) {
				field = field[:len(field)-1]
			}
		}
		fields, filled = append(fields, field), filled || field != ""
		if at == len(text) || isLineEnd(text[at]) {
			break
		}
		at++
	}
	s.at, s.row.Fields = at, fields
	return filled
}

// fieldEnd finds the next separator or line end, eight bytes at a time.
func (s *splitter) fieldEnd(at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	text, separators := s.text, ones*uint64(s.Separator)
	for at < len(text) {
		if len(text)-at >= 8 {
			// (x - n*ones) &^ x sets the high bit of the first byte below n.
			x := word(text[at:])
			y := x ^ separators
			stops := ((x-ones*('\r'+1))&^x | (y-ones)&^y) & highs
			if stops == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(stops) / 8
		}
		if s.endsField(text[at]) {
			break
		}
		at++
	}
	return at
}

// quoted reads the field whose opening quote is text[open], and returns where it ends.
func (s *splitter) quoted(open int) (field string, end int) {
	closing, doubled := closingQuote(s.text, open)
	if closing < 0 {
		s.err = &LineError{s.line, errOpenQuote}
		return "", 0
	}
	field, end = s.text[open+1:closing], closing+1
	for end < len(s.text) && !s.endsField(s.text[end]) {
		if !s.isPadding(s.text[end]) {
			s.err = &LineError{s.line, errAfterQuote}
			return "", 0
		}
		end++
	}
	s.line += countLines(field)
	if doubled {
		field = strings.ReplaceAll(field, `""`, `"`)
	}
	return strings.TrimSpace(field), end
}

// endLine steps over a line end: LF, CR or CRLF.
func (s *splitter) endLine() {
	if s.at+1 < len(s.text) && s.text[s.at] == '\r' && s.text[s.at+1] == '\n' {
		s.at++
	}
	s.at++
	s.line++
}

// wholeRows returns the length of the longest prefix of text that ends a row
// whatever follows it. It must agree with the splitter on where quotes open.
func (d *Dialect) wholeRows(text string) int {
	text = strings.TrimSuffix(text, "\r") // half of a CRLF, perhaps
	end := strings.LastIndexAny(text, "\r\n") + 1
	for at := 0; at < end; {
		open := strings.IndexByte(text[at:end], '"')
		if open < 0 {
			break
		}
		open += at
		if !d.opensField(text, open) {
			at = open + 1
			continue
		}
		closing, _ := closingQuote(text, open)
		if closing < 0 || closing >= end {
			// The last line end is inside quotes: try again without this field.
			return d.wholeRows(text[:open+1])
		}
		at = closing + 1
	}
	return end
}

// opensField reports whether text[at] is the first byte of a field.
func (d *Dialect) opensField(text string, at int) bool {
	if d.Comments != "" && d.isComment(text[strings.LastIndexAny(text[:at], "\r\n")+1]) {
		return false
	}
	for at > 0 && !d.endsField(text[at-1]) {
		if at--; !d.isPadding(text[at]) {
			return false
		}
	}
	return true
}

func (d *Dialect) isComment(b byte) bool {
	return d.Comments != "" && strings.IndexByte(d.Comments, b) >= 0
}

func (d *Dialect) isPadding(b byte) bool {
	return b <= ' ' && (b == ' ' || b == '\t' && d.Separator != '\t')
}

func (d *Dialect) endsField(b byte) bool {
	return b == d.Separator || isLineEnd(b) || b == '\t' && d.Separator == Spaces
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

func lineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

// closingQuote finds the quote that closes text[open], or returns -1. It also
// reports whether it passed a doubled quote.
func closingQuote(text string, open int) (closing int, doubled bool) {
	for at := open + 1; ; at, doubled = closing+2, true {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			return -1, doubled
		}
		if closing = at + n; closing+1 == len(text) || text[closing+1] != '"' {
			return closing, doubled
		}
	}
}

func countLines(text string) int {
	lines, returns := strings.Count(text, "\n"), strings.Count(text, "\r")
	if returns > 0 {
		lines += returns - strings.Count(text, "\r\n")
	}
	return lines
}

// word compiles to one load.
func word(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
