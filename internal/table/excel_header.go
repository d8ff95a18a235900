package table

import (
	"slices"

	"github.com/tenmix/tenmix/internal/delimited"
)

// stackHeader makes one row of a header whose upper rows have merged cells over groups of
// columns, as pandas writes a MultiIndex: 2020 under sales becomes sales-2020.
func (s *Sheet) stackHeader() {
	top := slices.IndexFunc(s.head, func(row Row) bool { return row.Filled() > 1 || len(s.groupsIn(row)) > 0 })
	if top < 0 {
		return
	}
	left, bottom := s.width, top // the columns on the left of all groups, and the row under them
	for ; bottom+1 < len(s.head) && s.head[bottom+1].Line == s.head[bottom].Line+1; bottom++ {
		groups := s.groupsIn(s.head[bottom])
		if len(groups) == 0 {
			break
		}
		for _, group := range groups {
			left = min(left, group.first.column)
		}
	}
	if bottom == top {
		return
	}
	names, end := s.head[bottom].Fields, bottom+1
	for _, upper := range slices.Backward(s.head[top:bottom]) {
		s.prefix(names, upper, left)
	}
	// pandas puts the names of the index in a row of their own.
	if end < len(s.head) && s.head[end].Line == s.head[bottom].Line+1 && delimited.Extent(s.head[end].Fields) <= left {
		copy(names, s.head[end].Fields[:delimited.Extent(s.head[end].Fields)])
		end++
	}
	s.HeaderLine = s.head[end-1].Line
	s.head = slices.Replace(s.head, top, end, Row{Line: s.HeaderLine, Fields: names})
}

// groupsIn returns the cells of a row that are merged across columns. One in the first column is a title.
func (s *Sheet) groupsIn(row Row) (groups []span) {
	for _, m := range s.merged {
		if m.first.line > row.Line {
			break
		}
		if m.first.line == row.Line && 0 < m.first.column && m.first.column < m.last.column && row.Field(m.first.column) != "" {
			groups = append(groups, m)
		}
	}
	return groups
}

// prefix puts the fields of an upper row before the names under them, unless it has one group for all.
func (s *Sheet) prefix(names []string, upper Row, left int) {
	if (&Row{Fields: upper.Fields[left:]}).Filled() < 2 {
		return
	}
	for _, group := range s.groupsIn(upper) {
		for c := group.first.column; c <= min(group.last.column, s.width-1); c++ {
			upper.Fields[c] = upper.Fields[group.first.column]
		}
	}
	for c, field := range upper.Fields {
		switch {
		case names[c] == "":
			names[c] = field
		case field != "" && field != names[c]:
			names[c] = field + "-" + names[c]
		}
	}
}
