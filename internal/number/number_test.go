package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

var spellings = []struct {
	text                string
	plain, point, comma string // "" if refused
}{
	{"12", "12", "12", "12"},
	{"-0.25", "-0.25", "-0.25", ""},
	{"+1e3", "1000", "1000", "1000"},
	{".5", "0.5", "0.5", ""},
	{"12,5", "", "", "12.5"},
	{"1,5e-3", "", "", "0.0015"},
	{"1,234", "", "1234", "1.234"},
	{"1.234", "1.234", "1.234", "1234"},
	{"0,234", "", "", "0.234"},
	{"-1,234,567.5", "", "-1.2345675e+06", ""},
	{"1.234,5", "", "", "1234.5"},
	{"1\u00a0234,5", "", "", "1234.5"},
	{"1'234.5", "1234.5", "1234.5", ""},
	{"12,34,5", "", "", ""},
	{"1234,567.5", "", "", ""},
	{"$1,200.50", "", "1200.5", ""},
	{"-$3", "-3", "-3", "-3"},
	{"3,50 €", "", "", "3.5"},
	{"(1,200.5)", "", "-1200.5", ""},
	{"(-2)", "", "", ""},
	{"\u22127", "-7", "-7", "-7"},
	{"12.5%", "0.125", "0.125", ""},
	{"TRUE", "1", "1", "1"},
	{"-Inf", "-Inf", "-Inf", "-Inf"},
	{"1e999", "+Inf", "+Inf", "+Inf"},
	{"NaN", "", "", ""},
	{"--1", "", "", ""},
	{"-", "", "", ""},
	{".", "", "", ""},
	{"-.", "", "", ""},
	{"1.2.3", "", "", ""},
	{"1./2", "", "", ""},
	{"1:2", "", "", ""},
	{"-1234.567", "-1234.567", "-1234.567", ""},
	{"2021-01", "", "", ""},
	{"2021_01", "", "", ""},
	{"twelve", "", "", ""},
}

func TestParse(t *testing.T) {
	for _, c := range spellings {
		for style, want := range map[Style]string{Plain: c.plain, Point: c.point, Comma: c.comma} {
			got := ""
			if v, ok := style.Parse(c.text); ok {
				got = strconv.FormatFloat(v, 'g', -1, 64)
			}
			if got != want {
				t.Errorf("%q in style %d is %q, want %q", c.text, style, got, want)
			}
		}
	}
}

func TestGuess(t *testing.T) {
	for _, c := range []struct {
		sample     string
		semicolons bool
		style      Style
		doubt      string
	}{
		{"1 2 3", false, Plain, ""},
		{"1 2 3", true, Either, ""},
		{"1.234 2.345", false, Plain, ""},
		{"1.234 950", true, Either, "1.234"},
		{"1.234 12.5", true, Point, ""},
		{"1.234 12,5", true, Comma, ""},
		{"1,234 2,345", false, Either, "2,345"},
		{"1,234 950", false, Either, "1,234"},
		{"3,800 950", false, Point, ""},
		{"1,234 1,234,567", false, Point, ""},
	} {
		if style, doubt := Guess(strings.Fields(c.sample), c.semicolons); style != c.style || doubt != c.doubt {
			t.Errorf("Guess(%q, %v) = %d, %q; want %d, %q", c.sample, c.semicolons, style, doubt, c.style, c.doubt)
		}
	}
}

func TestDecimalsAreRoundedAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := []string{"9007199254740993", "9007199254740993.001", "4503599627370496.5", "4503599627370497.5", "9999999999999999999", "99999999999999999999", "-0.0", "1e-27"}
	for range 50_000 {
		v := random.NormFloat64() * math.Pow10(random.IntN(32)-16)
		texts = append(texts, strconv.FormatFloat(v, "feg"[random.IntN(3)], random.IntN(22)-1, 64))
	}
	for _, text := range texts {
		want, _ := strconv.ParseFloat(text, 64)
		if got, ok := Plain.Parse(text); !ok || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s is %v, %v; want %v", text, got, ok, want)
		}
	}
}

// FuzzParse checks that a decimal number has the value that strconv gives it,
// to the bit, with either mark, and that nothing parses as NaN.
func FuzzParse(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for style := range Either + 1 {
			if v, ok := style.Parse(text); ok && math.IsNaN(v) {
				t.Fatalf("%q is NaN in style %d", text, style)
			}
		}
		want, err := strconv.ParseFloat(text, 64)
		if err != nil || strings.Trim(text, "0123456789.eE+-") != "" {
			return
		}
		for style, text := range map[Style]string{Plain: text, Point: text, Comma: strings.Replace(text, ".", ",", 1)} {
			if got, ok := style.Parse(text); !ok || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q in style %d is %v, %v; want %v", text, style, got, ok, want)
			}
		}
	})
}
