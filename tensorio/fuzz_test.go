package tensorio_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenmix/tenmix/tensor"
	"github.com/tenmix/tenmix/tensorio"
)

// fuzzOptions turns on one option for each bit.
func fuzzOptions(bits uint16) tensorio.Options {
	o := tensorio.Options{Memory: 1 << 20}
	for bit, set := range []func(){
		func() { o.Matrix = true },
		func() { o.Modes = []string{"1", "2+3"} },
		func() { o.Values = []string{"3:4"} },
		func() { o.Nodes = []string{"1", "2"} },
		func() { o.Direction = tensorio.Undirected },
		func() { o.Network = true },
		func() { o.Absent = tensorio.AbsentZero },
		func() { o.Absent = tensorio.AbsentMissing },
		func() { o.Repeats = tensorio.Mean },
		func() { o.Diagonal = tensorio.DiagonalMissing },
		func() { o.Bins = []tensorio.Bin{{Mode: "3", Width: "week"}} },
		func() { o.Bins = []tensorio.Bin{{Mode: "1", Width: "2.5"}} },
		func() { o.Min = []tensorio.Minimum{{Mode: "1", Cells: 2}} },
		func() { o.Where = []tensorio.Condition{{Column: "2", Op: tensorio.Above, Values: []string{"1"}}} },
		func() { o.Header = tensorio.WithHeader },
		func() { o.Header = tensorio.NoHeader },
	} {
		if bits>>bit&1 == 1 {
			set()
		}
	}
	return o
}

// checkSound fails unless a tensor that was read keeps the promises that fits rely on.
func checkSound(t *testing.T, x *tensor.Tensor, about *tensorio.Description, finite bool) {
	t.Helper()
	for _, mode := range x.Modes {
		if labels := slices.Compact(slices.Sorted(slices.Values(mode.Labels))); len(labels) != len(mode.Labels) || labels[0] == "" {
			t.Errorf("mode %q has an empty or a repeated label: %q", mode.Name, mode.Labels)
		}
	}
	if len(x.Nodes) > 0 && !slices.Equal(x.Modes[x.Nodes[0]].Labels, x.Modes[x.Nodes[1]].Labels) {
		t.Errorf("the nodes differ in their labels: %q", x.Modes)
	}
	census, err := x.Census(t.Context())
	if err != nil || finite && census.Infinite != nil || math.Abs(census.Missing-about.Missing) > 1e-12*census.Missing {
		t.Errorf("census %+v, %v; but %v cells were said to be missing", census, err, about.Missing)
	}
}

func fuzzStream(f *testing.F, finite bool, names []string, seeds ...string) {
	for _, seed := range seeds {
		for i := range names {
			for _, bits := range []uint16{0, 1, 0x18, 0x440, 0x1288} {
				f.Add([]byte(seed), uint8(i), bits)
			}
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, name uint8, bits uint16) {
		x, about, err := tensorio.ReadFrom(t.Context(), names[int(name)%len(names)], bytes.NewReader(data), fuzzOptions(bits))
		if err == nil {
			checkSound(t, x, about, finite)
		}
	})
}

func FuzzTable(f *testing.F) {
	fuzzStream(f, true, []string{"table.csv"},
		"from,to,day,n\na,b,2021-01-03,1\nb,a,2021-01-04 10:00,2.5\na,a,3 Jan 2021,NA\n",
		"Title;;\n\nx;y;v\n1;2;1,5\n2;1;\"1.234,5\"\n",
		"\"\",\"A\",\"B\"\n\"a\",Inf,0.5\n\"b\",0.5,Inf\n",
		"1 1 ",
		"# i\tj\n1\t2\n2\t3\n",
		"\"V1\" \"V2\"\n\"1\" 1 2\n\"2\" 3 4\n")
}

func FuzzIndexed(f *testing.F) {
	fuzzStream(f, true, []string{"cells.tns", "cells.mtx"},
		"# cells\n1 1 2 0.5\n2 3 1 -1\n",
		"sptensor\n3\n2 2 2\n1\n1 2 2 7\n",
		"3 1\n2 2 2\n1 2 2 7\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 3\n",
		"%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n")
}

func FuzzNPY(f *testing.F) {
	fuzzStream(f, false, []string{"array.npy"},
		npyFile("<f8", false, []int{1, 2}, make([]byte, 16)),
		npyFile(">i2", true, []int{2, 2}, []byte{0, 1, 255, 2, 0, 3, 0, 4}),
		npyFile("<f2", false, []int{2, 1, 1}, []byte{0, 0x3c, 1, 0x7c}))
}

func FuzzGraph(f *testing.F) {
	fuzzStream(f, true, []string{"graph.gml"},
		`graph [ node [ id 1 label "a" lat 1 lon 2 ] node [ id 2 label "a (2)" ] node [ id 3 ] edge [ source 1 target 2 layer 3 weight 2 ] edge [ source 2 target 3 layer 1 directed 1 ] ]`,
		`<graphml><key id="weight"/><graph><node id="é"/><edge source="a" target="é"><data key="weight">2</data></edge></graph></graphml>`)
}

func FuzzNetwork(f *testing.F) {
	f.Add("1 1 2 1.0\n2 2 3 0.5\n", "nodeID nodeLabel nodeLong nodeLat\n1 A 1 2\n2 New York 3 4\n4 A 5 6\n", false, uint16(0x10))
	f.Add("#TYPE\nmultiplex\n#LAYERS\nl,DIRECTED\n#EDGE ATTRIBUTES\nweight,NUMERIC\n#ACTORS\nz\n#EDGES\na,b,l,2\nb,c,m,3\n", "", true, uint16(0))
	f.Add("#TYPE multilayer\n#VERTICES\na,l\n#EDGES\na,l,b,l\n", "", true, uint16(0))
	f.Add("1 1 2 1 3\n2 2 3 2 1\n", "1 a\n2 b\n", false, uint16(0x10))
	f.Add("from to weight\n1 2 3\n", "nodeLabel\n1\n", false, uint16(0x10))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, edges, roster string, multinet bool, bits uint16) {
		name := map[bool]string{false: "net.edges", true: "net.mpx"}[multinet]
		for name, text := range map[string]string{name: edges, "net_nodes.txt": roster, "net_layers.txt": roster} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if x, about, err := tensorio.Read(t.Context(), []string{filepath.Join(folder, name)}, fuzzOptions(bits)); err == nil {
			checkSound(t, x, about, true)
		}
	})
}
