package result

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tenmix/tenmix/tensor"
)

func TestNoHeaderNamesTwoColumnsAlike(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sample("value", "value_", "scale", "community", "confidence", "u2", "-3")
	write(t, dir, r)
	checkHolds(t, dir, r)
	for name, want := range map[string]string{
		"core.csv":                   "value__,value_,scale,community,confidence,u2,-3,value",
		"memberships_value.csv":      "value,'=1+1,-3",
		"memberships_-3.csv":         "'-3_,'=1+1,-3",
		"scales_scale.csv":           "scale_,scale",
		"communities_community.csv":  "community_,community,confidence",
		"communities_confidence.csv": "confidence_,community,confidence",
		"loadings_u2.csv":            "u2_,u1,u2",
	} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if got, _, _ := strings.Cut(string(text), "\n"); got != want {
			t.Errorf("%s starts %s, want %s (%v)", name, got, want, err)
		}
	}
}

func written(t *table) string {
	var text strings.Builder
	_ = t.write(context.Background(), &text) // a Builder takes everything
	return text.String()
}

// A table comes back as it was, also after another program has saved it with CRLF.
func TestTablesComeBackAsWritten(t *testing.T) {
	labels := rapid.SliceOfNDistinct(rapid.StringOf(rapid.SampledFrom([]rune("a\",\r\n '=1é"))), 1, 4, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		want := &table{columns: []string{"x", "y"}}
		for k := range rapid.IntRange(1, 3).Draw(t, "order") {
			want.modes = append(want.modes, tensor.Mode{Name: fmt.Sprint("m", k), Labels: labels.Draw(t, "labels")})
		}
		want.values = rapid.SliceOfN(rapid.Float64Min(1e-310), 2*want.rows(), 2*want.rows()).Draw(t, "values")
		texts := []string{written(want)}
		rows, err := csv.NewReader(strings.NewReader(texts[0])).ReadAll()
		if err != nil || len(rows) != 1+want.rows() {
			t.Fatalf("encoding/csv finds %d rows: %v", len(rows), err)
		}
		if !strings.Contains(texts[0], "\r") && strings.Count(texts[0], "\n") == len(rows) {
			texts = append(texts, strings.ReplaceAll(texts[0], "\n", "\r\n")+"\r\n", strings.TrimSuffix(texts[0], "\n"))
		}
		for _, text := range texts {
			if got, err := parseTable(context.Background(), text, layout{modes: len(want.modes)}); err != nil || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
				t.Fatalf("%q came back as %#v: %v", text, got, err)
			}
		}
	})
}

func TestLongTablesKeepTheirOrderAndNameTheirFirstFault(t *testing.T) {
	want := &table{modes: tensor.Axes(300, 7, 11), columns: []string{"value"}}
	for i := range want.rows() {
		want.values = append(want.values, float64(i)+0.5)
	}
	text := written(want)
	if got, err := parseTable(context.Background(), text, layout{}); err != nil || want.pieces() < 3 || !slices.Equal(got.values, want.values) {
		t.Fatalf("%d pieces came back otherwise: %v", want.pieces(), err)
	}
	_, err := parseTable(context.Background(), strings.NewReplacer(",9000.5\n", ",x\n", ",20000.5\n", ",y\n").Replace(text), layout{})
	if want := `line 9002: "x" is not a number`; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

// Whatever parses has a number for each cell of its rows.
func FuzzParseTable(f *testing.F) {
	for _, text := range []string{"a,b,value\nx,y,1\nx,z,\n", "a,b\n\"x\n", "a,b,c\nx\ny,1,2\n", "a,b\n", "\r"} {
		f.Add(text, uint8(0))
		f.Add(text, uint8(2))
	}
	f.Fuzz(func(t *testing.T, text string, modes uint8) {
		if got, err := parseTable(context.Background(), text, layout{modes: int(modes)}); err == nil && len(got.values) != got.rows()*len(got.columns) {
			t.Errorf("%q gives %#v", text, got)
		}
	})
}
