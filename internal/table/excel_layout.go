package table

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tenmix/tenmix/internal/markup"
)

// A layout is what excelize does not tell of a sheet as it streams the rows: which numbers
// have the format of a date, and which cells are merged. Both are in the order of the rows.
type layout struct {
	dates  []place
	merged []span
}

// A place has its line from 1 and its column from 0.
type place struct{ line, column int }

// A span runs from the top left cell to the bottom right one.
type span struct{ first, last place }

func parsePlace(name string) (place, error) {
	column, line, err := excelize.CellNameToCoordinates(name)
	return place{line, column - 1}, err
}

// readLayout reads a sheet's XML, given which styles are those of dates.
func readLayout(ctx context.Context, sheet []byte, isDate []bool) (l layout, err error) {
	r := markup.NewReader(ctx, sheet)
	for range r.Children() {
		for name := range r.Children() {
			switch {
			case name == "sheetData" && slices.Contains(isDate, true):
				l.findDates(r, isDate)
			case name == "mergeCells":
				l.findMerged(r)
			}
		}
	}
	slices.SortStableFunc(l.dates, func(a, b place) int { return cmp.Compare(a.line, b.line) })
	slices.SortStableFunc(l.merged, func(a, b span) int { return cmp.Compare(a.first.line, b.first.line) })
	if r.Err() != nil && ctx.Err() == nil { // its line is not one of the sheet's rows
		return l, errors.New("the sheet is damaged: " + errors.Unwrap(r.Err()).Error())
	}
	return l, ctx.Err()
}

// findDates allows for rows and cells that do not say where they are, and so follow the last.
func (l *layout) findDates(r *markup.Reader, isDate []bool) {
	line := 0
	for range r.Children() {
		number, _ := strconv.Atoi(r.Attribute("r"))
		line = cmp.Or(number, line+1)
		named, after := "", 0 // the last cell to say where it is, and how many have come since
		for range r.Children() {
			if after++; r.Attribute("r") != "" {
				named, after = r.Attribute("r"), 0
			}
			style, _ := strconv.Atoi(cmp.Or(r.Attribute("s"), "0"))
			if kind := cmp.Or(r.Attribute("t"), "n"); uint(style) >= uint(len(isDate)) || !isDate[style] || kind != "n" && kind != "d" {
				continue
			}
			if named == "" {
				l.dates = append(l.dates, place{line, after - 1})
			} else if at, err := parsePlace(named); err == nil { // or else excelize refuses the row
				l.dates = append(l.dates, place{line, at.column + after})
			}
		}
	}
}

func (l *layout) findMerged(r *markup.Reader) {
	for range r.Children() {
		from, to, _ := strings.Cut(r.Attribute("ref"), ":")
		first, errFirst := parsePlace(from)
		last, errLast := parsePlace(to)
		if errFirst == nil && errLast == nil && first.line <= last.line && first.column <= last.column {
			l.merged = append(l.merged, span{first, last})
		}
	}
}

// dateStyles tells for each style whether its number format is that of a date or a time of day.
func (b *Workbook) dateStyles() (isDate []bool) {
	styles := b.file.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	custom := make(map[int]bool)
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = isDateFormat(format.FormatCode)
		}
	}
	for _, style := range styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))
		date, defined := custom[id]
		isDate = append(isDate, date || !defined && isBuiltInDate(id))
	}
	return isDate
}

// isBuiltInDate knows the formats of ECMA-376, part 1, 18.8.30, with those of East Asia and Thailand.
// 46 and 79 are durations, which stay numbers of days.
func isBuiltInDate(id int) bool {
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || id == 45 || id == 47 || 50 <= id && id <= 58 || 71 <= id && id <= 81 && id != 79
}

var (
	formatLiteral = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	formatElapsed = regexp.MustCompile(`(?i)\[(h+|m+|s+)\]`)
	formatOption  = regexp.MustCompile(`\[[^\]]*\]`) // a colour, a condition, a currency or a locale
)

// isDateFormat goes by the format of positive numbers, as openpyxl does.
func isDateFormat(code string) bool {
	code, _, _ = strings.Cut(formatLiteral.ReplaceAllString(code, ""), ";")
	if formatElapsed.MatchString(code) {
		return false
	}
	code = strings.ToLower(formatOption.ReplaceAllString(code, ""))
	return strings.ContainsAny(code, "ymdhs") && !strings.ContainsAny(code, "#?") && !strings.HasPrefix(code, "0") && !strings.Contains(code, "standard")
}

// part returns a file of the workbook, or nil.
func (b *Workbook) part(name string) []byte {
	stored, _ := b.file.Pkg.Load(name)
	text, _ := stored.([]byte)
	return text
}

// related returns the name of the first part that another one refers to with a relationship that passes a test.
func (b *Workbook) related(ctx context.Context, from string, test func(*markup.Reader) bool) string {
	folder, name := path.Split(from)
	r := markup.NewReader(ctx, slices.Clone(b.part(folder+"_rels/"+name+".rels")))
	for range r.Children() {
		for range r.Children() {
			target := strings.ReplaceAll(r.Attribute("Target"), `\`, "/")
			if !test(r) {
				continue
			} else if rooted, ok := strings.CutPrefix(target, "/"); ok {
				return rooted
			}
			return path.Join(folder, target)
		}
	}
	return ""
}

// sheetXML returns nil if there is no such sheet.
func (b *Workbook) sheetXML(ctx context.Context, name string) []byte {
	book := b.related(ctx, "", func(r *markup.Reader) bool { return strings.HasSuffix(r.Attribute("Type"), "/officeDocument") })
	for _, sheet := range b.file.WorkBook.Sheets.Sheet {
		if sheet.Name == name {
			return b.part(b.related(ctx, book, func(r *markup.Reader) bool { return r.Attribute("Id") == sheet.ID }))
		}
	}
	return nil
}
