package tensorio_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/tenmix/tenmix/internal/message"
	"github.com/tenmix/tenmix/tensorio"
)

// csv returns one file, whose lines are parted by slashes between spaces.
func csv(text string) files { return files{"t.csv": lines(text)} }

func lines(text string) string { return strings.ReplaceAll(text, " / ", "\n") + "\n" }

func TestLayouts(t *testing.T) {
	const (
		plain = "a,b,v / x,p,1 / y,p,2.5"
		want  = "a[x y] b[p]: x,p=1 y,p=2.5"
		bare  = "column1[x y] column2[p]: x,p=1 y,p=2.5"
	)
	encoder, _ := zstd.NewWriter(nil)
	run(t, []example{
		{"plain", csv(plain), options{}, want},
		{"spaces", csv("a  b\tv /  x p 1 / y   p 2.5"), options{}, want},
		{"pipes", csv("a|b|v / x|p|1 / y|p|2.5"), options{}, want},
		{"another separator", csv("a:b:v / x:p:1 / y:p:2.5"), options{Separator: ':'}, want},
		{"zstd", files{"t.zst": string(encoder.EncodeAll([]byte(lines(plain)), nil))}, options{}, want},
		{"zip", files{"t.zip": zipped(files{"readme.html": "<p>", "t.csv": lines(plain)})}, options{}, want},
		{"titles", csv("Sales / Exported:,today, / a,b,v / x,p,1 / y,p,2.5"), options{}, want},
		{"a title over spaces", csv("All the sales of the year / a b v / x p 1 / y p 2.5"), options{}, want},
		{"skipped lines", csv("one,two,three / " + plain), options{Skip: 1}, want},
		{"a margin", csv(",a,b,v, / ,x,p,1, / ,y,p,2.5,"), options{}, want},
		{"row numbers read back", csv("Unnamed: 0,a,b,v / 0,x,p,1 / 1,y,p,2.5"), options{}, want},
		{"row numbers under #", csv("#,a,b,v / 1,x,p,1 / 2,y,p,2.5"), options{}, want},
		{"write.table", csv(`"a" "b" "v" / "1" "x" "p" 1 / "2" "y" "p" 2.5`), options{}, want},
		{"a header in a comment", csv("# made today / # a,b,v / x,p,1 / y,p,2.5"), options{}, want},
		{"no header", csv("x,p,1 / y,p,2.5"), options{}, bare},
		{"no header, by flag", csv("x,p / y,q"), options{Header: "no"}, "column1[x y] column2[p q]: x,p=1 y,q=1"},
		{"no header and a gap first", csv("x,p, / y,p,2.5"), options{}, "column1[x y] column2[p]: x,p=NaN y,p=2.5"},
		{"names with no header", csv("ann,bob / bob,cy"), options{}, "column1[ann bob] column2[bob cy]: ann,bob=1 bob,cy=1"},
		{"an unnamed series", csv("a,b,0" + strings.Repeat(" / x,p,1", 3)), options{Repeats: "sum"}, "a[x] b[p]: x,p=3"},
		{"names or a rare row", csv("a,b,7" + strings.Repeat(" / x,p,1", 3)), options{}, "error: t.csv:1: this row may be the names"},
		{"hashtags are labels", csv("#go,p,1 / #r,p,2.5"), options{}, "column1[#go #r] column2[p]: #go,p=1 #r,p=2.5"},
		{"accents stored two ways", csv("a,b / caf\u00e9,p / cafe\u0301,p"), options{}, "a[café] b[p]: café,p=2"},
		{"a short row", csv(plain + " / z,p"), options{}, "error: t.csv:4: this row has 2 fields"},
		{"unquoted decimal commas", csv("a,b,v / x,p,1,5 / x,q,2,5"), options{Modes: list("a b")}, "error: t.csv:2: this row has 4 fields"},
		{"a total row", csv(plain + " / Total,,3.5"), options{}, "error: t.csv:4: column \"b\": the label is empty; to leave out such rows, give --where 'b!='"},
		{"a total row left out", csv(plain + " / Total,,3.5"), options{Where: where("b", "!=", "")}, want},
		{"another encoding", csv("a,b / \xe9,p"), options{Encoding: "latin1"}, "a[é] b[p]: é,p=1"},
		{"bad bytes are not hidden", csv("a,b / \xe9,p"), options{Encoding: "utf-8"}, "error: --encoding"},
		{"empty", files{"t.csv": ""}, options{}, "error: t.csv: the file is empty"},
		{"one column", csv("a / x / y"), options{}, "error: a tensor needs 2 modes"},
		{"R", files{"t.RData": "x"}, options{}, "error: write.csv("},
		{"MATLAB", files{"t.mat": "x"}, options{}, "error: writematrix("},
	})
}

