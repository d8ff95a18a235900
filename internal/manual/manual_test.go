package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPages(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(filepath.Join(clone, "docs", "*.md"))
	if len(pages) == 0 {
		t.Fatal("there are no pages", err)
	}
	for _, path := range append(pages, filepath.Join(clone, "README.md")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			page, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkLinks(t, path, string(page))
			d := newDesk(t)
			if filepath.Base(path) == "tutorial.md" {
				d.addAuthorsFlights(t)
			}
			for _, b := range blocksOf(string(page)) {
				if !t.Run(fmt.Sprint("line ", b.line), func(t *testing.T) { d.check(t, b) }) {
					break
				}
			}
		})
	}
}

// addAuthorsFlights packs the real flights as their authors' README describes US_airport_data.RData.
func (d desk) addAuthorsFlights(t *testing.T) {
	data := filepath.Join(clone, "..", "shared", "data", "us-flights")
	if _, err := os.Stat(data); err != nil {
		t.Skip("the shared data are absent")
	}
	d.run(t, "r", fmt.Sprintf(`library(Matrix)
		flights <- read.csv(file.path(%q, "flights.csv.gz"), colClasses = c(rep("character", 3), "numeric"))
		airports <- read.csv(file.path(%[1]q, "airports.csv"))
		airport_names <- airports$code
		airport_coordinates <- cbind(airports$lat, airports$lon)
		Adj_list <- unname(lapply(split(flights, flights$month), function(f) sparseMatrix(
			match(f$origin, airport_names), match(f$dest, airport_names), x = f$flights, dims = rep(nrow(airports), 2))))
		save(Adj_list, airport_names, airport_coordinates, file = "US_airport_data.RData", compress = FALSE)
		unlink(c("flights.csv", "airports.csv"))`, data))
}

func TestHelpHasExamplesThatRun(t *testing.T) {
	t.Parallel()
	checkHelp(t, "tenmix")
}

// checkHelp runs the examples of a command and of those under it.
func checkHelp(t *testing.T, command string) {
	d := newDesk(t)
	help := d.run(t, "sh", command+" --help")
	section := func(title string) string {
		_, rest, _ := strings.Cut(help, "\n"+title+":\n")
		text, _, _ := strings.Cut(rest, "\n\n")
		return text
	}
	if !strings.Contains(section("Examples"), command) {
		t.Errorf("%s has no example:\n%s", command, help)
	}
	d.run(t, "sh", section("Examples"))
	for line := range strings.Lines(section("Available Commands")) {
		if name := strings.Fields(line)[0]; name != "help" && name != "completion" {
			t.Run(name, func(t *testing.T) { checkHelp(t, command+" "+name) })
		}
	}
}

func TestVersion(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	version := d.run(t, "sh", "tenmix version")
	if !strings.HasPrefix(version, "tenmix ") || !strings.Contains(version, ", go1.") || d.run(t, "sh", "tenmix --version") != version {
		t.Errorf("the version is %q, or --version differs", version)
	}
}

// The message that refuses an R file gives the line that exports it.
func TestTheAdviceOnRFilesWorks(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	d.run(t, "r", `x <- array(1:24 + 0.5, 2:4); saveRDS(x, "x.rds"); save(x, file = "x.RData")`)
	for _, file := range []string{"x.rds", "x.RData"} {
		_, advice, _ := strings.Cut(d.run(t, "sh", "rm -f data.csv; ! tenmix info "+file), "\n")
		d.run(t, "r", advice)
		d.check(t, block{language: "sh", code: "tenmix info data.csv", prints: "Read data.csv as Var1 (2) x Var2 (3) x Var3 (4)\n...\nsum          312\n"})
	}
}
