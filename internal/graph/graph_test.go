package graph

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tenmix/tenmix/internal/parallel"
)

func TestIDsKeepTheirOrderAcrossBatches(t *testing.T) {
	const edges = 2*idBatch + 1
	var text bytes.Buffer
	text.WriteString("<graphml><graph>")
	for i := range edges {
		fmt.Fprintf(&text, `<node id="n%d"/> <edge source="n%[1]d" target="n%d"/>`, i, 7*i%edges)
	}
	text.WriteString("</graph></graphml>")
	for threads := 1; threads <= 2; threads++ {
		graphs, err := ReadGraphML(parallel.WithThreads(t.Context(), threads), text.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		g := graphs[0]
		for i := range edges {
			got, want := g.IDs[g.Nodes[i]]+g.IDs[g.Ends[2*i]]+g.IDs[g.Ends[2*i+1]], fmt.Sprintf("n%dn%[1]dn%d", i, 7*i%edges)
			if got != want {
				t.Fatalf("on %d threads, node and edge %d are %s", threads, i, got)
			}
		}
	}
}