func TestColumns(t *testing.T) {
	const extra = "a,b,year,v / x,p,2020,1 / x,p,2021,2"
	numbered := "n,a,b,v"
	for n := range 20 {
		numbered += " / " + strconv.Itoa(n) + ",x,p,7"
	}
	run(t, []example{
		{"two columns are modes", csv("a,b / 1,2 / 1,2"), options{}, "a[1] b[2]: 1,2=2"},
		{"row numbers with a name", csv(numbered), options{}, `error: column "n" only numbers the rows`},
		{"words are counted", csv("a,b,c / x,p,u / x,p,u"), options{}, "a[x] b[p] c[u]: x,p,u=2"},
		{"a value that is not last", csv("v,a,b / 1,x,p"), options{}, `error: column "v" holds numbers`},
		{"a value that is given", csv("v,a,b / 3,x,p"), options{Values: list("V")}, "a[x] b[p]: x,p=3"},
		{"a last column like a time", csv("a,b,fiscal_year / x,p,2020"), options{}, "error: named like a mode"},
		{"a last column like an id", csv("a,b,userId / x,p,7"), options{}, "error: named like a mode"},
		{"paid is no id", csv("a,b,paid / x,p,7"), options{}, "a[x] b[p]: x,p=7"},
		{"a fraction far down", csv("a,b,v / " + strings.Repeat("1,p,1 / ", 2000) + "1.5,p,1"), options{}, "error: t.csv:2002: column \"a\": 1.5 has a fraction"},
		{"mostly words for values", csv("a,b,v / x,p,(D) / y,p,(D) / z,p,4"), options{}, `error: t.csv:2: column "v": "(D)" is not a number`},
		{"a wide table", csv("a,2019,2020,2021 / x,1,2,3 / y,4,5,6"), options{}, "error: one of several value columns"},
		{"a range of values", csv("a,2019,2020,2021 / x,1,,3"), options{Values: list("2019:2021")}, "a[x] variable[2019 2020 2021]: x,2019=1 x,2020=NaN x,2021=3"},
		{"variable first", csv("a,w,v / x,1,2"), options{Modes: list("variable a"), Values: list("w v")}, "variable[v w] a[x]: v,x=2 w,x=1"},
		{"two numbers left", csv(extra), options{Modes: list("a b")}, "error: give --value one or more of year, v"},
		{"a year left", csv("a,b,year / x,p,2020"), options{Modes: list("a b")}, "error: --value"},
		{"no number left", csv("a,b,c / x,p,u / x,p,w"), options{Modes: list("b a")}, "b[p] a[x]: p,x=2"},
		{"a left-out column adds up", csv(extra), options{Modes: list("1 2"), Values: list("4")}, "a[x] b[p]: x,p=3"},
		{"count", csv(extra), options{Modes: list("a b"), Values: list("count")}, "a[x] b[p]: x,p=2"},
		{"a pinned column is no mode", csv(extra), options{Where: where("year", "=", "2021")}, "a[x] b[p]: x,p=2"},
		{"a column used twice", csv(extra), options{Modes: list("a A")}, `error: column "a" is used twice`},
		{"two columns of one name", csv("a,a,v / x,p,1"), options{}, "error: two modes have the same name"},
		{"joined labels that collide", csv("a,b,c / x-y,z,p / x,y-z,p"), options{Modes: list("a+b c")}, "error: the same label, x-y-z"},
		{"too many modes", csv(strings.Repeat("a,", 40) + "b / " + strings.Repeat("x,", 40) + "y"), options{}, "error: 41 modes exceed the limit of 32"},
	})
}

