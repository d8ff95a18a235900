package manual

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tenmix/tenmix/internal/example"
)

// writeSamples writes a file for each name that the manual uses.
func writeSamples(dir string) error {
	flights, err := gzip.NewReader(strings.NewReader(example.Flights))
	if err != nil {
		return err
	}
	table, err := io.ReadAll(flights)
	if err != nil {
		return err
	}
	files := madeUpTables()
	files["flights.csv"], files["airports.csv"], files["other.csv"] = string(table), example.Airports, example.Airports
	files["internal/example/flights.csv.gz"] = example.Flights
	err = addModule(files)
	for name, text := range files {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	for _, name := range []string{"big.npy", "expression.npy", "scans.npy"} {
		truth := filepath.Join(dir, name+".truth")
		drawn := exec.Command("tenmix", "simulate", "blocks", "--size", "24,20,16", "--noise", "2", "--out", truth).Run()
		err = errors.Join(err, drawn, os.Rename(filepath.Join(truth, "data.npy"), filepath.Join(dir, name)), os.RemoveAll(truth))
	}
	return err
}

// addModule adds a module that takes tenmix from the clone, and its dependencies at the clone's versions.
func addModule(files map[string]string) error {
	requires, err := os.ReadFile(filepath.Join(clone, "go.mod"))
	if err != nil {
		return err
	}
	sums, err := os.ReadFile(filepath.Join(clone, "go.sum"))
	files["go.sum"] = string(sums)
	files["go.mod"] = strings.Replace(string(requires), module, "example", 1) + fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", module, clone)
	return err
}

// madeUpTables plants two groups, the even and the odd, in tables of the kinds that users bring.
func madeUpTables() map[string]string {
	const nodes, slices = 12, 12
	random := rand.New(rand.NewPCG(1, 2))
	tie := func(i, j, slice int) int { return 1 + random.IntN(3) + (i+j+1)%2*(5+5*((i+slice)%2)) }
	files := map[string]string{
		"T100_2020.csv": "DEPARTURES,CARRIER,ORIGIN,DEST,YEAR,MONTH\n",
		"T100_2021.csv": "DEPARTURES,CARRIER,ORIGIN,DEST,YEAR,MONTH\n",
		"contacts.csv":  "time,a,b\n",
		"panel.csv":     "company,quarter,revenue,profit,assets\n",
		"sales.csv":     "store,product,month,units\n",
	}
	for s := range slices {
		for i := range nodes {
			var correlations []string
			for j := range nodes {
				n := tie(i, j, s)
				files[fmt.Sprintf("T100_%d.csv", 2020+s%2)] += fmt.Sprintf("%d,UA,A%d,A%d,%d,%d\n", n, i, j, 2020+s%2, 1+s/2)
				files["sales.csv"] += fmt.Sprintf("S%d,P%d,2021-%02d,%d\n", i, j, 1+s, n)
				correlations = append(correlations, fmt.Sprint(float64(n)/20))
				if i != j && random.IntN(14) < n {
					files["contacts.csv"] += fmt.Sprintf("2021-03-%02d 09:%02d:00,P%d,P%d\n", 1+s, i, i, j)
					files["contacts.dat"] += fmt.Sprintln(86400*s+20*i, 100+i, 100+j)
				}
			}
			files[fmt.Sprintf("subjects/%02d.csv", s)] += strings.Join(correlations, ",") + "\n"
			if random.IntN(15) > 0 {
				files["panel.csv"] += fmt.Sprintf("C%d,%dQ%d,%d,%d,%d\n", i, 2019+s/4, 1+s%4, 100*tie(i, 0, s), tie(i, 1, s)-4, 900*tie(i, 2, s))
			}
		}
	}
	return files
}
