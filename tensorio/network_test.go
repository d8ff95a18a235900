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
		{"if some pair differs, all rows add up", uneven, undirected, three + "x,y=4 x,z=4 y,x=4 z,x=4"},
		{"all rows add up", uneven, options{Direction: "undirected", Repeats: "sum"}, three + "x,y=4 x,z=4 y,x=4 z,x=4"},
		{"a repeat and a mirror", csv("a,b / x,y / x,y / y,x"), undirected, two + "x,y=3 y,x=3"},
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

func TestColumnsNamedForEdges(t *testing.T) {
	network := options{Network: true}
	run(t, []example{
		{"numbers in every column", csv("layer,source,target,weight / 0,1,2,5"), network, "layer[0] *source[1 2] *target[1 2]: 0,1,2=5"},
		{"the weight first", csv("Weight,From,To,layer / 5,1,2,0"), network, "*From[1 2] *To[1 2] layer[0]: 1,2,0=5"},
		{"no weight", csv("layer,from,to / 0,1,2"), network, "layer[0] *from[1 2] *to[1 2]: 0,1,2=1"},
		{"a numbered layer last", csv("from,to,layer / 1,2,3"), network, "*from[1 2] *to[1 2] layer[3]: 1,2,3=1"},
		{"among other numbers", csv("from,to,km,weight,age / x,y,9,5,1"), options{Network: true, Modes: list("from to")}, "*from[x y] *to[x y]: x,y=5"},
		{"a second number", csv("from,to,weight,km / x,y,5,9"), network, `error: column "km" holds numbers`},
		{"no network", csv("weight,a,b / 5,x,y"), options{}, `error: column "weight" holds numbers`},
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
	const two = "*source[1 2] *target[1 2] "
	run(t, []example{
		{"ids", files{"n.edges": lines("1 1 2 1 / 1 2 1 3")}, options{}, "*source[1 2] *target[1 2] layer[1]: 1,2,1=1 2,1,1=3"},
		{"no labels", files{"n.edges": lines("1 1 1"), "n_layers.txt": lines("layerID / 1"), "n_nodes.txt": lines("nodeID / 1 / 2")}, undirected, "*source[1 2] *target[1 2] layer[1]: 1,1,1=1"},
		{"one way", network, options{}, "error: --undirected"},
		{"a plain edge list", files{"n.edges": lines("% a comment / 1 2")}, undirected, "*column1[1 2] *column2[1 2]: 1,2=1 2,1=1"},
		{"between layers", files{"n.edges": lines("1 1 2 2 1")}, undirected, "error: edges between layers"},
		{"five columns", files{"n.edges": lines("1 7 2 7 3 / 2 8 1 8 4")}, options{Direction: "directed"}, two + "layer[7 8]: 1,2,7=3 2,1,8=4"},
		{"node, layer, node, layer", files{"n.edges": lines("1 7 2 7 / 2 8 1 8")}, options{Direction: "directed"}, two + "layer[7 8]: 1,2,7=1 2,1,8=1"},
		{"coupled layers", files{"n.edges": lines("1 1 2 1 / 3 1 4 1 / 2 2 3 2 / 4 2 1 2 / 1 1 1 2")}, undirected, "error: from node 1 in layer 1 to node 1 in layer 2"},
		{"a hub above the head", files{"n.edges": strings.Repeat("5 1 2 1\n", 1500) + "5 2 1 3\n"}, options{}, two + "layer[5]: 1,2,5=1500 2,1,5=3"},
		{
			"a file for each layer", files{"n_a.edges": lines("1 2 5 / 3 1 1"), "n_b.edges": lines("3 2 0.5"), "n_layers.txt": lines("layerID layerLabel / 1 a / 2 b"), "n_layout.txt": lines("nodeLabel nodeID / x 1 / y 2 / z 3")},
			options{Direction: "directed"}, "*source[x y z] *target[x y z] file[n_a n_b]: x,y,n_a=5 z,x,n_a=1 z,y,n_b=0.5",
		},
		{"a weight or a node", files{"n.edges": lines("1 2 1 / 2 3 7 / 3 1 9 / 3 2 8"), "n_layers.txt": lines("1 a / 2 b / 3 c")}, undirected, "error: for node, node, weight, give --modes 1,2 --nodes 1,2 --value 3"},
		{"node, node, weight, time", files{"n.edges": lines("1 2 1 900 / 2 3 1 901 / 3 1 1 902")}, undirected, "error: it is not plain what the columns are"},
		{"node, node, layer, weight", files{"n.edges": lines("1 2 2 0.5 / 2 3 1 1 / 3 1 3 1")}, undirected, "error: for node, node, layer, weight, give --modes 1,2,3 --nodes 1,2 --value 4"},
		{"a time, and rosters that allow layers", files{"n.edges": lines("1 2 1 900 / 2 3 1 901 / 3 1 1 902"), "n_layers.txt": lines("1 a / 2 b / 3 c")}, undirected, "error: it is not plain"},
		{"layers with no roster", files{"n.edges": lines("1 1 2 / 1 2 3 / 2 3 1"), "n_nodes.txt": lines("1 / 2 / 3")}, options{Direction: "directed"}, "*source[1 2 3] *target[1 2 3] layer[1 2]: 1,2,1=1 2,3,1=1 3,1,2=1"},
		{"layers or weights", files{"n.edges": lines("1 2 2 / 2 3 1 / 3 1 1"), "n_layers.txt": lines("1 a / 2 b")}, undirected, "error: for node, node, layer, give --modes 1,2,3 --nodes 1,2 --value count"},
		{"spaces and a bar", files{"n.edges": lines("1 2 | 3 / 2 3 | 1")}, undirected, `error: n.edges:1: "1 2" may be one column or several; for several, give --separator space`},
		{"a header", files{"n.edges": lines("from to weight layer / 1 2 3 7")}, options{Direction: "directed"}, two + "layer[7]: 1,2,7=3"},
		{"a bar is no node", files{"n.edges": lines("1 | 2 3 / 2 | 1 4")}, options{Separator: ' '}, "error: it is not plain what the columns are"},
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
		{"declarations last", mpx("#EDGES / b,l,a,l,5 / #EDGE ATTRIBUTES / weight,numeric / #TYPE / multilayer / #LAYERS / l,DIRECTED"), options{}, nodes + "layer[l]: b,a,l=5"},
		{"flags in another order", mpx("#LAYERS / l,NO LOOPS,DIRECTED / m,l,DIRECTED / #EDGES / b,a,l / b,a,m"), options{}, nodes + "layer[l m]: a,b,m=1 b,a,l=1 b,a,m=1"},
		{"a short edge", mpx("#EDGES / a,b"), options{}, "error: n.mpx:2: an edge needs 3 fields"},
	})
}

func TestADeclaredDirectionReachesTheTensor(t *testing.T) {
	for name, text := range map[string]string{"n.mpx": lines("#LAYERS / l,DIRECTED / #EDGES / a,b,l"), "n.gml": "graph [ directed 1 edge [ source 1 target 2 ] ]"} {
		if x, _, err := tensorio.ReadFrom(t.Context(), name, strings.NewReader(text), options{Network: true}); err != nil || !x.Directed {
			t.Errorf("%s: %v, %v", name, x, err)
		}
	}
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
		{"from 0", tns("1 1 1 / 0 2 3"), options{}, "mode1[0 1] mode2[1 2]: 0,2=3 1,1=1"},
		{"nodes from 0", tns("0 1 1 / 0 2 3"), options{Nodes: list("1 2"), Direction: "directed"}, "*mode1[0 1 2] *mode2[0 1 2]: 0,1=1 0,2=3"},
		{"from 0, under a header", tns("2 1 / 2 3 / 0 1 7"), options{}, "mode1[0 1] mode2[0 1 2]: 0,1=7"},
		{"from 0 and to the size", tns("2 2 / 2 3 / 0 1 7 / 2 1 7"), options{}, "error: mode1 has the indices 0 and 2"},
		{"a negative index", tns("1 1 1 / -1 1 1"), options{}, `error: x.tns:2: mode1: "-1" is not an index`},
		{"Matrix Market from 0", mtx("coordinate integer general / 2 2 1 / 0 1 7"), options{}, `error: "0" is not an index from 1`},
		{"outside", tns("sptensor / 2 / 1 3 / 1 / 1 4 7"), options{}, "error: is not an index from 0 to 3"},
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

func TestGephisTableOfEdges(t *testing.T) {
	edges := csv("Source,Target,Type,Id,Label,timeset,Weight / a,b,Directed,0,,,2 / b,a,Directed,1,,,3")
	check(t, edges, options{Network: true}, "*Source[a b] *Target[a b] Type[Directed]: a,b,Directed=2 b,a,Directed=3")
}

func TestEdgesRunFromTheirSourceWhereverItStands(t *testing.T) {
	check(t, csv("to,weight,from / a,2,b / b,3,a"), options{Network: true}, "*from[a b] *to[a b]: a,b=3 b,a=2")
}
