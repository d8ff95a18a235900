package cli

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// saveText writes a file, and returns its path.
func saveText(t *testing.T, folder, name string, write func(file *strings.Builder)) string {
	t.Helper()
	var text strings.Builder
	write(&text)
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkInfo checks the sizes and the counts of cells that info gives.
func checkInfo(t *testing.T, args []string, sizes []int, nonzero int, missing float64) info {
	t.Helper()
	facts := mustDecode[info](t, callTenmix(t, slices.Concat([]string{"info", "--json"}, args)...))
	var got []int
	for _, mode := range facts.Modes {
		got = append(got, mode.Size)
	}
	if !slices.Equal(got, sizes) || facts.Nonzero != nonzero || facts.Missing != missing {
		t.Errorf("sizes %v, %d non-zero, %v missing; want %v, %d, %v", got, facts.Nonzero, facts.Missing, sizes, nonzero, missing)
	}
	return facts
}

// checkHalves fits two communities, and checks that they part the even rows of
// the first table with that many rows from the odd ones.
func checkHalves(t *testing.T, args []string, rows int) {
	t.Helper()
	tables := fitMemberships(t, slices.Concat([]string{"mixed", "--ranks", "2"}, args)...)
	at := slices.IndexFunc(tables, func(m membershipTable) bool { return len(m.labels) == rows })
	if at < 0 {
		t.Fatalf("no mode has %d rows", rows)
	}
	table := tables[at]
	evenFirst := table.shares[table.labels[0]][0] > 0.5
	for i, label := range table.labels {
		if share := table.shares[label][0]; share > 0.5 != (evenFirst == (i%2 == 0)) {
			t.Errorf("%s has the shares %v", label, table.shares[label])
		}
	}
}

// affinity plants two groups of nodes, the even and the odd, whose ties differ
// between even and odd slices.
func affinity(i, j, slice int) int {
	if i%2 != j%2 {
		return 1
	}
	return 4 + 5*((i+slice)%2)
}

func TestAirlineTrafficYearByYear(t *testing.T) {
	const hubs = 8
	folder, args, departures := t.TempDir(), strings.Fields("--modes ORIGIN,DEST,YEAR+MONTH --value DEPARTURES --nodes ORIGIN,DEST --min ORIGIN=100 --where CLASS=F"), 0
	for year := 2019; year <= 2021; year++ {
		args = append(args, saveText(t, folder, fmt.Sprintf("T100_%d.csv", year), func(file *strings.Builder) {
			file.WriteString(`"DEPARTURES","SEATS","CARRIER","ORIGIN","ORIGIN_CITY","DEST","YEAR","MONTH","CLASS",` + "\r\n")
			row := func(n int, carrier, from, to string, month int, class string) {
				fmt.Fprintf(file, "%d.00,%d.00,%q,%q,\"City, ST\",%q,%d,%d,%q,\r\n", n, 150*n, carrier, from, to, year, month, class)
			}
			for month := 1; month <= 12; month++ {
				row(5, "UA", "H0", "TINY", month, "F")
				row(900, "FX", "H0", "H1", month, "G")
				for pair := range hubs * hubs {
					from, to, n := fmt.Sprint("H", pair/hubs), fmt.Sprint("H", pair%hubs), affinity(pair/hubs, pair%hubs, month)
					row(n, "UA", from, to, month, "F")
					row(2*n, "DL", from, to, month, "F")
					departures += 3 * n
				}
			}
		}))
	}
	if facts := checkInfo(t, args, []int{hubs, hubs, 36}, hubs*hubs*36, 0); *facts.Sum != float64(departures) {
		t.Errorf("%v departures, want %d", *facts.Sum, departures)
	}
	checkHalves(t, args, hubs)
}

func TestCorrelationMatricesOfSubjects(t *testing.T) {
	const regions, subjects = 10, 80
	for writer, style := range map[string]struct{ corner, row, column, diagonal string }{
		"R":      {`""`, `"Left %d"`, `"Left.%d"`, "Inf"},
		"pandas": {"", "Left %d", "Left %d", "1.0"},
	} {
		t.Run(writer, func(t *testing.T) {
			folder, args := t.TempDir(), strings.Fields("--matrix --nodes row,column --diagonal missing")
			for subject := range subjects {
				args = append(args, saveText(t, folder, fmt.Sprintf("sub-%d.csv", subject), func(file *strings.Builder) {
					file.WriteString(style.corner)
					for j := range regions {
						fmt.Fprintf(file, ","+style.column, j)
					}
					for i := range regions {
						fields := make([]string, regions)
						for j := range fields {
							fields[j] = fmt.Sprint(float64(affinity(i, j, subject)-2) / 10)
						}
						fields[i] = style.diagonal
						fmt.Fprintf(file, "\n"+style.row+",%s", i, strings.Join(fields, ","))
					}
				}))
			}
			checkInfo(t, args, []int{regions, regions, subjects}, regions*(regions-1)*subjects, regions*subjects)
			checkHalves(t, args, regions)
		})
	}
}

func TestPanelOfCompanies(t *testing.T) {
	const companies, quarters = 14, 12
	gaps, random := 0, rand.New(rand.NewPCG(1, 2))
	path := saveText(t, t.TempDir(), "panel.csv", func(file *strings.Builder) {
		file.WriteString("company,sector,quarter,revenue,profit,assets\n")
		for cell := range companies * quarters {
			company, quarter := cell/quarters, cell%quarters
			if random.IntN(15) == 0 {
				gaps += 3
				continue
			}
			fmt.Fprintf(file, "C%d,retail,Q%d %d", company, 1+quarter%4, 2019+quarter/4)
			for metric := range 3 {
				file.WriteString(",")
				if random.IntN(20) == 0 {
					gaps++
				} else {
					fmt.Fprint(file, float64(affinity(company, metric, quarter))-2.5)
				}
			}
			file.WriteString("\n")
		}
	})
	args := append(strings.Fields("--modes company,quarter --value revenue,profit,assets --absent missing"), path)
	checkInfo(t, args, []int{companies, quarters, 3}, 3*companies*quarters-gaps, float64(gaps))
	checkHalves(t, args, companies)
}

func TestContactsByDay(t *testing.T) {
	const people, days = 12, 5
	contacts, random := 0, rand.New(rand.NewPCG(3, 4))
	path := saveText(t, t.TempDir(), "contacts.dat", func(file *strings.Builder) {
		for cell := range days * people * people {
			day, pair := cell/(people*people), []int{cell / people % people, cell % people}
			for meeting := range affinity(pair[0], pair[1], day) {
				if cell/people%people < cell%people {
					random.Shuffle(2, func(a, b int) { pair[a], pair[b] = pair[b], pair[a] })
					fmt.Fprintf(file, "%d\t%d\t%d\n", 86400*day+20*meeting, 100+pair[0], 100+pair[1])
					contacts++
				}
			}
		}
	})
	args := append(strings.Fields("--modes 2,3,1 --nodes 2,3 --undirected --bin 1=86400"), path)
	if facts := checkInfo(t, args, []int{people, people, days}, people*(people-1)*days, 0); *facts.Sum != float64(2*contacts) {
		t.Errorf("the sum is %v, want twice %d", *facts.Sum, contacts)
	}
	checkHalves(t, args, people)
}

func TestRealNetworks(t *testing.T) {
	const data = "../../../shared/data/"
	if _, err := os.Stat(data); err != nil {
		t.Skip("the shared data are absent")
	}
	checkInfo(t, []string{data + "aucs/aucs.mpx"}, []int{61, 61, 5}, 2*620, 0)
	checkInfo(t, []string{data + "eu-air/EUAirTransportation_multiplex.edges", "--undirected"}, []int{450, 450, 37}, 2*3588, 0)
	checkInfo(t, []string{data + "polblogs/links.csv.gz", "--nodes", "source,target"}, []int{1224, 1224}, 19090-65, 0)
	contacts := append(strings.Fields("--nodes 2,3 --undirected --bin 1=86400"), data+"workplace/workplace_InVS15_tij.dat.gz")
	if facts := checkInfo(t, contacts, []int{10, 217, 217}, 14882, 0); *facts.Sum != 2*78249 {
		t.Errorf("the workplace's sum is %v, want twice 78249", *facts.Sum)
	}
}

func TestUnusedIndicesKeepTheirRows(t *testing.T) {
	path := saveText(t, t.TempDir(), "cells.tns", func(file *strings.Builder) {
		for cell := range 5 * 5 * 4 {
			if i, j, slice := cell/20, cell/4%5, cell%4; i != 2 && j != 2 && slice != 1 {
				fmt.Fprintln(file, i+1, j+1, slice+1, affinity(i, j, slice))
			}
		}
	})
	tables := fitMemberships(t, "mixed", "--ranks", "2", path)
	for k, empty := range []string{"3", "3", "2"} {
		if got := fmt.Sprint(tables[k].shares[empty]); got != "[NaN NaN]" {
			t.Errorf("mode %d: label %s has the shares %s, want empty cells", k+1, empty, got)
		}
	}
	if again := fitMemberships(t, "mixed", "--ranks", "2", path); fmt.Sprint(again) != fmt.Sprint(tables) {
		t.Errorf("a second run gave %v, the first %v", again, tables)
	}
}

// The test starts itself again, so that the memory it counts is the fit's alone.
func TestVastSparseTensorIsFittedInLittleMemory(t *testing.T) {
	const variable = "TENMIX_TEST_VAST"
	if path := os.Getenv(variable); path != "" {
		c := callTenmix(t, "mixed", path, "--ranks", "2", "--max-sweeps", "3", "--out", path+".out")
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		if c.status != 0 || !strings.Contains(c.stderr, "(15000) x mode2 (15000) x mode3 (10000)") || memory.Sys > 300e6 {
			t.Fatalf("exit status %d with %d MB:\n%s", c.status, memory.Sys/1e6, c.stderr)
		}
		return
	}
	random := rand.New(rand.NewPCG(5, 6))
	path := saveText(t, t.TempDir(), "vast.tns", func(file *strings.Builder) {
		for cell := range 300_000 {
			i, j, slice := cell%15000, random.IntN(15000), (cell/30+cell/15000)%10000
			if cell < 20*20*20 { // a dense corner gives the fit something to find
				fmt.Fprintln(file, 1+cell%20, 1+cell/20%20, 1+cell/400, 10*affinity(cell%20, cell/20%20, cell/400))
			} else {
				fmt.Fprintln(file, 1+i, max(21, 1+j), 1+slice, 1)
			}
		}
	})
	fit := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	fit.Env = append(os.Environ(), variable+"="+path)
	if output, err := fit.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
