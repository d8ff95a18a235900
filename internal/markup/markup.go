// Package markup walks the elements of an XML text that is in memory. It rests on a lexer
// that copies nothing, as encoding/xml is too slow for files of millions of elements.
package markup

import (
	"context"
	"errors"
	"fmt"
	"html"
	"iter"
	"regexp"
	"strings"
	"unsafe"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"

	"github.com/tenmix/tenmix/internal/delimited"
)

// MaxDepth is how deeply elements may nest.
const MaxDepth = 200

// A Reader stands at one element at a time. Names come without their prefixes, and
// all text that it returns shares the memory of the document. It stops at the first error.
type Reader struct {
	input      *parse.Input
	lexer      *xml.Lexer
	text       string
	interrupt  func() error
	open       []string
	attributes []attribute
	void       bool // the last element to start has no end tag
	elements   int
	err        error
}

type attribute struct{ name, value string }

// NewReader takes a text over. One byte of spare capacity saves a copy.
func NewReader(ctx context.Context, text []byte) *Reader {
	input := parse.NewInputBytes(text)
	return &Reader{input: input, lexer: xml.NewLexer(input), text: asString(text), interrupt: ctx.Err}
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Err returns the first error, with its line.
func (r *Reader) Err() error { return r.err }

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return min(r.input.Offset(), len(r.text)) }

// Fail ends the walk with an error at the present line.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = &delimited.LineError{Line: 1 + delimited.CountLines(r.text[:r.Offset()]), Err: err}
	}
}

// Children yields the name of each element in the present one, or at first in the
// document. What the caller does not read of a child is passed over.
func (r *Reader) Children() iter.Seq[string] {
	return func(yield func(string) bool) {
		for depth := len(r.open); r.nextChild(depth); {
			if !yield(local(r.open[depth])) {
				return
			}
		}
	}
}

func (r *Reader) nextChild(depth int) bool {
	for len(r.open) >= depth {
		r.skipSpace()
		switch token, _ := r.next(); {
		case token == xml.ErrorToken:
			return false
		case token == xml.StartTagToken && len(r.open) == depth+1:
			return true
		}
	}
	return false
}

// skipSpace spares the lexer a token for each indentation.
func (r *Reader) skipSpace() {
	from := r.Offset()
	to := from
	for to < len(r.text) && (r.text[to] == ' ' || r.text[to] == '\n' || r.text[to] == '\t' || r.text[to] == '\r') {
		to++
	}
	r.input.Move(to - from)
	r.input.Skip()
}

// Attribute returns an attribute of the last element to start, or "".
func (r *Reader) Attribute(name string) string {
	for _, a := range r.attributes {
		if a.name == name {
			return Unescape(a.value)
		}
	}
	return ""
}

// Text reads the present element to its end, and returns all the text in it, without the space around.
func (r *Reader) Text() string {
	var (
		first  string
		joined []byte // if there is more
	)
	for depth := len(r.open); len(r.open) >= depth && r.err == nil; {
		token, text := r.next()
		switch {
		case token == xml.TextToken:
			text = Unescape(text)
		case token != xml.CDATAToken:
			continue
		}
		switch {
		case first == "":
			first = text
		case joined == nil:
			joined = append([]byte(first), text...)
		default:
			joined = append(joined, text...)
		}
	}
	if joined != nil {
		first = asString(joined)
	}
	return strings.TrimSpace(first)
}

// next reads a whole start tag, an end tag, or some text.
func (r *Reader) next() (xml.TokenType, string) {
	if r.err != nil {
		return xml.ErrorToken, ""
	}
	if r.void {
		r.void, r.open = false, r.open[:len(r.open)-1]
		return xml.EndTagToken, ""
	}
	token, whole := r.lexer.Next()
	text := asString(r.lexer.Text())
	switch last := len(r.open) - 1; {
	case token == xml.StartTagToken:
		r.start(text)
	case token == xml.ErrorToken && r.Offset() < len(r.text):
		r.Fail(errors.New("the text holds a zero byte; is it damaged, or in another encoding?"))
	case token == xml.ErrorToken && last >= 0, token == xml.EndTagToken && whole[len(whole)-1] != '>':
		r.Fail(errCutShort)
	case token != xml.EndTagToken:
	case last < 0 || r.open[last] != text:
		r.Fail(fmt.Errorf("</%.40s> does not close the element that is open", text))
	default:
		r.open = r.open[:last]
	}
	if r.err != nil {
		return xml.ErrorToken, ""
	}
	return token, text
}

var errCutShort = errors.New("the file is cut short")

func (r *Reader) start(name string) {
	const checkEvery = 1 << 14
	if r.elements++; r.elements%checkEvery == 0 {
		r.err = r.interrupt()
	}
	if r.open, r.attributes = append(r.open, name), r.attributes[:0]; len(r.open) > MaxDepth {
		r.Fail(fmt.Errorf("elements nest more than %d deep", MaxDepth))
	}
	for {
		switch token, _ := r.lexer.Next(); {
		case token == xml.ErrorToken || token == xml.AttributeToken && r.Offset() == len(r.text):
			r.Fail(errCutShort)
			return
		case token != xml.AttributeToken:
			r.void = token != xml.StartTagCloseToken
			return
		}
		value := asString(r.lexer.AttrVal())
		if len(value) < 2 || value[0] != '"' && value[0] != '\'' {
			r.Fail(fmt.Errorf("an attribute of <%.40s> has no value in quotes", name))
			return
		}
		r.attributes = append(r.attributes, attribute{local(asString(r.lexer.Text())), value[1 : len(value)-1]})
	}
}

func local(name string) string {
	for i := range len(name) {
		if name[i] == ':' {
			return name[i+1:]
		}
	}
	return name
}

var entity = regexp.MustCompile(`&#?\w+;`)

// Unescape replaces entities such as &amp;, &#197; and &Aring;. Any other ampersand stays.
func Unescape(text string) string {
	if strings.IndexByte(text, '&') < 0 {
		return text
	}
	return entity.ReplaceAllStringFunc(text, html.UnescapeString)
}
