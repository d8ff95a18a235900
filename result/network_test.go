package result

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tenmix/tenmix"
	"github.com/tenmix/tenmix/tensor"
)

func sampleNetwork() *Result {
	r := sample("node")
	r.Fit.Model, r.Fit.Network = tenmix.CommunitiesModel, &tenmix.NetworkFit{
		Layers:    []string{"work", " @home, late"},
		Degrees:   mat.NewDense(4, 2, []float64{1, 1, 0.5, 0, 1.5, 2, math.NaN(), math.NaN()}),
		Bins:      []tenmix.Bin{{Community: 0, Nodes: 1}, {Community: 1, Nodes: 2}},
		Adjacency: mat.NewDense(2, 2, []float64{0, 0.5, 0.5, 1.0 / 3}),
	}
	return r
}

func TestNetworksComeBackAsWritten(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), sampleNetwork()
	write(t, dir, r)
	got, err := Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	spell := func(n *tenmix.NetworkFit) string { return fmt.Sprint(n.Layers, n.Degrees, n.Bins, n.Adjacency) }
	if got, want := spell(got.Fit.Network), spell(r.Fit.Network); got != want {
		t.Errorf("read %s, want %s", got, want)
	}
	text, _ := os.ReadFile(filepath.Join(dir, degreesName))
	if want := "node,layer,value\n'=1+1,work,1\n'=1+1,\"' @home, late\",1\n-3,work,0.5\n"; !strings.HasPrefix(string(text), want) {
		t.Errorf("degrees:\n%s\nwant them to start:\n%s", text, want)
	}
}

func TestAnEditedNetworkIsRefused(t *testing.T) {
	for name, text := range map[string]string{
		degreesName:   "node,layer,value\na,x,1\nb,x,1\nc,x,1\nd,x,1\n",
		adjacencyName: "bin,community,nodes,1\n1,3,1,0\n",
	} {
		dir := filepath.Join(t.TempDir(), "out")
		write(t, dir, sampleNetwork())
		put(t, filepath.Join(dir, name), text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// crowdedNetwork has directed degrees, two levels, and a community for each node.
func crowdedNetwork() *Result {
	const n = 800
	nodes, layers := tensor.Numbered("node", n, 0), []string{"work", " @home, late"}
	m := tenmix.ModeFit{Name: "node", Labels: nodes.Labels, Rank: n, Confidence: make([]float64, n)}
	halves, degrees := make([]int, n), make([]float64, 6*n)
	for i := range n {
		m.Communities, halves[i], degrees[6*i+i%6] = append(m.Communities, i), i%2, float64(i)
	}
	network := &tenmix.NetworkFit{
		Layers: layers, Degrees: mat.NewDense(n, 2, degrees[:2*n]), In: mat.NewDense(n, 2, degrees[2*n:4*n]), Out: mat.NewDense(n, 2, degrees[4*n:]),
		Levels: []tenmix.Partition{{Rank: 2, Communities: halves}, {Rank: n, Communities: m.Communities}},
		Bins:   []tenmix.Bin{{Community: 0, Nodes: 1}}, Adjacency: mat.NewDense(1, 1, nil),
	}
	fit := &tenmix.Fit{Model: tenmix.CommunitiesModel, Modes: []tenmix.ModeFit{m}, Nodes: []int{0, 2}, Network: network}
	modes := []tensor.Mode{tensor.Numbered("from", n, 1), {Name: "layer", Labels: layers}, tensor.Numbered("to", n, 1)}
	fit.Core, network.Means = tenmix.NetworkCore(modes, []tenmix.Mean{{Cell: 3, Value: -0.5}, {Cell: 3*n + 1, Value: 2}})
	return &Result{Fit: fit}
}

func TestALargeCoreListsOnlyThePairsWithAnEdge(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "out"), crowdedNetwork()
	write(t, dir, r)
	got, err := Read(dir)
	if err != nil || !reflect.DeepEqual(got.Fit.Network, r.Fit.Network) || !reflect.DeepEqual(got.Fit.Core, r.Fit.Core) {
		t.Fatalf("it came back changed: %v", err)
	}
	const home = `"' @home, late"`
	const most = "from,layer,to,value\n1,work,1,0\n1,work,4,-0.5\n1," + home + ",1,0\n2," + home + ",2,2\n"
	if text, _ := os.ReadFile(filepath.Join(dir, coreName)); string(text) != most+"800,"+home+",800,0\n" {
		t.Errorf("core:\n%s", text)
	}
	for _, text := range []string{most, most + "801," + home + ",800,0\n", most + "800," + home + ",800,NaN\n"} {
		put(t, filepath.Join(dir, coreName), text)
		if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), coreName) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
