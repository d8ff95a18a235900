package graph

import (
	"context"
	"slices"
	"testing"
)

// fuzzReader holds whatever is read to the promises that tensorio relies on.
func fuzzReader(f *testing.F, read func(context.Context, []byte) ([]*Graph, error), seeds ...string) {
	for _, seed := range seeds {
		if graphs, err := read(f.Context(), []byte(seed)); err != nil || len(graphs[0].Edges) == 0 {
			f.Fatalf("%s: %v", seed, err)
		}
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		graphs, err := read(t.Context(), slices.Clone(text))
		if err != nil {
			return
		}
		for _, g := range graphs {
			offset := 0
			for i, e := range g.Edges {
				if g.IDs[g.Ends[2*i]] == "" || g.IDs[g.Ends[2*i+1]] == "" || e.Offset < offset || e.Offset > len(text) {
					t.Fatalf("the edge %+v follows one at %d", e, offset)
				}
				offset = e.Offset
			}
			checkRows(t, &g.NodeAttributes, len(g.Nodes))
			checkRows(t, &g.EdgeAttributes, len(g.Edges))
		}
	})
}

func checkRows(t *testing.T, a *Attributes, rows int) {
	if len(a.ends) != rows || a.start(rows) != len(a.values) {
		t.Fatalf("%d rows of attributes for %d", len(a.ends), rows)
	}
	for row := range rows {
		for at := a.start(row); at < a.ends[row]; {
			column, text, next := a.value(at)
			if got := a.At(row, column); got != text && !a.Columns[column].Varies {
				t.Fatalf("row %d has both %q and %q unnoticed", row, got, text)
			}
			at = next
		}
	}
}

func FuzzGraphML(f *testing.F) {
	fuzzReader(f, ReadGraphML,
		`<?xml version="1.0"?><!-- a --><graphml><key id="w" for="edge" attr.name="weight"><default>2</default></key><key id="n" attr.name="name"/>`+
			`<graph id="G" edgedefault="undirected"><node id="a"><data key="n"><![CDATA[A]]> &amp; B</data></node>`+
			`<edge id="e" source="a" target='b' directed="true"><data key="w">3</data></edge></graph></graphml>`,
		`<graphml><key id="d" yfiles.type="nodegraphics"/><graph><node id="a"><data key="d"><y:S><y:NodeLabel>A</y:NodeLabel></y:S></data>`+
			`<graph edgedefault="directed"><node id="b"/><edge source="b" target="b"/></graph></node></graph><graph><hyper/></graph></graphml>`)
}

func FuzzGEXF(f *testing.F) {
	fuzzReader(f, ReadGEXF,
		`<gexf><graph defaultedgetype="directed"><attributes class="edge"><attribute id="0" title="layer"><default>x</default></attribute></attributes>`+
			`<nodes><node id="a" label="&#197;"><attvalues><attvalue for="1" value="2"/></attvalues><nodes><node id="b"/></nodes></node></nodes>`+
			`<edges><edge id="0" source="a" target="b" weight="2" type="mutual"><attvalues><attvalue for="0" value="y"/></attvalues>`+
			`<spells><spell start="1" end="2"/><spell start="3"/></spells></edge></edges></graph></gexf>`)
}

func FuzzGML(f *testing.F) {
	fuzzReader(f, ReadGML,
		"Creator \"x\"\n# a note\ngraph [ directed 1 name \"G\" node [ id 0 label \"&#197; [a]\" graphics [ x 1.0 ] ] node [ id 1 ]\n"+
			"edge [ id 3 source 0 target 1 weight -1.5E+3 directed 0 tag \"a\" tag \"b\" ] ] graph[]")
}