func TestValues(t *testing.T) {
	values := func(separator string, fields ...string) files {
		rows := []string{strings.Join(list("a b v"), separator)}
		for i, field := range fields {
			rows = append(rows, strings.Join([]string{"xyz"[i : i+1], "p", `"` + field + `"`}, separator))
		}
		return csv(strings.Join(rows, " / "))
	}
	const modes = "a[x y] b[p]: "
	run(t, []example{
		{"thousands", values(",", "3,800", "950"), options{}, modes + "x,p=3800 y,p=950"},
		{"decimal commas", values(";", "1.234", "2,5"), options{}, modes + "x,p=1234 y,p=2.5"},
		{"a doubtful comma", values(",", "1,234", "2,345"), options{}, "error: --decimal"},
		{"a doubtful point", values(";", "1.234", "950"), options{}, "error: --decimal"},
		{"a settled point", values(";", "1.234", "950"), options{Decimal: ","}, modes + "x,p=1234 y,p=950"},
		{"both marks", values(",", "1.5", "2,5"), options{}, `error: t.csv:3: column "v": "2,5" is not written like`},
		{"money", values(",", "$1,200.50", "($3)"), options{}, modes + "x,p=1200.5 y,p=-3"},
		{"gaps", values(",", "nan", "#N/A"), options{}, modes + "x,p=NaN y,p=NaN"},
		{"own gaps", values(",", "-99.0", "..", "1"), options{NA: list("-99 ..")}, "a[x y z] b[p]: x,p=NaN y,p=NaN z,p=1"},
		{"an overflow", csv("a,b,v / x,p,1e308 / x,p,1e308"), options{Repeats: "sum"}, "error: add up to more than"},
	})
}

func TestRepeatsAndAbsentRows(t *testing.T) {
	repeats, gap := csv("a,b,v / x,p,4 / x,p,1 / x,p,NA"), csv("a,b,v / x,p,1 / y,q,2")
	sparse := "a,b,v"
	for _, i := range "abcdefghijklmnopqrstu" {
		sparse += " / " + string(i) + "1," + string(i) + "2,3"
	}
	run(t, []example{
		{"repeats", repeats, options{}, `error: several rows for a "x", b "p"`},
		{"sum", repeats, options{Repeats: "sum"}, "a[x] b[p]: x,p=5"},
		{"mean", repeats, options{Repeats: "mean"}, "a[x] b[p]: x,p=2.5"},
		{"last", repeats, options{Repeats: "last"}, "a[x] b[p]: x,p=1"},
		{"max", repeats, options{Repeats: "max"}, "a[x] b[p]: x,p=4"},
		{"a gap", gap, options{}, "error: 2 of the 4 combinations of a, b have no row"},
		{"zero", gap, options{Absent: "zero"}, "a[x y] b[p q]: x,p=1 y,q=2"},
		{"missing", gap, options{Absent: "missing"}, "a[x y] b[p q]: x,p=1 x,q=NaN y,p=NaN y,q=2"},
		{"shared labels are a network", csv("a,b,v / x,y,1.5 / y,x,2 / y,x,3"), options{}, "a[x y] b[x y]: x,y=1.5 y,x=5"},
		{"shared numbers are not", csv("a,b,v / 1,2,1.5 / 2,1,2"), options{}, "error: --absent"},
		{"sparse, with a fraction", csv(sparse + ".5"), options{}, "error: --absent"},
		{"a mistyped label", csv("a,b,v / x,p,1 / x,q,1 / x,r,1 / y,p,1 / y,q,1 / y,r,1 / X,r,1"), options{}, `error: is a "X" mistyped? it has 1 of 3`},
	})
	if x, err := tensorio.ReadFile(csv(sparse).save(t)[0], options{}); err != nil || !strings.HasSuffix(spell(x), "t1,t2=3 u1,u2=3") {
		t.Errorf("sparse counts: %v", err)
	}
}

func TestWhereBinAndMin(t *testing.T) {
	days := csv("a,day,v / x,2020-12-31,1 / x,2021-01-03 10:30,2 / x,2021-04-01T23:00:00-05:00,4")
	bin := func(mode, width string) []tensorio.Bin { return []tensorio.Bin{{Mode: mode, Width: width}} }
	slashes := csv("a,day,v / x,01/02/2021,1 / x,01/03/2021,2")
	chain := csv("a,b / x,p / x,q / y,p / y,q / z,q / z,r")
	run(t, []example{
		{"a list", chain, options{Where: where("a", "=", "y", "z")}, "a[y z] b[p q r]: y,p=1 y,q=1 z,q=1 z,r=1"},
		{"2020.0 is 2020", csv("a,b,c / x,p,2020.0 / y,p,02020"), options{Where: where("c", "=", "2020")}, "a[x] b[p]: x,p=1"},
		{"above", csv("a,b,v / x,p,10 / y,p,9 / z,p,NA"), options{Where: where("v", ">", "9")}, "a[x] b[p]: x,p=10"},
		{"up to a date", days, options{Where: where("day", "<=", "2020-12-31")}, "a[x] day[2020-12-31]: x,2020-12-31=1"},
		{"a word is not below", chain, options{Where: where("a", "<", "3")}, `error: t.csv:2: column "a": --where 'a<3' cannot compare "x"`},
		{"nothing passes", chain, options{Where: where("a", "!=", "x", "y", "z")}, "error: no row passes"},
		{"week", days, options{Bins: bin("day", "week")}, "a[x] day[2020-W53 2021-W13]: x,2020-W53=3 x,2021-W13=4"},
		{"quarter", days, options{Bins: bin("2", "quarter")}, "a[x] day[2020-Q4 2021-Q1 2021-Q2]: x,2020-Q4=1 x,2021-Q1=2 x,2021-Q2=4"},
		{"day or month first", slashes, options{Bins: bin("day", "month")}, "error: --date-format"},
		{"month first", slashes, options{Bins: bin("day", "month"), DateFormat: "%m/%d/%Y"}, "a[x] day[2021-01]: x,2021-01=3"},
		{"a width", csv("a,t / x,-0.05 / x,0.3 / x,0.39"), options{Bins: bin("t", "0.1")}, "a[x] t[-0.1 0.3]: x,-0.1=1 x,0.3=2"},
		{"a bad width", days, options{Bins: bin("day", "0")}, "error: not a positive number"},
		{"min cascades", chain, options{Min: []tensorio.Minimum{{"a", 2}, {"b", 2}}}, "a[x y] b[p q]: x,p=1 x,q=1 y,p=1 y,q=1"},
		{"min leaves nothing", chain, options{Min: []tensorio.Minimum{{"a", 3}}}, "error: --min a=3 leaves no label"},
	})
}

