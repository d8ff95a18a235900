package tensorio_test

import (
	"strings"
	"testing"

	"github.com/tenmix/tenmix/tensorio"
)

func TestGraphsAsNetworkXAndIgraphWriteThem(t *testing.T) {
	const (
		asa   = `Åsa & "Co"`
		nodes = "*source[007 Bo " + asa + "] *target[007 Bo " + asa + "]"
	)
	for _, name := range list("networkx.graphml networkx.gml networkx.gexf igraph.graphml igraph.gml") {
		t.Run(name, func(t *testing.T) {
			file := written(t, name)
			about := check(t, file, options{}, nodes+": Bo,"+asa+"=1 "+asa+",Bo=2.5")
			if got := about.Places[asa]; got != (tensorio.Place{Latitude: 59.9, Longitude: 10.7}) || len(about.Places) != 3 {
				t.Errorf("the places are %v", about.Places)
			}
			check(t, file, options{Modes: list("source target relation")}, nodes+" relation[play work]: Bo,"+asa+",work=1 "+asa+",Bo,play=0.5 "+asa+",Bo,work=2")
			check(t, file, options{Values: list("count"), Where: where("relation", "=", "play")}, nodes+": "+asa+",Bo=1")
			check(t, files{"no extension": gzipped(file[name])}, options{Values: list("count")}, nodes+": Bo,"+asa+"=1 "+asa+",Bo=2")
			whole := strings.TrimSpace(file[name])
			for end := range len(whole) {
				if x, _, err := tensorio.ReadFrom(t.Context(), name, strings.NewReader(whole[:end]), options{}); err == nil {
					t.Fatalf("its first %d bytes give %s", end, spell(x))
				}
			}
		})
	}
}

