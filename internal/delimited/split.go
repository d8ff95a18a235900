// Package delimited cuts CSV and its kin into rows and fields.
package delimited

import (
	"errors"
	"fmt"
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
	// Exact keeps the spaces around a field, and rows whose fields are all empty.
	Exact bool
}

var (
	errOpenQuote  = errors.New("a quote opens here and is never closed")
	errAfterQuote = errors.New(`text follows a closing quote; a quote inside quotes is written ""`)
)

// A Splitter cuts text into rows, whose fields point into the text.
type Splitter struct {
	Dialect
	text       string
	at         int
	line       int // of text[at]
	separators window
	quotes     window
	err        error
}

// NewSplitter returns a splitter of a text that starts at the given line.
func NewSplitter(d Dialect, text string, line int) Splitter {
	return Splitter{Dialect: d, text: text, line: line, separators: window{mark: d.Separator}, quotes: window{mark: '"'}}
}

// Err returns what stopped [Splitter.Next] short of the end, if anything.
func (s *Splitter) Err() error { return s.err }

// Next appends the fields of the next row that has any text, and returns its
// line. That is 0 at the end, or after an error.
func (s *Splitter) Next(fields []string) (_ []string, line int) {
	for s.at < len(s.text) {
		if line = s.line; s.isComment(s.text[s.at]) {
			s.at = LineEnd(s.text, s.at)
			s.endLine()
			continue
		}
		longer := s.split(fields)
		if s.err != nil {
			break
		}
		if s.endLine(); Extent(longer[len(fields):]) > 0 || s.Exact && len(longer) > len(fields)+1 {
			return longer, line
		}
	}
	return fields, 0
}

// split appends the fields up to the end of the line.
func (s *Splitter) split(fields []string) []string {
	text, at, separator := s.text, s.at, s.Separator
	for {
		// Most fields have no quotes or padding, and end at the next stop.
		end, found := s.separators.peek(at)
		if !found {
			end = s.separators.slide(text, at)
		}
		if at < end && end < len(text) && text[at] > '"' && text[end-1] > ' ' {
			if stop := text[end]; stop == separator {
				fields, at = append(fields, text[at:end]), end+1
				continue
			} else if isLineEnd(stop) {
				s.at = end
				return append(fields, text[at:end])
			}
		}
		for at < len(text) && s.isPadding(text[at]) {
			at++
		}
		var field string
		switch {
		case at < len(text) && text[at] == '"':
			field, at = s.quoted(at)
		case separator == Spaces && (at == len(text) || isLineEnd(text[at])):
			s.at = at
			return fields
		default:
			field, at = s.bare(at)
		}
		if fields = append(fields, field); s.err != nil || at == len(text) || isLineEnd(text[at]) {
			s.at = at
			return fields
		}
		at++
	}
}

// bare reads a field without quotes, and returns where it ends.
func (s *Splitter) bare(from int) (field string, end int) {
	end = s.separators.next(s.text, from)
	for end < len(s.text) && !s.endsField(s.text[end]) {
		end = s.separators.next(s.text, end+1)
	}
	field = s.text[from:end]
	for field != "" && s.isPadding(field[len(field)-1]) {
		field = field[:len(field)-1]
	}
	return field, end
}

// quoted reads the field whose opening quote is text[open], and returns where it ends.
func (s *Splitter) quoted(open int) (field string, end int) {
	text := s.text
	closing := s.quotes.next(text, open+1)
	if closing+1 < len(text) && text[closing] == '"' && s.endsField(text[closing+1]) {
		return s.trimmed(text[open+1 : closing]), closing + 1 // it holds no quote and no line end
	}
	if closing = closingQuote(text, open); closing < 0 {
		s.err = &LineError{s.line, errOpenQuote}
		return "", 0
	}
	for end = closing + 1; end < len(text) && !s.endsField(text[end]); end++ {
		if !s.isPadding(text[end]) {
			s.err = &LineError{s.line, errAfterQuote}
			return "", 0
		}
	}
	field = text[open+1 : closing]
	s.line += CountLines(field)
	return s.trimmed(strings.ReplaceAll(field, `""`, `"`)), end
}

// endLine steps over a line end: LF, CR or CRLF.
func (s *Splitter) endLine() {
	if s.at+1 < len(s.text) && s.text[s.at] == '\r' && s.text[s.at+1] == '\n' {
		s.at++
	}
	s.at++
	s.line++
}

// WholeRows returns the length of the longest prefix of text that ends a row
// whatever follows it. It must agree with the splitter on where quotes open.
func (d *Dialect) WholeRows(text string) int {
	text = strings.TrimSuffix(text, "\r") // half of a CRLF, perhaps
	end := strings.LastIndexAny(text, "\r\n") + 1
	for at := d.pastQuotes(text[:end]); at < end; {
		open := strings.IndexByte(text[at:end], '"')
		if open < 0 {
			break
		}
		open += at
		if !d.opensField(text, open) {
			at = open + 1
			continue
		}
		closing := closingQuote(text, open)
		if closing < 0 || closing >= end {
			// The last line end is inside quotes: try again without this field.
			return d.WholeRows(text[:open+1])
		}
		at = closing + 1
	}
	return end
}

// pastQuotes returns a late place in the text that is surely outside quotes. A lone
// quote that cannot open a field closes one, or else is mere text.
func (d *Dialect) pastQuotes(text string) int {
	if strings.IndexByte(text, '"') < 0 {
		return len(text)
	}
	for at := len(text) - 2; at > 0; at-- {
		if before := text[at-1]; text[at] == '"' && text[at+1] != '"' && before > '"' && before != d.Separator {
			return at + 1
		}
	}
	return 0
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
	return b <= ' ' && !d.Exact && (b == ' ' || b == '\t' && d.Separator != '\t')
}

func (d *Dialect) endsField(b byte) bool {
	return b == d.Separator || isLineEnd(b) || b == '\t' && d.Separator == Spaces
}

func (d *Dialect) trimmed(field string) string {
	if d.Exact {
		return field
	}
	return strings.TrimSpace(field)
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// LineEnd returns the end of the line that holds text[at].
func LineEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

// closingQuote finds the quote that closes text[open], or returns -1.
func closingQuote(text string, open int) (closing int) {
	for at := open + 1; ; at = closing + 2 {
		n := strings.IndexByte(text[at:], '"')
		if n < 0 {
			return -1
		}
		if closing = at + n; closing+1 == len(text) || text[closing+1] != '"' {
			return closing
		}
	}
}

// CountLines counts line ends: LF, CR and CRLF.
func CountLines(text string) int {
	lines, returns := strings.Count(text, "\n"), strings.Count(text, "\r")
	if returns > 0 {
		lines += returns - strings.Count(text, "\r\n")
	}
	return lines
}

// A LineError is an error and the line or row that caused it.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }

// Extent counts fields up to the last that is not empty.
func Extent(fields []string) int {
	n := len(fields)
	for n > 0 && fields[n-1] == "" {
		n--
	}
	return n
}
