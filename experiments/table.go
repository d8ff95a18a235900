package main

import (
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A table is shown as Markdown.
type table struct {
	name string // unique among all experiments
	head []string
	rows [][]string
}

func newTable(name string, head ...string) *table { return &table{name: name, head: head} }

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	rule := strings.Repeat("|---", len(t.head)) + "|\n"
	return line(t.head) + rule + strings.Join(each(t.rows, line), "")
}

// show prints tables and keeps them. A page of the output folder claims a table
// with the line <!-- table NAME -->, and gets it there; any other goes to NAME.md.
func (l *lab) show(tables ...*table) error {
	for _, t := range tables {
		if _, err := fmt.Fprintf(l.screen, "\n%s\n\n%s\n", t.name, t); err != nil {
			return err
		}
		if err := l.keep(t); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) keep(t *table) error {
	folder := os.DirFS(l.out)
	pages, err := fs.Glob(folder, "*.md")
	if err != nil {
		return err
	}
	for _, name := range pages {
		page, err := fs.ReadFile(folder, name)
		if err != nil {
			return err
		}
		if redrawn, claimed := t.within(string(page)); claimed {
			return l.save(name, []byte(redrawn))
		}
	}
	return l.save(t.name+".md", []byte(t.String()))
}

// within returns the page with t in place of the rows that follow its mark.
func (t *table) within(page string) (redrawn string, claimed bool) {
	mark := "<!-- table " + t.name + " -->\n"
	before, after, claimed := strings.Cut(page, mark)
	for strings.HasPrefix(after, "|") {
		_, after, _ = strings.Cut(after, "\n")
	}
	return before + mark + t.String() + after, claimed
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func joined(numbers []int) string { return strings.Join(each(numbers, strconv.Itoa), ", ") }
