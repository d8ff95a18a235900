package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/tenmix/tenmix/simulate"
)

func readRecords(path string) ([][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	records, err := csv.NewReader(file).ReadAll()
	return records, errors.Join(err, file.Close())
}

// rows reads a data file below its header, which has the given number of
// columns. An absent file has no rows.
func (l *lab) rows(name string, columns int) ([][]string, error) {
	path, found := l.find(name)
	if !found {
		return nil, nil
	}
	records, err := readRecords(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(records) == 0 || len(records[0]) != columns {
		return nil, fmt.Errorf("%s should have %d columns", path, columns)
	}
	return records[1:], nil
}

func numbers(fields []string) ([]float64, error) {
	return inTurn(fields, func(field string) (float64, error) { return strconv.ParseFloat(field, 64) })
}

// published holds the authors' saved results, by their settings joined with commas.
type published map[string]estimate

// published reads a table with a column for each setting, and then the mean, the
// sd and the number of runs.
func (l *lab) published(name string, settings int) (published, error) {
	rows, err := l.rows("published/"+name, settings+3)
	if err != nil {
		return nil, err
	}
	results := published{}
	for _, row := range rows {
		v, err := numbers(row[settings:])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		average, sd, runs := v[0], v[1], v[2]
		results[strings.Join(row[:settings], ",")] = estimate{average, sd / math.Sqrt(runs), runs - 1}
	}
	return results, nil
}

// at returns the result for some settings, which is NaN if there is none.
func (p published) at(settings ...string) estimate {
	if e, ok := p[strings.Join(settings, ",")]; ok {
		return e
	}
	return estimate{value: math.NaN(), df: 1}
}

// dcmase returns DC-MASE's misclustering in a design, where the table's setting is x.
func (p published) dcmase(d simulate.NetworkDesign, x float64) estimate {
	return p.at(string(d.Affinities), string(d.Corrections), plain(x), "dcmase")
}