func TestSeveralFiles(t *testing.T) {
	one, two := lines("a,b,v / x,p,1"), lines("B,A,V / p,x,2")
	run(t, []example{
		{"slices", files{"s10.csv": one, "s9.csv.gz": gzipped(two)}, options{}, "a[x] b[p] file[s9 s10]: x,p,s9=2 x,p,s10=1"},
		{"folders", files{"u/t.csv": one, "w/t.csv": two}, options{Modes: list("file a b")}, "file[u w] a[x] b[p]: u,x,p=1 w,x,p=2"},
		{"folders and names", files{"u/1.csv": one, "u/2.csv": one, "w/1.csv": two}, options{}, "a[x] b[p] file[u/1 u/2 w/1]: x,p,u/1=1 x,p,u/2=1 x,p,w/1=2"},
		{"parts, by flag", files{"1.csv": one, "2.csv": two}, options{Modes: list("a b"), Repeats: "last"}, "a[x] b[p]: x,p=2"},
		{"parts, by their labels", files{"1.csv": one, "2.csv": lines("a,b,v / x,q,2")}, options{}, "a[x] b[p q]: x,p=1 x,q=2"},
		{"an empty slice", files{"1.csv": one, "2.csv": "a,b,v\n"}, options{Absent: "zero"}, "a[x] b[p] file[1 2]: x,p,1=1"},
		{"a condition on files", files{"1.csv": one, "2.csv": two}, options{Where: where("file", ">", "1")}, "a[x] b[p] file[2]: x,p,2=2"},
		{"other modes", files{"1.csv": one, "2.csv": lines("a,c,v / x,p,1")}, options{}, "error: its modes are a, c, not a, b"},
		{"another value", files{"1.csv": one, "2.csv": lines("a,b,w / x,p,1")}, options{}, `error: its value is "w", not "v"`},
		{"a bad row", files{"1.csv": one, "2.csv": two + "p,y,?\n"}, options{}, "error: 2.csv:3:"},
	})
	path := files{"t.csv": one}.save(t)[0]
	if _, _, err := tensorio.Read(t.Context(), []string{path, path}, options{}); err == nil || !strings.Contains(err.Error(), "given twice") {
		t.Errorf("one file twice: %v", err)
	}
}

