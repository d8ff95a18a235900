package example

import (
	"compress/gzip"
	"encoding/csv"
	"strconv"
	"strings"
	"testing"
)

func TestEveryFlightIsCountedAndCanBeMapped(t *testing.T) {
	unzipped, err := gzip.NewReader(strings.NewReader(Flights))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	total, airports := 0, map[string]bool{}
	for _, row := range rows[1:] {
		flights, err := strconv.Atoi(row[3])
		if err != nil {
			t.Fatal(err)
		}
		total += flights
		airports[row[0]], airports[row[1]] = true, true
	}
	if cells := len(rows) - 1; cells != 41_135 || total != 3_000_000 {
		t.Errorf("%d flights in %d cells, want 3000000 in 41135", total, cells)
	}
	for airport := range airports {
		if !strings.Contains(Airports, "\n"+airport+",") {
			t.Errorf("%s has no coordinates", airport)
		}
	}
}