func TestGraphs(t *testing.T) {
	graphML := func(text string) files { return files{"n.graphml": "<graphml>" + lines(text) + "</graphml>"} }
	gexf := func(text string) files { return files{"n.gexf": "<gexf><graph>" + lines(text) + "</graph></gexf>"} }
	gml := func(text string) files { return files{"n.gml": "graph [" + lines(text) + "]"} }
	const (
		ab, ba = `<edge source="a" target="b"/>`, `<edge source="b" target="a"/>`
		nodes  = "*source[a b] *target[a b]"
	)
	mixed := graphML(`<graph edgedefault="undirected">` + ba + `<edge source="a" target="b" directed="true"/></graph>`)
	two := graphML(`<graph id="G" edgedefault="directed">` + ab + `</graph><graph id="H" edgedefault="directed">` + ba + `</graph>`)
	run(t, []example{
		{"parallel edges add up", graphML(`<graph edgedefault="undirected">` + ab + ba + `</graph>`), options{}, nodes + ": a,b=2 b,a=2"},
		{"as listed", graphML(`<graph edgedefault="undirected">` + ba + `</graph>`), options{Direction: "directed"}, nodes + ": b,a=1"},
		{"no direction", graphML(`<graph>` + ab + `</graph>`), options{}, "error: --undirected"},
		{"edges of both kinds", mixed, options{}, nodes + ": a,b=2 b,a=1"},
		{"both kinds, undirected", mixed, options{Direction: "undirected"}, nodes + ": a,b=2 b,a=2"},
		{"a default", graphML(`<key id="w" for="edge" attr.name="weight"><default>3</default></key><graph edgedefault="directed">` + ab + `</graph>`), options{}, nodes + ": a,b=3"},
		{"two graphs", two, options{}, "error: choose among G, H with --sheet"},
		{"one of two graphs", two, options{Sheet: "H"}, nodes + ": b,a=1"},
		{"a hyperedge", graphML(`<graph><hyperedge/></graph>`), options{}, "error: n.graphml:1: a hyperedge"},
		{"a word for a weight", graphML(`<key id="weight"/><graph> / <edge source="a" target="b"><data key="weight">heavy</data></edge></graph>`), options{}, `error: n.graphml:2: column "weight": "heavy"`},
		{
			"yEd's labels, and a nested graph", graphML(`<key id="d" yfiles.type="nodegraphics"/><graph edgedefault="directed"><node id="n0"><data key="d"><y:Shape><y:NodeLabel>a</y:NodeLabel></y:Shape></data>` +
				`<graph><node id="b"/><edge source="b" target="n0"/></graph></node></graph>`), options{}, nodes + ": b,a=1",
		},
		{"a declared encoding", files{"n.xml": "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph edgedefault='directed'><edge source='\xe9' target='\xe9'/></graph></graphml>"}, options{}, "*source[é] *target[é]: é,é=1"},
		{"Gephi's GML", gml(`node [ id 1.0 label "a" graphics [ x 1 ] ] node [ id 2.0 label "b" ] edge [ id 9 source 2.0 target 1.0 value 2.5 directed 1 ]`), options{}, nodes + ": b,a=2.5"},
		{"a label that is a class", gml(`node [ id "a" label "x" ] node [ id "b" label "x" ] edge [ source "a" target "b" ]`), options{}, nodes + ": a,b=1 b,a=1"},
		{"namesakes", gml(`directed 1 node [ id 1 label "x" ] node [ id 2 label "x" ] node [ id 3 label "y" ] edge [ source 1 target 2 ]`), options{}, "*source[x (1) x (2) y] *target[x (1) x (2) y]: x (1),x (2)=1"},
		{"a layer", gml(`directed 1 edge [ source "a" target "b" Layer 7 ]`), options{}, nodes + " Layer[7]: a,b,7=1"},
		{"the layer first", gml(`edge [ source "a" target "b" l 7 ]`), options{Modes: list("l target source")}, "l[7] *target[a b] *source[a b]: 7,a,b=1 7,b,a=1"},
		{"an attribute named count", gml(`directed 1 edge [ source "a" target "b" count 7 ]`), options{Values: list("count")}, nodes + ": a,b=7"},
		{"an id twice", gml(`node [ id 1 ] node [ id 1 ] edge [ source 1 target 1 ]`), options{}, `error: two nodes have the id "1"`},
		{"an id of no node", gml(`node [ id 1 ] / edge [ source 1 target 9 ]`), options{}, `error: n.gml:2: no node has the id "9"`},
		{
			"NetworkX's attribute named type", gexf(`<edges><edge source="a" target="b" type="1"/><edge source="a" target="a" type="work"/></edges>`),
			options{Modes: list("source target type")}, nodes + " type[1 work]: a,a,work=1 a,b,1=1 b,a,1=1",
		},
		{
			"layers with and without weights", files{"1.gml": `graph [ edge [ source "a" target "a" ] ]`, "2.gml": `graph [ edge [ source "a" target "a" weight 3 ] ]`, "3.gml": `graph [ edge [ source "a" target "a" ] ]`},
			options{}, "*source[a] *target[a] file[1 2 3]: a,a,1=1 a,a,2=3 a,a,3=1",
		},
		{"layers that share no node", files{"1.gml": `graph [ edge [ source "a" target "a" ] ]`, "2.gml": `graph [ edge [ source "b" target "b" ] ]`}, options{}, nodes + " file[1 2]: a,a,1=1 b,b,2=1"},
		{"a key with no value", gml(` / edge [ source ]`), options{}, `error: n.gml:2: the key "source" has no value`},
		{"lists without end", gml(strings.Repeat("a [", 1000)), options{}, "error: nest more than 200 deep"},
		{
			"times in bins", gexf(`<edges><edge source="a" target="b" type="directed" start="2021-03-04"/></edges>`),
			options{Modes: list("source target start"), Bins: []tensorio.Bin{{Mode: "start", Width: "year"}}}, nodes + " start[2021]: a,b,2021=1",
		},
		{
			"a weight that changes", gexf(`<edges><edge source="a" target="b"><attvalues><attvalue for="weight" value="1" start="1"/><attvalue for="weight" value="2" start="2"/></attvalues></edge></edges>`),
			options{}, `error: several values of "weight"`,
		},
		{"a file for each layer", files{"1.gml": `graph [ edge [ source "a" target "b" ] ]`, "2.gml": `graph [ edge [ source "a" target "a" ] ]`}, options{}, nodes + " file[1 2]: a,a,2=1 a,b,1=1 b,a,1=1"},
	})
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for content, name := range map[string]string{
		"[{\"a\": \"x\", \"b\": 1},\n{\"a\": \"y\", \"b\": 2}]": "JSON", "\ufeff{\"a\": 1}\n{\"a\": 2}\n": "JSON", "[\n" + strings.Repeat("[1, 2],\n", 1000): "JSON",
		"<?xml version=\"1.0\"?>\n<rows/>": "XML", "<!DOCTYPE html>\n<p>": "a web page", "*Vertices 3\n1 \"a\"\n": "a Pajek network",
		"digraph G {\na -> b\n}": "a Graphviz graph", "\x89HDF\r\n": "HDF5", "ARROW1\x00\x00": "Arrow", gzipped("X\n\x00\x00\x00\x03"): "R's own",
	} {
		check(t, files{"data.txt": content}, options{}, "error: this is "+name)
	}
	check(t, csv("[id],{kind} / x,p"), options{}, "[id][x] {kind}[p]: x,p=1")
	check(t, csv("graph,<b> / x,p"), options{}, "graph[x] <b>[p]: x,p=1")
}
