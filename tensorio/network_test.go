package tensorio_test

import (
	"strings"
	"testing"

	"github.com/tenmix/tenmix/tensorio"
)

func TestNodes(t *testing.T) {
	listed, undirected := options{Nodes: list("a b")}, options{Nodes: list("a b"), Direction: "undirected"}
	oneWay, uneven := csv("a,b,v / x,y,2 / y,y,5"), csv("a,b,v / x,y,2 / y,x,2 / x,z,1 / z,x,3")
	const two, three = "*a[x y] *b[x y]: ", "*a[x y z] *b[x y z]: "
	run(t, []example{
		{"one way", oneWay, listed, "error: give --undirected"},
		{"directed", oneWay, options{Nodes: list("a b"), Direction: "directed"}, two + "x,y=2 y,y=5"},
		{"a loop counts once", oneWay, undirected, two + "x,y=2 y,x=2 y,y=5"},
		{"as listed", uneven, listed, three + "x,y=2 x,z=1 y,x=2 z,x=3"},
		{"equal rows count once, others add up", uneven, undirected, three + "x,y=2 x,z=4 y,x=2 z,x=4"},
		{"all rows add up", uneven, options{Direction: "undirected", Repeats: "sum"}, three + "x,y=4 x,z=4 y,x=4 z,x=4"},
		{"a repeat and a mirror", csv("a,b / x,y / x,y / y,x"), undirected, two + "x,y=2 y,x=2"},
		{"halves that differ by rounding", csv("a,b,v / x,y,0.3 / y,x,0.30000000000000004"), undirected, two + "x,y=0.3 y,x=0.3"},
		{"large counts that differ by 1", csv("a,b,v / x,y,10000000 / y,x,10000001"), undirected, two + "x,y=20000001 y,x=20000001"},
		{
			"contacts at two times are two contacts", csv("t,a,b / 0,x,y / 20,y,x / 20,x,y / 40,y,x"),
			options{Nodes: list("a b"), Direction: "undirected", Bins: []tensorio.Bin{{"t", "60"}}}, "t[0] *a[x y] *b[x y]: 0,x,y=3 0,y,x=3",
		},
		{"no diagonal", oneWay, options{Direction: "undirected", Diagonal: "missing"}, two + "x,x=NaN x,y=2 y,x=2 y,y=NaN"},
		{"a known diagonal among gaps", csv("a,b,v / x,y,2"), options{Direction: "directed", Diagonal: "zero", Absent: "missing"}, two + "x,y=2 y,x=NaN"},
		{"a diagonal by label", csv("a,b,v / x,y,2 / y,y,5 / y,z,1"), options{Diagonal: "zero", Absent: "zero"}, "a[x y] b[y z]: x,y=2 y,z=1"},
		{"an isolated node", csv("a,b,v / x,y,2 / z,z,0"), undirected, three + "x,y=2 y,x=2"},
		{"the 2-core", csv("a,b / x,y / y,z / z,x / z,u / u,w"), options{Direction: "undirected", Min: []tensorio.Minimum{{"node", 2}}}, three + "x,y=1 x,z=1 y,x=1 y,z=1 z,x=1 z,y=1"},
		{"found", csv("l,a,b / k,x,y / k,y,z / k,z,x"), options{Network: true}, "l[k] *a[x y z] *b[x y z]: k,x,y=1 k,y,z=1 k,z,x=1"},
		{"found in two columns", csv("1 2 / 2 1"), options{Network: true}, "*column1[1 2] *column2[1 2]: 1,2=1 2,1=1"},
		{"found in a matrix", csv("7,2 / 2,7"), options{Network: true, Matrix: true, Direction: "undirected", Diagonal: "zero"}, "*row[1 2] *column[1 2]: 1,2=2 2,1=2"},
		{"found, with a loop", oneWay, options{Network: true, Direction: "undirected"}, two + "x,y=2 y,x=2 y,y=5"},
		{"not found", csv("l,a,b,v / 1,1,2,1 / 2,2,1,1"), options{Network: true}, "error: --nodes"},
		{"one mode twice", oneWay, options{Nodes: list("a 1")}, "error: twice"},
	})
}

func TestEdges(t *testing.T) {
	undirected := options{Direction: "undirected"}
	network := files{
		"air_multiplex.edges": lines("1 1 2 0.5"),
		"air_nodes.txt":       lines("nodeID nodeLabel nodeLong nodeLat / 1 New York -74 40.7 / 2 Oslo 10.7 59.9 / 3 Oslo 0 0"),
		"air_layers.txt":      lines("layerID layerLabel / 1 KLM / 2 SAS"),
		"rail_nodes.txt":      lines("nodeID nodeLabel / 1 Bern"),
	}
	const nodes = "[New York Oslo (2) Oslo (3)] "
	about := check(t, network, undirected, "*source"+nodes+"*target"+nodes+"layer[KLM SAS]: New York,Oslo (2),KLM=0.5 Oslo (2),New York,KLM=0.5")
	if got := about.Places["New York"]; got != (tensorio.Place{Latitude: 40.7, Longitude: -74}) {
		t.Errorf("New York is at %v", got)
	}
	run(t, []example{
		{"ids", files{"n.edges": lines("1 1 2 1 / 1 2 1 3")}, options{}, "*source[1 2] *target[1 2] layer[1]: 1,2,1=1 2,1,1=3"},
		{"no labels", files{"n.edges": lines("1 1 1"), "n_layers.txt": lines("layerID / 1"), "n_nodes.txt": lines("nodeID / 1 / 2")}, undirected, "*source[1 2] *target[1 2] layer[1]: 1,1,1=1"},
		{"one way", network, options{}, "error: --undirected"},
		{"a plain edge list", files{"n.edges": lines("% a comment / 1 2")}, undirected, "*column1[1 2] *column2[1 2]: 1,2=1 2,1=1"},
		{"between layers", files{"n.edges": lines("1 1 2 2 1")}, undirected, "error: edges between layers"},
		{"a bad roster", files{"n.edges": lines("1 1 2 1"), "n_nodes.txt": lines("1 A / 2 \xff")}, undirected, "error: n_nodes.txt:2:"},
	})
}