func TestMatrices(t *testing.T) {
	matrix, square := options{Matrix: true}, options{Matrix: true, Nodes: list("row column"), Diagonal: "zero"}
	const (
		named    = "*row[a b c] *column[a b c]: a,b=0.3 a,c=0.2 b,a=0.3 b,c=0.1 c,a=0.2 c,b=0.1"
		numbered = "*row[1 2 3] *column[1 2 3]: 1,2=0.1 1,3=0.2 2,1=0.1 2,3=0.3 3,1=0.2 3,2=0.3"
	)
	run(t, []example{
		{"write.csv", csv(`"","c","b","a" / "c",Inf,0.1,0.2 / "b",0.1,Inf,0.3 / "a",0.2,0.3,Inf`), square, named},
		{"write.table", csv(`"c" "b" "a" / "c" 1 0.1 0.2 / "b" 0.1 1 0.3 / "a" 0.2 0.3 1`), square, named},
		{"mangled column names", csv(",X.c,X.b,X.a / c,1,0.1,0.2 / b,0.1,1,0.3 / a,0.2,0.3,1"), square, named},
		{"columns in another order", csv("roi,a,b,c / c,0.2,0.1,1 / b,0.3,1,0.1 / a,1,0.3,0.2"), square, named},
		{"column names only", csv("c,b,a / inf,0.1,0.2 / 0.1,inf,0.3 / 0.2,0.3,inf"), square, named},
		{"row names only", csv("c,1,0.1,0.2 / b,0.1,1,0.3 / a,0.2,0.3,1"), square, named},
		{"an index and names", csv(",c,b,a / 0,1,0.1,0.2 / 1,0.1,1,0.3 / 2,0.2,0.3,1"), square, named},
		{"R's placeholders", csv(`"","V1","V2","V3" / "1",1,0.1,0.2 / "2",0.1,1,0.3 / "3",0.2,0.3,1`), square, numbered},
		{"pandas's placeholders", csv("0,1,2 / 1,0.1,0.2 / 0.1,1,0.3 / 0.2,0.3,1"), square, numbered},
		{"an index alone", csv("1,1,0.1,0.2 / 2,0.1,1,0.3 / 3,0.2,0.3,1.5"), square, numbered},
		{"savetxt", csv("1 1e-1 2e-1 / 1e-1 1 3e-1 / 2e-1 3e-1 1"), square, numbered},
		{"gaps on the diagonal", csv(",0.1,0.2 / 0.1,,0.3 / 0.2,0.3,"), square, numbered},
		{"whole numbers and gaps", csv(",1,2 / 1,,3 / 2,3,"), square, strings.ReplaceAll(numbered, "0.", "")},
		{"one triangle", csv("1,, / 0.1,1, / 0.2,0.3,1"), options{Matrix: true, Direction: "undirected", Diagonal: "zero"}, numbered},
		{"data that count", csv("1,2 / 3,4"), matrix, "row[1 2] column[1 2]: 1,1=1 1,2=2 2,1=3 2,2=4"},
		{"a column that counts", csv("a,b / 1,3 / 2,4"), matrix, "row[1 2] column[a b]: 1,a=1 1,b=3 2,a=2 2,b=4"},
		{"names or data", csv("1,2,3 / 4,5,6"), matrix, "error: t.csv:1: this row may be the names"},
		{"ids for names", csv("id,7,9 / 7,1,2 / 9,3,4"), matrix, "row[7 9] column[7 9]: 7,7=1 7,9=2 9,7=3 9,9=4"},
		{"square by chance", csv(",p,q / y,1,2 / x,3,4"), matrix, "row[x y] column[p q]: x,p=3 x,q=4 y,p=1 y,q=2"},
		{"an infinite diagonal", csv("Inf,1 / 1,Inf"), matrix, "error: --diagonal"},
		{"infinite elsewhere", csv("Inf,Inf / 1,Inf"), square, `error: row "1", column "2": the value is infinite`},
		{"a name twice", csv(",p,q / x,1,2 / x,3,4"), matrix, "error: the same name"},
		{"not square", csv(",p,q / x,1,2"), square, "error: cannot be the same things"},
		{"a subject lacks a region", files{"1.csv": lines(",a,b / a,1,2 / b,2,1"), "2.csv": lines(",a,c / a,1,2 / c,2,1")}, square, "error: --absent"},
		{"names are no order", csv("1,2 / 3,4"), options{Matrix: true, Modes: list("column row")}, "error: cannot put them in another order"},
	})
}

func TestWarnings(t *testing.T) {
	about := check(t, csv("a,b / Tea,p / tea,p / Total,p / z,p"), options{Where: where("a", "!=", "z", "zz")},
		"a[Tea Total tea] b[p]: Tea,p=1 Total,p=1 tea,p=1")
	want := []string{
		`--where 'a!=z,zz': no row has "zz"`,
		`in a, if "Total" is a total of the others, leave it out with --where 'a!=Total'`,
		`in a, "Tea" and "tea" differ only in letter case, and are kept apart`,
	}
	if !slices.Equal(about.Diagnostics.Spell(message.AsFlag).Warnings(), want) {
		t.Errorf("warnings %q, want %q", about.Diagnostics.Spell(message.AsFlag).Warnings(), want)
	}
}

func TestAdviceNumbersAColumnWhoseNameHoldsAnOperator(t *testing.T) {
	check(t, csv("a,age>65,v / x,yes,1 / y,,2"), options{}, "error: give --where '2!='")
}