func TestMultinet(t *testing.T) {
	mpx := func(text string) files { return files{"n.mpx": lines(text)} }
	const nodes = "*source[a b] *target[a b] "
	weighted := mpx("#EDGE ATTRIBUTES / l,since,NUMERIC / weight,NUMERIC / #EDGES / a,b,l,1999,2 / a,a,m,3")
	run(t, []example{
		{"edges alone", mpx("a,b,l / b,a,l"), options{}, nodes + "layer[l]: a,b,l=1 b,a,l=1"},
		{"isolated actors and empty layers", mpx("-- a note / #VERSION / 3.0 / #LAYERS / m,UNDIRECTED / #ACTORS / b,PhD / #EDGES / a,a,l"), options{}, nodes + "layer[l m]: a,a,l=1"},
		{"layers of both kinds", mpx("#TYPE / multiplex / #LAYERS / l,DIRECTED / m,UNDIRECTED / #EDGES / b,a,l / b,a,m"), options{}, nodes + "layer[l m]: a,b,m=1 b,a,l=1 b,a,m=1"},
		{"weights", weighted, options{}, nodes + "layer[l m]: a,a,m=3 a,b,l=2 b,a,l=2"},
		{"no weights", weighted, options{Values: list("count"), Where: where("layer", "=", "l")}, nodes + "layer[l]: a,b,l=1 b,a,l=1"},
		{"an unknown attribute", weighted, options{Values: list("size")}, `error: no edge has the attribute "size"`},
		{"multilayer", mpx("#TYPE multilayer / #LAYERS / l,l,DIRECTED / #EDGES / b,l,a,l"), options{}, nodes + "layer[l]: b,a,l=1"},
		{"between layers", mpx("#TYPE multilayer / #EDGES / a,l,b,m"), options{}, "error: n.mpx:3: this edge joins two layers"},
		{"a short edge", mpx("#EDGES / a,b"), options{}, "error: n.mpx:2: an edge needs 3 fields"},
	})
}

func TestIndexedFormats(t *testing.T) {
	tns := func(text string) files { return files{"x.tns": lines(text)} }
	mtx := func(text string) files { return files{"x.mtx": lines("%%MatrixMarket matrix " + text)} }
	const square = "row[1 2] column[1 2]: "
	run(t, []example{
		{"unused indices stay", tns("3 1 2.5"), options{}, "mode1[1 2 3] mode2[1]: 3,1=2.5"},
		{"savetxt", tns("2.0e+00 1.0e+00 5.0e-01"), options{}, "mode1[1 2] mode2[1]: 2,1=0.5"},
		{"Tensor Toolbox", tns("sptensor / 2 / 1 3 / 1 / 1 2 7"), options{}, "mode1[1] mode2[1 2 3]: 1,2=7"},
		{"order, count and shape", tns("2 1 / 1 3 / 1 2 7"), options{}, "mode1[1] mode2[1 2 3]: 1,2=7"},
		{"nodes", tns("1 3 1"), options{Nodes: list("1 2"), Direction: "undirected"}, "*mode1[1 2 3] *mode2[1 2 3]: 1,3=1 3,1=1"},
		{"repeats", tns("1 1 1 / 1 1 2"), options{}, "error: --repeats"},
		{"from 0", tns("1 1 1 / 0 1 1"), options{}, `error: x.tns:2: mode1: "0" is not an index from 1`},
		{"outside", tns("sptensor / 2 / 1 3 / 1 / 1 4 7"), options{}, "error: is not an index from 1 to 3"},
		{"cut short", tns("sptensor / 2 / 1 3 / 2 / 1 2 7"), options{}, "error: promises 2 cells, and the file has 1"},
		{"too many labels", tns("2000000000 1 1"), options{Memory: 1e9}, "error: would need 64 GB of memory, and there is 1 GB"},
		{"coordinates", mtx("coordinate integer general / % note / 2 2 1 / 1 2 7"), options{}, square + "1,2=7"},
		{"a symmetric pattern", mtx("coordinate pattern symmetric / 2 2 2 / 2 1 / 2 2"), options{}, square + "1,2=1 2,1=1 2,2=1"},
		{"no entries", mtx("coordinate real general / 2 2 0"), options{}, square},
		{"by columns", mtx("array real general / 2 2 / 1 / 2 / 3 / 4"), options{}, square + "1,1=1 1,2=3 2,1=2 2,2=4"},
		{"a triangle", mtx("array real symmetric / 2 2 / 1 / 2 / 3"), options{}, square + "1,1=1 1,2=2 2,1=2 2,2=3"},
		{"skew", mtx("array real skew-symmetric / 2 2 / 5"), options{}, square + "1,2=-5 2,1=5"},
		{"complex", mtx("array complex general / 1 1 / 1 1"), options{}, "error: complex"},
		{"too few values", mtx("array real general / 2 2" + strings.Repeat(" / 1", 3)), options{}, "error: promises 4 values"},
	})
}
